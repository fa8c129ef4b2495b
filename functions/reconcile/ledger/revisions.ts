import { pairs, type Redis } from '../../../shared/redis/redis.ts';
import { revisionsKey } from '../keys.ts';

/**
 * Shows what has changed in a ledger, to caches and to writes that depend on an earlier read. A day's runs count up the
 * field `DATE`, its decisions change `DATE decision`, and closing or reopening a period changes `closings`.
 */
export type Revisions = Map<string, string>;

export const readRevisions = async (redis: Redis, profile: string): Promise<Revisions> =>
  new Map(pairs(await redis.call<string[]>(['HGETALL', revisionsKey(redis, profile)])));

/** Changes with every run of a day, and with every decision about it. */
export const getDayRevision = (revisions: Revisions, date: string): string =>
  [revisions.get(date), revisions.get(`${date} decision`)].join();
