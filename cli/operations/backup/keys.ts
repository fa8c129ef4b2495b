import { formatCount } from '../../../functions/reconcile/report/wording.ts';
import { prefixPattern, tagOf } from '../../../shared/redis/key.ts';
import { KEY_SCAN_START, type KeyScanPosition, Keyspace } from '../../../shared/redis/keyspace.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import { FUNCTION_NAMES } from '../databases.ts';

/** The function that a key belongs to. The server's keys go with the function whose job they serve. */
export function findOwner(key: string): string {
  // This runs several times for every key, and a function's name has no escapes, so the key is not decoded.
  const tag = tagOf(key).slice(key.indexOf('{') + 1, -1);
  return tag.split(':', 2).find((part) => FUNCTION_NAMES.includes(part)) ?? 'meta';
}

/** These functions' keys, about a thousand at a time. A key can come again in a later page. */
export async function* scanKeys(redis: Redis, functions: string[]): AsyncGenerator<string[]> {
  const keyspace = new Keyspace(redis, prefixPattern(`${redis.namespace}:v1:{`));
  for (let position: KeyScanPosition | null = KEY_SCAN_START; position; ) {
    const { keys, next } = await keyspace.page(position, () => true);
    yield [...new Set(keys)].filter((key) => functions.includes(findOwner(key)));
    position = next;
  }
}

/** A line for each of these functions that has keys. */
export const describeKeys = (functions: string[], keys: Map<string, number>): string[] =>
  functions
    .filter((name) => keys.has(name))
    .map((name) => `  ${name.padEnd(12)}${formatCount(keys.get(name)!, 'key')}`);
