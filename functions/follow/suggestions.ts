import type { Services } from '../../shared/services.ts';
import { shuffled } from '../../shared/sets/shuffle.ts';
import { followingKey } from './keys.ts';

/** At most this many of the user's follows are consulted, and this many of their follows read in all. */
const MAX_SOURCES = 200;
const MAX_READ = 30_000;

interface Suggestion {
  user: string;
  /** How many of the user's follows follow this one. */
  mutuals: number;
}

/** Ranks whom the user's follows follow. Past the bounds it ranks a random sample, and is not `exact`. */
export async function suggest(
  { redis, random }: Services,
  user: string,
  limit: number,
): Promise<{ items: Suggestion[]; exact: boolean }> {
  const following = await redis.call<string[]>(['SMEMBERS', followingKey(redis, user)]);
  const sources = shuffled(following, random).slice(0, MAX_SOURCES);
  const share = Math.floor(MAX_READ / sources.length);
  // One more than the share shows whether a list was cut short.
  const lists = await redis.pipeline<string[][]>(
    sources.map((source) => ['SRANDMEMBER', followingKey(redis, source), share + 1]),
  );

  const counts = new Map<string, number>();
  for (const list of lists) for (const other of list) counts.set(other, (counts.get(other) ?? 0) + 1);
  for (const known of [user, ...following]) counts.delete(known);
  return {
    items: best(counts, limit),
    exact: sources.length === following.length && lists.every((list) => list.length <= share),
  };
}

/** Ties go by name. The long tail of low counts is never sorted unless it is needed. */
function best(counts: Map<string, number>, limit: number): Suggestion[] {
  const usersByCount: string[][] = [];
  for (const [user, mutuals] of counts) {
    usersByCount[mutuals] ??= [];
    usersByCount[mutuals].push(user);
  }
  const ranked: Suggestion[] = [];
  for (let mutuals = usersByCount.length - 1; mutuals > 0 && ranked.length < limit; mutuals--) {
    const users = usersByCount[mutuals]?.sort().slice(0, limit - ranked.length) ?? [];
    ranked.push(...users.map((user) => ({ user, mutuals })));
  }
  return ranked;
}
