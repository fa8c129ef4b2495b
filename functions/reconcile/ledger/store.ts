import { chunks } from '../../../shared/lists.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import type { Command } from '../../../shared/redis/transport.ts';
import { byKeyKey, INDEXES, indexKey, reconciledKey } from '../keys.ts';
import { MAX_DIFFERENCE_BYTES } from '../limits.ts';
import type { Keys } from '../scripts.ts';
import { inWaves } from '../storage/waves.ts';
import { dateOfId } from './difference.ts';

export const indexKeys = (redis: Redis, profile: string): Keys =>
  INDEXES.map((index) => indexKey(redis, profile, index)) as Keys;

/** Asks for what `pendingFrom` needs. */
export const latestDays = (redis: Redis, profile: string, graceDays: number): Command => [
  'ZREVRANGE',
  reconciledKey(redis, profile),
  0,
  graceDays,
];

/** What a hash of each day holds under these ids, as JSON. Ids that it lacks are left out. */
export async function readByDay<Value>(
  redis: Redis,
  keyOfDay: (date: string) => string,
  ids: string[],
): Promise<Map<string, Value>> {
  const found = await inWaves(
    ids,
    () => MAX_DIFFERENCE_BYTES,
    async (wave) => {
      const days = [...Map.groupBy(wave, dateOfId)];
      const replies = await redis.pipeline<(string | null)[][]>(
        days.map(([date, own]) => ['HMGET', keyOfDay(date), ...own]),
      );
      return days.flatMap(([, own], day) => own.map((id, at) => [id, replies[day]![at]] as const));
    },
  );
  return new Map(found.flatMap(([id, json]) => (json ? [[id, JSON.parse(json)]] : [])));
}

/** The ids of every difference under these keys. */
export async function idsUnder(redis: Redis, profile: string, keyDigests: string[]): Promise<string[]> {
  const commands = chunks(keyDigests, 5000).map(
    (some): Command => ['HMGET', byKeyKey(redis, profile), ...some],
  );
  const lists = await redis.pipeline<(string | null)[][]>(commands);
  return lists.flat().flatMap((ids) => ids?.split(' ') ?? []);
}
