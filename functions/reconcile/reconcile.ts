import { Fault } from '../../shared/fault.ts';
import { sum } from '../../shared/lists.ts';
import { addBankLines } from './match/bank.ts';
import type { Comparison, MatchResult, MatchSettings } from './match/comparison.ts';
import { matchRecords } from './match/match.ts';
import { matchOnThreads } from './match-on-threads.ts';
import { isBankLine } from './model/bank.ts';
import { countMoved } from './model/codec.ts';
import { decodeRecords } from './model/decoded-record.ts';
import type { MoneyRecord } from './model/record.ts';
import { mapSides, SIDES } from './model/sides.ts';
import { addTallies } from './model/totals.ts';
import { listNotCompared } from './not-compared.ts';
import { listCompared, resolveMatchSettings } from './plan.ts';
import type { ReadSource } from './prefilter/prefilter.ts';
import { type ReadJob, type ReadSides, readSides } from './read-sides.ts';
import { checkSomethingIsLeft, checkSomethingWasCompared, checkStatementDays } from './sources/days.ts';
import { sizeOf } from './sources/files/bytes.ts';
import { type Input, isPushed } from './sources/input.ts';
import { chooseThreadCount, LARGE_INPUT_BYTES, Threads } from './threads/threads.ts';

export type CompareJob = ReadJob & {
  /** Forces matching by ranges of keys, each of about this many records. It does not change the result. */
  rangeRecords?: number;
};

const BYTES_PER_PUSHED_RECORD = 100;
/** With fewer records than this, the main thread is done before another thread has warmed up. */
const MANY_RECORDS = 50_000;

const estimateBytes = (inputs: Input[]): number =>
  sum(
    inputs.map((input) => (isPushed(input) ? BYTES_PER_PUSHED_RECORD * input.records.length : sizeOf(input))),
  );

function checkNoSourceIsMissing(job: CompareJob): void {
  for (const side of SIDES) {
    const needed = Object.keys(job.profile[side]?.sources ?? {});
    const missing = needed.find((name) => !job[side].some((input) => input.name === name));
    if (!missing && job[side].length > 0) continue;
    const message = `The side "${side}" lacks its source${missing ? ` "${missing}"` : ''}.`;
    throw new Fault('invalid', 'missing_source', message);
  }
}

/** Counts the pairs that the prefilter dropped: one for each record of ours that moved money and was not read again. */
function countDropped(ours: ReadSource[]): number {
  const { records, absent } = addTallies(ours.flatMap(({ tallies }) => tallies));
  const left = ours.map(
    (one) => one.records.filter((record) => !record.absent).length + sum((one.encoded ?? []).map(countMoved)),
  );
  return records - absent - sum(left);
}

/** Matches the records by key, and then gives what is left to the rules for bank lines. */
async function matchOnMainThread(
  job: CompareJob,
  { read, bank }: ReadSides,
  settings: MatchSettings,
): Promise<MatchResult> {
  const decode = ({ records, encoded = [] }: ReadSource): MoneyRecord[] =>
    records.concat(...encoded.map(decodeRecords));
  const records = mapSides((side) => ([] as MoneyRecord[]).concat(...read[side].map(decode)));
  const repeats = await Promise.all(
    [...read.ours, ...read.theirs].map(({ source, records }) => source.findRepeats?.(records) ?? []),
  );
  const theirs = bank ? records.theirs.filter((one) => !one.bank) : records.theirs;
  const matched = matchRecords({ ours: records.ours, theirs }, settings, new Set(repeats.flat()));
  if (!bank) return matched;

  // Beside another statement, the prefilter may have dropped our records that moved no money.
  const hasOnlyBanks = read.theirs.every(({ source }) => source.readStatements);
  const absent = hasOnlyBanks ? records.ours.filter((record) => record.absent) : [];
  const options = { ...job.profile, byReferenceOnly: job.findCounted !== undefined };
  const found = addBankLines(
    matched.differences,
    absent,
    records.theirs.filter(isBankLine),
    settings,
    options,
  );
  return { ...matched, matches: matched.matches.concat(found.matches), differences: found.differences };
}

/** Many records are matched on every thread, if they are all still encoded. Either way gives the same result. */
function match(
  job: CompareJob,
  sides: ReadSides,
  settings: MatchSettings,
  threads: Threads,
): Promise<MatchResult> {
  const { read, bank } = sides;
  const blocks = mapSides((side) => read[side].flatMap(({ encoded = [] }) => encoded));
  const count = sum([...blocks.ours, ...blocks.theirs].map(({ lines }) => lines.length));
  const areEncoded = !bank && [...read.ours, ...read.theirs].every(({ records }) => records.length === 0);
  if (areEncoded && (count > MANY_RECORDS || job.rangeRecords))
    return matchOnThreads(blocks, settings, threads, job.rangeRecords);
  void threads.close();
  return matchOnMainThread(job, sides, settings);
}

function checkDays({ read }: ReadSides, date: string | undefined): void {
  checkSomethingIsLeft([read.ours, read.theirs]);
  if (!date) return;
  for (const side of SIDES) checkStatementDays(read[side], date);
  checkSomethingWasCompared([...read.ours, ...read.theirs], date);
}

/** Reads both sides and matches their records. `writeReport` then proves the result and writes it. */
export async function compare(job: CompareJob): Promise<Comparison> {
  const { profile, date } = job;
  checkNoSourceIsMissing(job);
  const bytes = estimateBytes([...job.ours, ...job.theirs]);
  const threadCount =
    job.prefilter === false ? 1 : (job.threads ?? chooseThreadCount(bytes, job.memoryBytes));
  const threads = new Threads(threadCount);
  try {
    const sides = await readSides(job, threads, bytes > LARGE_INPUT_BYTES);
    checkDays(sides, date);
    const { names, read, fees, bank } = sides;
    const settings = resolveMatchSettings(names, profile, read);
    const { equal, matches, differences, csvRows } = await match(job, sides, settings, threads);
    return {
      date,
      settings,
      sources: mapSides((side) => read[side].flatMap(({ tallies }) => tallies)),
      compared: listCompared(names, read),
      notCompared: listNotCompared(names, profile, read, date),
      equal: equal + countDropped(read.ours),
      matches,
      differences: fees?.length ? [...differences, ...fees] : differences,
      csvRows,
      checksFees: fees !== undefined,
      bank,
    };
  } finally {
    void threads.close();
  }
}
