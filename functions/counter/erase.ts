import { chunks, sum } from '../../shared/lists.ts';
import { type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import type { Services } from '../../shared/services.ts';
import { bucketKey, bucketOf, counterKey, identifyKey, patterns } from './keys.ts';
import { MAX_KEYS_PER_SCRIPT } from './limits.ts';
import { readLimits } from './rate-limits.ts';
import { eraseFromCounterScript } from './scripts.ts';
import { resetActor } from './usage.ts';

/** Erases an actor from those of the keys that can hold them. Returns how many records did. */
async function eraseFromKeys(services: Services, actor: string, keys: readonly string[]): Promise<number> {
  const { redis } = services;
  const bucket = bucketOf(actor);
  const ticketsByBucket = new Map<string, string[]>();
  const limitNames: string[] = [];
  const ownLimitKeys: string[] = [];

  for (const key of keys) {
    const found = identifyKey(key);
    if (found.kind === 'limit') limitNames.push(found.name);
    if (found.kind === 'ownLimit' && found.actor === actor) ownLimitKeys.push(key);
    if ((found.kind === 'bucket' || found.kind === 'ticket') && found.bucket === bucket) {
      const actorsBucket = bucketKey(counterKey(redis, found.address), bucket);
      if (!ticketsByBucket.has(actorsBucket)) ticketsByBucket.set(actorsBucket, []);
      if (found.kind === 'ticket') ticketsByBucket.get(actorsBucket)!.push(key);
    }
  }

  const fromCounters = await eraseFromCounterScript.many(
    redis,
    [...ticketsByBucket].flatMap(([actorsBucket, tickets]) => {
      const parts = tickets.length === 0 ? [[]] : chunks(tickets, MAX_KEYS_PER_SCRIPT);
      return parts.map((part) => ({ keys: [actorsBucket, ...part], args: [actor] }));
    }),
  );
  const ownLimits = await redis.pipeline<number[]>(ownLimitKeys.map((key) => ['UNLINK', key]));
  const fromLimits = await resetActor(services, await readLimits(services, limitNames), actor);
  return sum(fromCounters) + sum(ownLimits) + fromLimits;
}

/**
 * Does one short part of erasing an actor from every counter and limit. No counter's value changes.
 * Nothing records where an actor has been, since every sale would pay for that, so it scans the function's keys.
 */
export async function eraseActor(
  services: Services,
  actor: string,
  from?: KeyScanPosition,
): Promise<{ removed: number; next: KeyScanPosition | null }> {
  const keyspace = new Keyspace(services.redis, patterns.everything(services.redis));
  return keyspace.eraseFromSome(services.now, from, (keys) => eraseFromKeys(services, actor, keys));
}
