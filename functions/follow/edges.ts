import { chunks } from '../../shared/lists.ts';

export type Edge = [follower: string, followed: string];

/** One follower's edges, without repeats. */
export type Fan = [follower: string, followed: string[]];

export const byFollower = (edges: Edge[]): Fan[] =>
  [...Map.groupBy(edges, ([follower]) => follower)].map(([follower, own]) => [
    follower,
    [...new Set(own.map(([, followed]) => followed))],
  ]);

/** Keeps a round trip within what Upstash runs in a second. */
const SCRIPTS_PER_WAVE = 1000;

/** An import has a script for each user that it names. This sends them a wave at a time. */
export async function inWaves<Item, Result>(
  items: Item[],
  send: (wave: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const wave of chunks(items, SCRIPTS_PER_WAVE)) results.push(...(await send(wave)));
  return results;
}
