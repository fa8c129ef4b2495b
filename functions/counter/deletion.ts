import { chunks } from '../../shared/lists.ts';
import { Deletion } from '../../shared/redis/deletion.ts';
import { type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import { STALE_WRITES_MS } from '../../shared/redis/settings.ts';
import type { Services } from '../../shared/services.ts';
import { type Address, counterAndBucketKeys, counterKey, patterns } from './keys.ts';
import { MAX_KEYS_PER_SCRIPT } from './limits.ts';
import { limitStore, readLimits } from './rate-limits.ts';
import { deleteCounterScript, removeOldTicketsScript } from './scripts.ts';

type Target =
  { kind: 'counter'; address: Address; generation: string } | { kind: 'limit'; name: string; id: string };

async function hide(services: Services, target: Target): Promise<void> {
  const { redis } = services;
  if (target.kind === 'limit') {
    await limitStore.delete(services, target.name, { only: ({ id }) => id === target.id });
  } else {
    const keys = counterAndBucketKeys(redis, target.address);
    await deleteCounterScript(redis, { keys, args: [target.generation] });
  }
}

async function removeSomeTickets(
  redis: Redis,
  address: Address,
  from?: KeyScanPosition,
): Promise<KeyScanPosition | null> {
  const { keys, next } = await new Keyspace(redis, patterns.tickets(redis, address)).shortPage(from);
  await removeOldTicketsScript.many(
    redis,
    chunks(keys, MAX_KEYS_PER_SCRIPT).map((part) => ({
      keys: [counterKey(redis, address), ...part],
      args: [],
    })),
  );
  return next;
}

/** Removes what a deleted counter or limit leaves behind: the counter's tickets, or the limit's actors. */
export const deletions = new Deletion<Target, KeyScanPosition>({
  owner: 'counter',
  hide,
  removeSome: ({ redis }, target, from) =>
    target.kind === 'counter'
      ? removeSomeTickets(redis, target.address, from)
      : new Keyspace(redis, patterns.limitData(redis, target.id)).removeSome(from),
  // Other instances go on using a deleted limit for as long as they have it cached.
  waitMs: ({ kind }) => (kind === 'limit' ? STALE_WRITES_MS : 0),
});

/** A counter that never recorded a hold or a sale goes in one script. Any other is queued, and then removed in steps. */
export async function deleteCounter(
  services: Services,
  address: Address,
  idempotency?: Idempotency,
): Promise<void> {
  const keys = counterAndBucketKeys(services.redis, address);
  // A repeat gets the same generation from the receipt, so it cannot delete a counter that was made since.
  const generation = await deleteCounterScript(services.redis, { keys, args: [''], idempotency });
  if (typeof generation === 'string')
    await deletions.start(services, { kind: 'counter', address, generation });
}

export async function deleteLimit(
  services: Services,
  name: string,
  idempotency?: Idempotency,
): Promise<void> {
  const [limit] = await readLimits(services, [name]);
  await deletions.start(services, limit && { kind: 'limit', name, id: limit.id }, idempotency);
}
