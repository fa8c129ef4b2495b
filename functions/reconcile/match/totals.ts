import {
  createCounts,
  type Difference,
  KINDS,
  type Kind,
  type Money,
  measureInQuestion,
} from '../model/difference.ts';
import { Largest, MAX_ON_PAGE } from '../model/largest.ts';
import { type Amount, Sums } from '../model/money.ts';
import { getCountedAmount, type MoneyRecord } from '../model/record.ts';
import { mapSides, SIDES, type Sides } from '../model/sides.ts';
import type { MatchSettings } from './comparison.ts';
import { findDifferingFields } from './fields.ts';

/** How many of some records moved money, and how much, by currency. */
export type RecordTotal = { count: number; sums: Map<string, Amount> };

/** What a report needs to know of a list of differences. It is plain data, so each thread can add up a part of the list. */
export type DifferenceTotals = {
  counts: Record<Kind, number>;
  /** A fee is not a record of either side, and is left out here. */
  records: Sides<RecordTotal>;
  /** How many have a record of ours that moved no money. */
  absent: number;
  inQuestion: Map<string, Amount>;
  /** The indexes of the differences that may be large enough for the report's page. */
  mayBeLargest: number[];
};

/** The money in question behind a difference. `isCounted` says that another difference already stands for it. */
export type Measure = (difference: Difference) => Money & { isCounted?: boolean };

export const measureByRecords =
  (settings: MatchSettings): Measure =>
  ({ ours, theirs }) =>
    measureInQuestion(ours, theirs, () => findDifferingFields(ours!, theirs!, settings));

export class RecordSums implements RecordTotal {
  count = 0;
  readonly sums = new Sums();

  add(record: MoneyRecord | undefined): void {
    if (!record) return;
    if (!record.absent) this.count++;
    this.sums.add(record.currency, getCountedAmount(record));
  }
}

/** Pass the same `largest` for each part of one list, in order, and `mayBeLargest` stays short. */
export function addUpDifferences(
  differences: Difference[],
  measure: Measure,
  largest = new Largest<number>(MAX_ON_PAGE),
): DifferenceTotals {
  const counts = createCounts();
  const records = mapSides(() => new RecordSums());
  const inQuestion = new Sums();
  const totals: DifferenceTotals = { counts, records, absent: 0, inQuestion, mayBeLargest: [] };
  for (let index = 0; index < differences.length; index++) {
    const difference = differences[index]!;
    const { kind, ours, theirs } = difference;
    counts[kind]++;
    if (ours?.absent) totals.absent++;
    if (kind !== 'fee') {
      records.ours.add(ours);
      records.theirs.add(theirs);
    }
    const money = measure(difference);
    if (!money.isCounted) inQuestion.add(money.currency, money.amount);
    if (largest.add(index, money)) totals.mayBeLargest.push(index);
  }
  return totals;
}

/** Gives the totals of several lists as if they were one. */
export function joinTotals(parts: DifferenceTotals[]): DifferenceTotals {
  const counts = createCounts();
  const records = mapSides(() => new RecordSums());
  const inQuestion = new Sums();
  const mayBeLargest: number[] = [];
  let absent = 0;
  let length = 0;
  for (const part of parts) {
    for (const index of part.mayBeLargest) mayBeLargest.push(length + index);
    for (const kind of KINDS) {
      counts[kind] += part.counts[kind];
      length += part.counts[kind];
    }
    for (const side of SIDES) {
      records[side].count += part.records[side].count;
      records[side].sums.addAll(part.records[side].sums);
    }
    absent += part.absent;
    inQuestion.addAll(part.inQuestion);
  }
  return { counts, records, absent, inQuestion, mayBeLargest };
}
