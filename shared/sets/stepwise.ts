import { chunks, range } from '../lists.ts';
import type { Redis } from '../redis/redis.ts';
import type { Idempotency } from '../redis/script.ts';
import { MAX_MEMBERS, STEP_VISITS } from './limits.ts';
import type { Operation } from './operation.ts';
import {
  type CombinationArgs,
  type CombinationKeys,
  type Ending,
  finishCombination,
  listDraft,
  type Marks,
  readResult,
  scanIntoDraft,
} from './scripts.ts';

// Large sets are combined in short steps, into a draft that nobody else sees.

export interface Job {
  redis: Redis;
  keys: CombinationKeys;
  args: CombinationArgs;
  idempotency: Idempotency | undefined;
  isLate: () => boolean;
}

interface Input {
  key: string;
  size: number;
}

type Pass = [source: string, ...filters: string[]];

/** SSCAN gives a small set whole, up to 512 members, and this many lookups of each still fit a step. */
const FILTERS_PER_PASS = 15;
/** Adding a member to the draft, or popping one, takes about as long as this many visits. */
const WRITE_VISITS = 2;
/** Steps that list a result need nothing from each other, so a few share a round trip. */
const LIST_STEPS_PER_WAVE = 4;

function planPasses(operation: Operation, inputs: Input[], draft: string): Pass[] {
  if (operation === 'union') return inputs.filter(({ size }) => size > 0).map(({ key }) => [key]);
  const ordered = operation === 'intersection' ? inputs.toSorted((a, b) => a.size - b.size) : inputs;
  const [source, ...filters] = ordered.filter(({ size }) => size > 0).map(({ key }) => key);
  const [first = [], ...later] = chunks(filters, FILTERS_PER_PASS);
  return [[source!, ...first], ...later.map((group): Pass => [draft, ...group])];
}

/** Returns the draft's size, or why there is none. */
async function fillDraft({ redis, keys, args, isLate }: Job, inputs: Input[]): Promise<number | Ending> {
  const [[draft], [operation]] = [keys, args];
  const wanted = operation === 'intersection' ? 1 : 0;
  let size = 0;
  for (const pass of planPasses(operation, inputs, draft)) {
    const count = Math.floor(STEP_VISITS / (pass.length + WRITE_VISITS));
    let cursor = '0';
    do {
      const step = await scanIntoDraft(redis, {
        keys: [draft, ...pass],
        args: [cursor, count, wanted, size],
      });
      if (!step) return ['disturbed'];
      [cursor, size] = step;
      if (size > MAX_MEMBERS) return ['tooLarge'];
      if (isLate()) return ['tooSlow'];
    } while (cursor !== '0');
  }
  return size;
}

async function catchUp(job: Job, size: number, marks: Marks): Promise<Ending> {
  const { redis, keys, args, idempotency, isLate } = job;
  const step = await finishCombination(redis, {
    keys,
    args: [...args, STEP_VISITS, size, MAX_MEMBERS, ...marks],
    idempotency,
  });
  if (step[0] !== 'behind') return step;
  return isLate() ? ['tooSlow'] : catchUp(job, step[1], step[2]);
}

async function listResult({ redis, keys, args, isLate }: Job, size: number): Promise<Ending> {
  const [[draft, resultList], [, , limit]] = [keys, args];
  const count = STEP_VISITS / (2 * WRITE_VISITS);
  for (const wave of chunks(range(Math.ceil(size / count)), LIST_STEPS_PER_WAVE)) {
    if (isLate()) return ['tooSlow'];
    await listDraft.many(
      redis,
      wave.map(() => ({ keys: [draft, resultList], args: [count] })),
    );
  }
  const [listed, firstPage] = await readResult(redis, { keys: [resultList], args: [0, limit - 1] });
  return listed === size ? ['listed', size, firstPage] : ['disturbed'];
}

export async function combineStepwise(job: Job, inputs: Input[], marks: Marks): Promise<Ending> {
  const [[draft], [, output]] = [job.keys, job.args];
  const filled = await fillDraft(job, inputs);
  const ending = typeof filled === 'number' ? await catchUp(job, filled, marks) : filled;
  const result = ending[0] === 'counted' && output === 'list' ? await listResult(job, ending[1]) : ending;
  // Left to expire, a large draft would block Redis. Listing has emptied it already.
  if (result[0] !== 'listed') await job.redis.call(['UNLINK', draft]);
  return result;
}
