import { Fault } from '../../../../shared/fault.ts';
import { chunks, sum } from '../../../../shared/lists.ts';
import { pairs, type Redis } from '../../../../shared/redis/redis.ts';
import { type BucketPart, type BucketSet, batchesKey, bucketKey } from '../../keys.ts';
import { MAX_BATCHES } from '../../limits.ts';
import { formatThousands } from '../../model/money.ts';
import { formatSourceId } from '../../model/sides.ts';
import { addTallies, type Tally } from '../../model/totals.ts';
import type { PushedInput, PushedSigns } from '../input.ts';
import { chooseBucket, measureBuckets, type Sizes } from './buckets.ts';
import { type ManifestEntry, toManifestName } from './manifest.ts';
import { type Collection, scanAll } from './scan.ts';

type Buckets = { bucketSet: BucketSet; sizes: Sizes[] };

const recordsIncomplete = (pushed: ManifestEntry, found: number): Fault =>
  new Fault(
    'unavailable',
    'records_incomplete',
    `${formatSourceId(pushed)} should have ${formatThousands(pushed.stored)} pushed records in Redis, and has ${formatThousands(found)} intact. ` +
      'Repeat any batch that failed, with its Idempotency-Key, or empty the side and push it again.',
  );

/** Reads each batch of the day, as `source generation tally`. */
async function readBatches(redis: Redis, profile: string, date: string): Promise<string[]> {
  const batches = new Map<string, string>();
  const all: Collection = { command: 'HSCAN', key: batchesKey(redis, profile, date), size: MAX_BATCHES };
  await scanAll(redis, [all], 0, (page) => {
    for (const [id, batch] of pairs(page)) batches.set(id, batch.slice(batch.indexOf(' ') + 1));
  });
  return [...batches.values()];
}

function joinBatches(pushed: ManifestEntry, batches: string[]): { tally: Tally } & PushedSigns {
  const start = `${toManifestName(pushed)} ${pushed.generation} `;
  const own = batches
    .filter((batch) => batch.startsWith(start))
    .map((batch): Tally & PushedSigns => JSON.parse(batch.slice(start.length)));
  return {
    tally: addTallies(own),
    clues: own.flatMap(({ clues = [] }) => clues),
    days: [...new Set(own.flatMap(({ days = [] }) => days))],
  };
}

/** Reads a source's records, repeats included. With `skipEqual`, those that the other side also has are left in Redis. */
async function readRecords(
  redis: Redis,
  { bucketSet, sizes }: Buckets,
  pushed: ManifestEntry,
  skipEqual: boolean,
): Promise<string[]> {
  const listCollections = (command: Collection['command'], part: BucketPart): Collection[] =>
    sizes.flatMap((size, bucket) =>
      size[part] > 0 ? { command, key: bucketKey(redis, bucketSet, bucket, part), size: size[part] } : [],
    );
  const distinct = new Set<string>();
  const repeats = new Map<string, string>();
  const sets = [
    ...listCollections('SSCAN', pushed.side),
    ...(skipEqual ? [] : listCollections('SSCAN', 'both')),
  ];
  await Promise.all([
    scanAll(redis, sets, pushed.longest, (page) => {
      for (const record of page) distinct.add(record);
    }),
    scanAll(redis, listCollections('HSCAN', `${pushed.side}-repeats`), pushed.longest, (page) => {
      for (const [record, count] of pairs(page)) repeats.set(record, count);
    }),
  ]);
  const records = [...distinct];
  for (const [record, count] of repeats)
    for (let copy = 0; copy < Number(count); copy++) records.push(record);

  const found =
    records.length + (skipEqual ? sum(sizes.map(({ both, paired }) => (paired > 0 ? both : 0))) : 0);
  if (found !== pushed.stored) throw recordsIncomplete(pushed, found);
  return records;
}

/** Finds which of these identities belong to a record that Redis has already paired with an equal one. */
async function findPairedIdentities(
  redis: Redis,
  bucketSet: BucketSet,
  identities: string[],
): Promise<string[]> {
  const questions = [...Map.groupBy(identities, chooseBucket)].flatMap(([bucket, members]) =>
    chunks(members, 1000).map((asked) => ({ key: bucketKey(redis, bucketSet, bucket, 'paired'), asked })),
  );
  const answers = await redis.pipeline<number[][]>(
    questions.map(({ key, asked }) => ['SMISMEMBER', key, ...asked]),
  );
  return questions.flatMap(({ asked }, at) => asked.filter((_, index) => answers[at]![index] === 1));
}

/** Loads what was pushed. Set `skipEqual` only if the day has just two sources, and they share their buckets. */
export async function loadPushedInputs(
  redis: Redis,
  profile: string,
  date: string,
  sources: ManifestEntry[],
  skipEqual: boolean,
): Promise<PushedInput[]> {
  if (sources.length === 0) return [];
  const measure = async ({ epoch, name, generations }: ManifestEntry): Promise<[string, Buckets]> => {
    const bucketSet = { profile, date, epoch, name };
    return [name, { bucketSet, sizes: await measureBuckets(redis, bucketSet, generations) }];
  };
  const oneOfEachName = [...new Map(sources.map((pushed) => [pushed.name, pushed])).values()];
  const [batches, measured] = await Promise.all([
    readBatches(redis, profile, date),
    Promise.all(oneOfEachName.map(measure)),
  ]);
  const bucketsByName = new Map(measured);

  return Promise.all(
    sources.map(async (pushed) => {
      const buckets = bucketsByName.get(pushed.name)!;
      const records = await readRecords(redis, buckets, pushed, skipEqual);
      const { tally, ...signs } = joinBatches(pushed, batches);
      if (tally.records !== pushed.stored) throw recordsIncomplete(pushed, tally.records);
      const findPaired = skipEqual
        ? (identities: string[]) => findPairedIdentities(redis, buckets.bucketSet, identities)
        : undefined;
      return {
        name: pushed.name || undefined,
        label: formatSourceId(pushed),
        tally,
        ...signs,
        records,
        findPaired,
      };
    }),
  );
}
