import { adaptSource, chooseNames, readStatementSources, type StatementJob } from './bank-and-payouts.ts';
import { checkFees } from './fees.ts';
import type { Comparison } from './match/comparison.ts';
import type { Difference } from './model/difference.ts';
import { type FieldNames, resolveSourceSettings } from './model/settings.ts';
import { mapSides, SIDES, type SideName, type Sides } from './model/sides.ts';
import { planRequests } from './plan.ts';
import { Memory } from './prefilter/budget.ts';
import type { KeyCounts } from './prefilter/partitions.ts';
import { dropEqualRecords, type ReadSource, readAllRecords } from './prefilter/prefilter.ts';
import { suspectWrongKey } from './report/day/hints.ts';
import { watchFiles } from './sources/files/bytes.ts';
import type { Input, Progress } from './sources/input.ts';
import { openSources } from './sources/open.ts';
import type { Source } from './sources/source.ts';
import type { Threads } from './threads/threads.ts';

export type ReadJob = Sides<Input[]> &
  StatementJob & {
    /** The memory that the run has. Input that cannot fit is refused. */
    memoryBytes?: number;
    /** With `false`, every record is read in full and matched. That is slower, and gives the same result. */
    prefilter?: boolean;
    /** How many threads work, and the size of the ranges that they share a file in. Neither changes the result. */
    threads?: number;
    rangeBytes?: number;
    onProgress?: ((progress: Progress) => void) | undefined;
    /** Is told at once of a hint that a large run would otherwise give only at its end. */
    onHint?: (message: string) => void;
  };

async function openSide(
  job: ReadJob,
  side: SideName,
  memory: Memory,
  ours: Source[] = [],
): Promise<Source[]> {
  const sources = await openSources(job[side], ({ name }) => ({
    names: chooseNames(job.profile, side, name, ours),
    settings: resolveSourceSettings(job.profile, side, name),
    reserve: (bytes, label) => memory.reserve(bytes, label),
  }));
  return sources.map((source) => adaptSource(source, side, ours, job));
}

export type ReadSides = Pick<Comparison, 'bank'> & {
  names: FieldNames;
  read: Sides<ReadSource[]>;
  fees: Difference[] | undefined;
};

/** Reads both sides, as far as the records that must still be matched. */
export async function readSides(job: ReadJob, threads: Threads, isLarge: boolean): Promise<ReadSides> {
  const checkFilesUnchanged = watchFiles([...job.ours, ...job.theirs]);
  try {
    const memory = new Memory(job.memoryBytes);
    const ours = await openSide(job, 'ours', memory);
    const sources = { ours, theirs: await openSide(job, 'theirs', memory, ours) };
    const { names, planned } = planRequests(sources, job.profile, job.date);
    const budget = await memory.budget(isLarge);
    // Threads that were asked for all take part, however small the input is.
    if (job.threads) await threads.started;
    const onKeys = (counts: KeyCounts): void => {
      const hint = isLarge && suspectWrongKey(counts, names.key);
      if (hint) job.onHint?.(hint);
    };
    const { rangeBytes, onProgress } = job;
    const keyed = mapSides((side) => planned[side].filter(({ source }) => !source.readStatements));
    const hasPrefilter = job.prefilter !== false && SIDES.every((side) => keyed[side].length > 0);
    // The other threads would only hold memory.
    if (!hasPrefilter) void threads.close();
    const read = hasPrefilter
      ? await dropEqualRecords(keyed, { budget, threads, rangeBytes, onProgress, onKeys })
      : await readAllRecords(keyed, budget);
    const fees = await checkFees(sources, job.profile, job.date);
    const withStatements = mapSides((side) => sources[side].filter((source) => source.readStatements));
    if (SIDES.every((side) => withStatements[side].length === 0)) return { names, read, fees };
    const { bank, read: more } = await readStatementSources(withStatements, job, budget);
    return { names, read: mapSides((side) => [...read[side], ...more[side]]), fees, bank };
  } finally {
    // A file that changed is also the real cause of any error in reading it.
    checkFilesUnchanged();
  }
}
