import { chunks } from '../../shared/lists.ts';
import type { Command } from '../../shared/redis/transport.ts';
import type { Services } from '../../shared/services.ts';
import * as keys from './keys.ts';
import { Keyspace, type Position, START } from './keyspace.ts';
import { PAGE_KEYS } from './limits.ts';

/** Longer than any invocation that could have seen the watch. */
const FENCE_MS = 15 * 60_000;

/** Erases a deleted watch's data until `deadline`, and notes where to go on. */
export async function eraseWatch({ redis, now }: Services, id: string, deadline: number): Promise<void> {
  const deleted = keys.deletedKey(redis);
  // Seizing both leases keeps whoever is still at work on the watch from writing again.
  const fence = (lease: string): Command => ['SET', lease, `deleted ${now() + FENCE_MS}`, 'PX', FENCE_MS];
  const [saved] = await redis.pipeline<[string | null]>([
    ['HGET', deleted, id],
    fence(keys.scanLeaseKey(redis, id)),
    fence(keys.deliveryLeaseKey(redis, id)),
    ['UNLINK', keys.progressKey(redis, id), keys.logKey(redis, id), keys.deliveryKey(redis, id)],
  ]);

  const snapshot = new Keyspace(redis, keys.snapshotPrefix(redis, id));
  const hasTime = (): boolean => now() < deadline;
  let position: Position | null = saved ? JSON.parse(saved) : START;
  while (position && hasTime()) {
    const page = await snapshot.page(position, hasTime);
    await redis.pipeline(chunks(page.keys, PAGE_KEYS).map((entries) => ['UNLINK', ...entries]));
    position = page.next;
  }
  await redis.call(position ? ['HSET', deleted, id, JSON.stringify(position)] : ['HDEL', deleted, id]);
}

export async function eraseDeleted(services: Services, deadline: number): Promise<void> {
  for (const id of await services.redis.call<string[]>(['HKEYS', keys.deletedKey(services.redis)])) {
    if (services.now() < deadline) await eraseWatch(services, id, deadline);
  }
}
