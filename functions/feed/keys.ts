import { key } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';

export const poolNamesKey = (redis: Redis): string => key(redis, ['feed'], 'pools');

export const itemsKey = (redis: Redis, pool: string): string => key(redis, ['feed', 'pool', pool], 'items');

export const lastNumberKey = (redis: Redis, pool: string): string =>
  key(redis, ['feed', 'pool', pool], 'last');

export const userKey = (redis: Redis, user: string, part: 'interests' | 'seen' | 'marks'): string =>
  key(redis, ['feed', 'user', user], part);

/** The fields of a user's marks. */
export const HISTORY_FIELD = 'history';
export const markField = (pool: string): string => `pool:${pool}`;
