import { key } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import type { ScratchKey, SetKeys } from '../../shared/sets/algebra.ts';

export interface SetName {
  group: string;
  name: string;
}

export const membersKey = (redis: Redis, { group, name }: SetName): string =>
  key(redis, ['sets', group], 'members', name);

export const setKeys = (redis: Redis, set: SetName): SetKeys => [
  membersKey(redis, set),
  key(redis, ['sets', set.group], 'journal', set.name),
];

export const scratchKeyIn =
  (redis: Redis, group: string): ScratchKey =>
  (kind, id) =>
    key(redis, ['sets', group], kind, id);
