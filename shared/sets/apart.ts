import type { Redis } from '../redis/redis.ts';
import type { Operation } from './operation.ts';

/** Combines two sets that Redis cannot, because their hash tags differ. Both are read whole, so they need a small cap. */
export async function combineApart(
  redis: Redis,
  operation: Operation,
  keys: [string, string],
): Promise<string[]> {
  const [first, second] = await redis.pipeline<[string[], string[]]>(keys.map((key) => ['SMEMBERS', key]));
  if (operation === 'union') return [...new Set([...first, ...second])];
  const others = new Set(second);
  return first.filter((member) => others.has(member) === (operation === 'intersection'));
}
