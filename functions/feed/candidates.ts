import { shuffled } from '../../shared/lists.ts';
import { pairs } from '../../shared/redis/redis.ts';
import type { Command } from '../../shared/redis/transport.ts';
import type { Services } from '../../shared/services.ts';
import { itemsKey } from './keys.ts';
import type { Mark } from './users.ts';

/**
 * What one request has read of a pool. Items come from a random `sample` while that finds unseen ones. Once it falls
 * short, the `run` makes up the rest: the items numbered just after the user's mark, below which all is seen.
 * The mark only moves forward, so the last unseen items are as quick to find as the first.
 */
export interface Candidates {
  pool: string;
  mark?: Mark;
  sample?: string[];
  run: [item: string, number: string][];
  /** The number at which the run ends, once one has been read. */
  reach?: string;
  /** Whether every item that may be unseen is here. */
  complete: boolean;
}

export interface Demand {
  candidates: Candidates;
  /** How many unseen items it should yield. */
  wanted: number;
}

/** For one round, among all pools. */
const MAX_RUN_ITEMS = 4000;

/** Sizes are such that a second round is rare. `round` counts from 0, and each one reads further. */
function planRead(
  { candidates, wanted }: Demand,
  round: number,
  pools: number,
): [sample: number, run: number] {
  const usesRun = candidates.mark !== undefined || round > 0;
  const sample = candidates.sample || candidates.mark?.drained ? 0 : (usesRun ? 1 : 2) * wanted + 8;
  const run = Math.min((4 * wanted + 24) * 2 ** round, Math.max(wanted, Math.ceil(MAX_RUN_ITEMS / pools)));
  return [sample, usesRun ? run : 0];
}

/** Reads more of each pool, in one round trip. */
export async function readMore({ redis, random }: Services, demands: Demand[], round: number): Promise<void> {
  const commands: Command[] = [];
  const receivers: ((reply: string[]) => void)[] = [];

  for (const demand of demands) {
    const { candidates } = demand;
    const key = itemsKey(redis, candidates.pool);
    const [sampleSize, runSize] = planRead(demand, round, demands.length);
    if (sampleSize > 0) {
      commands.push(['ZRANDMEMBER', key, sampleSize]);
      receivers.push((items) => {
        // Redis gives a small pool's sample in order.
        candidates.sample = shuffled(items, random);
        candidates.complete ||= items.length < sampleSize;
      });
    }
    if (runSize > 0) {
      const from = candidates.reach ?? candidates.mark?.number ?? '0';
      commands.push(['ZRANGE', key, `(${from}`, '+inf', 'BYSCORE', 'LIMIT', 0, runSize, 'WITHSCORES']);
      receivers.push((flat) => {
        candidates.run.push(...pairs(flat));
        candidates.reach = flat.at(-1) ?? from;
        candidates.complete ||= flat.length < 2 * runSize;
      });
    }
  }
  for (const [index, reply] of (await redis.pipeline<string[][]>(commands)).entries())
    receivers[index]!(reply);
}

export const itemsOf = ({ sample = [], run }: Candidates): string[] => [
  ...sample,
  ...run.map(([item]) => item),
];

/** `seen` has a 1 or a 0 for each item of each pool, in order. */
export function dropSeen(pools: Candidates[], seen: string): void {
  let index = 0;
  const isUnseen = (): boolean => seen[index++] === '0';
  for (const candidates of pools) {
    candidates.sample = candidates.sample?.filter(isUnseen);
    candidates.run = candidates.run.filter(isUnseen);
  }
}
