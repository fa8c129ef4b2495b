import { sum } from '../../shared/lists.ts';
import type { Comparison, MatchResult, MatchSettings } from './match/comparison.ts';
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
// differences and writes their CSV rows. So the objects of a range are short-lived, which is cheap for the garbage collector.

const RANGE_RECORDS = 6000;
/** The rows wait in memory until the report is written. This much fits in what a run sets aside for each record. */
const CSV_BYTES_PER_RECORD = 300;

/** The first `ourBlocks` of the blocks are ours, and the rest are theirs. */
type Input = { blocks: EncodedRecords[]; ourBlocks: number; settings: MatchSettings };

type MatchedRange = {
  equal: number;
  matches: Int32Array;
  differences: Int32Array;
  totals: DifferenceTotals;
  /** Missing if they would take too much memory. */
  csvRows: Comparison['csvRows'];
};

/** Writes one thread's rows ahead of the report, and gives up for good once they are too large for its records. */
class RowWriter {
  private freeBytes = 0;

  makeRoomFor(records: number): void {
    if (this.freeBytes >= 0) this.freeBytes += CSV_BYTES_PER_RECORD * records;
  }

  write(sheet: Sheet): Uint8Array[] | undefined {
    if (this.freeBytes < 0) return undefined;
    const pieces = [];
    for (const piece of writeCsvRows(sheet)) {
      this.freeBytes -= piece.length;
      if (this.freeBytes < 0) return undefined;
      pieces.push(piece);
    }
    return pieces;
  }
}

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
  start({ blocks, ourBlocks, settings }) {
    const store = new RecordStore(blocks);
    const largest = new Largest<number>(MAX_ON_PAGE);
    const measure = measureByRecords(settings);
    const rowWriter = new RowWriter();
    return (keys) => {
      const ours = decodeRange(store, keys, 0, ourBlocks);
      const theirs = decodeRange(store, keys, ourBlocks, blocks.length);
      const { equal, matches, differences } = matchRecords({ ours, theirs }, settings);
      rowWriter.makeRoomFor(ours.length + theirs.length);
      const differenceRows = rowWriter.write(buildDifferenceSheet(differences, settings));
      const settledRows = rowWriter.write(buildMatchSheet(matches, settings));
      return {
        equal,
        matches: packMatches(matches, store),
        differences: packDifferences(differences, store),
        totals: addUpDifferences(differences, measure, largest),
        csvRows: differenceRows && settledRows && { differences: differenceRows, settled: settledRows },
      };
    };
  },
};

/** If any range has no rows, the report writes them all. */
function joinCsvRows(ranges: MatchedRange[]): Comparison['csvRows'] {
  const parts = ranges.flatMap(({ csvRows }) => csvRows ?? []);
  if (parts.length < ranges.length) return undefined;
  return {
    differences: parts.flatMap(({ differences }) => differences),
    settled: parts.flatMap(({ settled }) => settled),
  };
}

/** Gives the same result as `matchRecords`, with the differences packed. */
export async function matchOnThreads(
  { ours, theirs }: Sides<EncodedRecords[]>,
  settings: MatchSettings,
  threads: Threads,
  rangeRecords = RANGE_RECORDS,
): Promise<MatchResult> {
  const blocks = [...ours, ...theirs];
  const store = new RecordStore(blocks);
  const input = { blocks, ourBlocks: ours.length, settings };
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
    csvRows: joinCsvRows(ranges),
  };
}
