import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { type Candidates, type Demand, dropSeen, itemsOf, readMore } from './candidates.ts';
import { markField, userKey } from './keys.ts';
import { MAX_HISTORY_ITEMS } from './limits.ts';
import { deal } from './scripts.ts';
import { countTurns, planTurns, weigh } from './turns.ts';
import { loadReader } from './users.ts';

interface PageOptions {
  count: number;
  hotShare: number;
  historySeconds: number;
}

type Dealt = { outcome: 'dealt'; items: string[]; exhausted: boolean } | { outcome: 'historyFull' };

/** At first, the pools whose turn comes. After one ran short, any that could, so that empty ones are found together. */
function demandsOn(pools: Candidates[], turns: number[], total: number, shortPlace?: number): Demand[] {
  const held = pools.map((candidates) => new Set(itemsOf(candidates)).size);
  const stocks = pools.map(({ complete, mark }, place) => (complete || mark?.drained ? held[place]! : total));
  return countTurns(turns, total, stocks).flatMap((wanted, place) => {
    const candidates = pools[place]!;
    const lacking = shortPlace === undefined ? wanted > 0 : place === shortPlace || held[place]! <= wanted;
    return lacking && !candidates.complete ? [{ candidates, wanted }] : [];
  });
}

const describePool = ({ pool, complete, sample = [], run, reach = '' }: Candidates): (string | number)[] => [
  markField(pool),
  Number(complete),
  sample.length,
  run.length,
  run.map(([, number]) => number).join(),
  reach,
];

/**
 * Pools and users are under different hash tags, so candidates are read from the pools and offered to one script
 * on the user's side. That script alone decides what is unseen, which settles simultaneous calls and retries.
 */
export async function nextPage(
  services: Services,
  user: string,
  options: PageOptions,
  idempotency?: Idempotency,
): Promise<Dealt> {
  const { redis, random, randomId } = services;
  const { count, hotShare, historySeconds } = options;
  const reader = await loadReader(redis, user);
  const pools = reader.pools.map(
    (pool): Candidates => ({ pool, mark: reader.markOf(pool), run: [], complete: false }),
  );
  // The item after the page's last is what shows that the feed is not exhausted.
  const total = count + 1;
  const turns = planTurns(weigh(reader.interests, hotShare), total, random);

  let { historyId } = reader;
  let shortPlace: number | undefined;
  for (let round = 0; ; round++) {
    await readMore(services, demandsOn(pools, turns, total, shortPlace), round);
    const result = await deal(redis, {
      keys: [userKey(redis, user, 'seen'), userKey(redis, user, 'marks')],
      args: [
        count,
        turns.join(),
        historyId,
        randomId(),
        historySeconds,
        MAX_HISTORY_ITEMS,
        pools.length,
        ...pools.flatMap(describePool),
        ...pools.flatMap(itemsOf),
      ],
      idempotency,
    });
    if (result[0] === 'dealt') return { outcome: 'dealt', items: result[1], exhausted: result[2] === 1 };
    if (result[0] === 'historyFull') return { outcome: 'historyFull' };
    if (result[0] === 'reset') return nextPage(services, user, options, idempotency);
    [, shortPlace, historyId] = result;
    dropSeen(pools, result[3]);
  }
}
