import { chunks, range, sum } from '../../shared/lists.ts';
import { sendInBatches } from '../../shared/redis/batch.ts';
import type { Command } from '../../shared/redis/transport.ts';
import type { Services } from '../../shared/services.ts';
import { combine } from '../../shared/sets/algebra.ts';
import type { Day } from './days.ts';
import { scratchKey, UNIQUE_KINDS, type UniqueKind } from './keys.ts';
import * as problems from './problems.ts';
import { countUnionScript } from './scripts.ts';
import type { Site } from './sites.ts';

interface Distinct extends Record<UniqueKind, number> {
  exact: boolean;
}

/** The standard error of Redis's HyperLogLog, as a fraction of the count. */
export const STANDARD_ERROR = 0.0081;

/** Up to 100,000 visitors are counted exactly. An estimate decides that, so six standard errors are added. */
const MAX_EXACT = 105_000;
/** This limits the work of an exact count when the same visitors come on many days. */
const MAX_DAILY_SUM = 4_000_000;

const HYPERLOGLOGS_PER_MERGE = 100;
/** Work is measured in members and keys. A script does this much in a few milliseconds. */
const WORK_PER_SCRIPT = 5000;
const MAX_WORK_PER_COMMAND = 30_000;
const SCRIPT_BATCH = { limit: 10 };
const SCRATCH_SECONDS = 60;

const sumDays = (days: Day[], kind: UniqueKind): number => sum(days.map((day) => day[kind]));

async function estimateDistinct(
  { redis, randomId }: Services,
  site: Site,
  days: Day[],
  kind: UniqueKind,
): Promise<number> {
  const scratch = scratchKey(redis, site, randomId());
  const hyperLogLogs = days.map(({ keys }) => keys.hyperLogLog(kind));
  const replies = await redis.pipeline<number[]>([
    ['PFADD', scratch, ...days.flatMap(({ pending }) => pending[kind])],
    ['EXPIRE', scratch, SCRATCH_SECONDS],
    ...chunks(hyperLogLogs, HYPERLOGLOGS_PER_MERGE).map((some): Command => ['PFMERGE', scratch, ...some]),
    ['PFCOUNT', scratch],
    ['DEL', scratch],
  ]);
  return replies.at(-2)!;
}

/** A popular page, or a site far past its capacity, has buckets that are too large for one command. */
async function countUnionInSteps(services: Services, site: Site, sets: string[]): Promise<number> {
  const scratch = (name: string, id: string): string => scratchKey(services.redis, site, `${name}-${id}`);
  const requestId = services.randomId();
  const union = await combine(services, {
    operation: 'union',
    // These sets only grow, so their writers need not record changes, and the journals stay empty.
    inputs: sets.map((set, index) => [set, scratch(`journal-${index}`, requestId)]),
    output: 'count',
    limit: 0,
    scratchKey: scratch,
  });
  // Every bucket that exists also holds 0, which is not a member.
  if (union.outcome === 'combined') return Math.max(union.size - 1, 0);
  throw problems.rangeTooSlow();
}

/** A member has the same bucket on every day, so the sizes of the buckets' unions can be added up. */
async function countExactly(
  services: Services,
  site: Site,
  days: Day[],
  kind: UniqueKind,
  bucketCount: number,
): Promise<number> {
  const listSets = (bucket: number): string[] => days.map(({ keys }) => keys.bucket(kind, bucket));
  const workPerBucket = sumDays(days, kind) / bucketCount + days.length;
  const scratch = scratchKey(services.redis, site, 'union');
  const countGroups = (groups: number[][]): Promise<number[]> =>
    workPerBucket > MAX_WORK_PER_COMMAND
      ? Promise.all(groups.flat().map((bucket) => countUnionInSteps(services, site, listSets(bucket))))
      : countUnionScript.many(
          services.redis,
          groups.map((group) => ({ keys: [scratch, ...group.flatMap(listSets)], args: [days.length] })),
        );

  const groups = chunks(range(bucketCount), Math.ceil(WORK_PER_SCRIPT / workPerBucket));
  return sum(await sendInBatches(groups, SCRIPT_BATCH, countGroups));
}

/** Counts the visitors and the addresses of several days, each of them once. */
export async function countDistinct(
  services: Services,
  site: Site,
  days: Day[],
  bucketCount: number,
): Promise<Distinct> {
  if (days.length <= 1) return { uv: sumDays(days, 'uv'), ip: sumDays(days, 'ip'), exact: true };

  async function countBoth(
    count: (kind: UniqueKind) => Promise<number>,
  ): Promise<Record<UniqueKind, number>> {
    // An estimate, or a hit that came meanwhile, could give less than the largest day or more than all the days.
    const countWithinBounds = async (kind: UniqueKind): Promise<number> =>
      Math.min(Math.max(await count(kind), ...days.map((day) => day[kind])), sumDays(days, kind));
    const [uv, ip] = await Promise.all([countWithinBounds('uv'), countWithinBounds('ip')]);
    return { uv, ip };
  }

  const work = Math.max(...UNIQUE_KINDS.map((kind) => sumDays(days, kind)));
  const canBeExact = work <= MAX_DAILY_SUM && days.every(({ closesAt }) => services.now() < closesAt);
  if (!canBeExact || work > MAX_EXACT) {
    const estimated = await countBoth((kind) => estimateDistinct(services, site, days, kind));
    if (!canBeExact || estimated.uv > MAX_EXACT) return { ...estimated, exact: false };
  }
  return {
    ...(await countBoth((kind) => countExactly(services, site, days, kind, bucketCount))),
    exact: true,
  };
}
