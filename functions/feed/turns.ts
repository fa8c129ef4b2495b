import { range, sum } from '../../shared/lists.ts';
import type { Interest } from './users.ts';

/** A pool with this weight gives items only once all the others have none. */
const LAST_RESORT = 1e-12;

/** The hot pool's weight, then each category's. */
export function weigh(interests: Interest[], hotShare: number): number[] {
  const total = sum(interests.map(({ interest }) => interest));
  const categories = interests.map(({ interest }) => ((1 - hotShare) * interest) / total);
  return [hotShare, ...categories].map((weight) => Math.max(weight, LAST_RESORT));
}

/**
 * The order in which pools give items, as their places in `weights`. Each pool's turns come at random intervals,
 * at a rate that is its weight. So each item is a weighted draw, and stays one when empty pools miss their turns.
 */
export function planTurns(weights: number[], turnsEach: number, random: () => number): number[] {
  const turns = weights.flatMap((weight, place) => {
    let at = 0;
    return range(turnsEach).map(() => {
      at -= Math.log(1 - random()) / weight;
      return { at, place };
    });
  });
  return turns.sort((a, b) => a.at - b.at).map(({ place }) => place);
}

/** How many turns each pool gets before `total` items are given, if none gives more than its stock. */
export function countTurns(turns: number[], total: number, stocks: number[]): number[] {
  const counts = stocks.map(() => 0);
  let given = 0;
  for (const place of turns) {
    if (++counts[place]! <= stocks[place]!) given++;
    if (given === total) break;
  }
  return counts;
}
