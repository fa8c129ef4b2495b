import { sum } from '../../shared/lists.ts';
import type { Comparison, MatchSettings } from './match/comparison.ts';
import { type KeyRange, splitByKey } from './match/key-ranges.ts';
import { matchRecords } from './match/match.ts';
import { PackedDifferences, packDifferences, packMatches, unpackMatches } from './match/packed.ts';
import { addUpDifferences, type DifferenceTotals, joinTotals, measureByRecords } from './match/totals.ts';
import type { EncodedRecords } from './model/codec.ts';
import { RecordStore } from './model/decoded-record.ts';
import { Largest, MAX_ON_PAGE } from './model/largest.ts';
import type { MoneyRecord } from './model/record.ts';
import type { Sides } from './model/sides.ts';
import { type Sheet, writeCsvRows } from './report/csv.ts';
import { buildDifferenceSheet, buildMatchSheet } from './report/day/sheets.ts';
import type { Threads } from './threads/threads.ts';
import type { Work } from './threads/worker-thread.ts';

// On a day when much differs, each thread takes one range of keys after another. It matches their records, adds up the
// differences and writes their rows, so a record is decoded once and its object is gone before it must be moved.

const RANGE_RECORDS = 6000;
/** Rows are written ahead only if they fit the memory that a run sets aside for each record. */
const MAX_AVERAGE_RECORD_BYTES = 300;

/** Our blocks come first. */
type Input = { blocks: EncodedRecords[]; ourBlocks: number; settings: MatchSettings; writesRows: boolean };

type MatchedRange = {
  equal: number;
  matches: Int32Array;
  differences: Int32Array;
  totals: DifferenceTotals;
  csvRows: NonNullable<Comparison['csvRows']>;
};

function decodeRange(
  store: RecordStore,
  { starts, ends }: KeyRange,
  fromBlock: number,
  toBlock: number,
): MoneyRecord[] {
  const records = [];
  for (let block = fromBlock; block < toBlock; block++)
    for (let index = starts[block]!; index < ends[block]!; index++) records.push(store.decode(block, index));
  return records;
}

export const matchKeyRange: Work<Input, KeyRange, MatchedRange> = {
  name: 'matchKeyRange',
  start({ blocks, ourBlocks, settings, writesRows }) {
    const store = new RecordStore(blocks);
    const largest = new Largest<number>(MAX_ON_PAGE);
    const measure = measureByRecords(settings);
    const write = (sheet: Sheet): Uint8Array[] => (writesRows ? [...writeCsvRows(sheet)] : []);
    return (keys) => {
      const ours = decodeRange(store, keys, 0, ourBlocks);
      const theirs = decodeRange(store, keys, ourBlocks, blocks.length);
      const { equal, matches, differences } = matchRecords({ ours, theirs }, settings);
      return {
        equal,
        matches: packMatches(matches, store),
        differences: packDifferences(differences, store),
        totals: addUpDifferences(differences, measure, largest),
        csvRows: {
          differences: write(buildDifferenceSheet(differences, settings)),
          settled: write(buildMatchSheet(matches, settings)),
        },
      };
    };
  },
};

/** Gives what `matchRecords` does, with the differences packed. */
export async function matchOnThreads(
  { ours, theirs }: Sides<EncodedRecords[]>,
  settings: MatchSettings,
  threads: Threads,
  rangeRecords = RANGE_RECORDS,
): Promise<Pick<Comparison, 'equal' | 'matches' | 'differences' | 'csvRows'>> {
  const blocks = [...ours, ...theirs];
  const store = new RecordStore(blocks);
  const writesRows = sum(blocks.map(({ bytes }) => bytes.length)) <= MAX_AVERAGE_RECORD_BYTES * store.count;
  const input = { blocks, ourBlocks: ours.length, settings, writesRows };
  const ranges = await threads.map(matchKeyRange, input, splitByKey(store, rangeRecords));
  return {
    equal: sum(ranges.map(({ equal }) => equal)),
    matches: unpackMatches(
      ranges.map(({ matches }) => matches),
      store,
    ),
    differences: new PackedDifferences(
      ranges.map(({ differences }) => differences),
      store,
      joinTotals(ranges.map(({ totals }) => totals)),
    ),
    ...(writesRows && {
      csvRows: {
        differences: ranges.flatMap(({ csvRows }) => csvRows.differences),
        settled: ranges.flatMap(({ csvRows }) => csvRows.settled),
      },
    }),
  };
}
