import { concatWords } from '../model/bytes.ts';
import type { RecordStore } from '../model/decoded-record.ts';
import { type Difference, type Differences, KINDS, type Kind, RULE_NAMES } from '../model/difference.ts';
import type { MoneyRecord } from '../model/record.ts';
import type { Match } from './comparison.ts';
import { addUpDifferences, type DifferenceTotals, type Measure } from './totals.ts';

// Objects cannot be shared between threads, and millions of them keep the garbage collector busy. So where there are
// many, differences and matches are packed as integers, which name their records in a `RecordStore`.

/** A packed difference is its kind, our record, their record, and the record that it repeats. */
const DIFFERENCE_WORDS = 4;
const NO_RECORD = -1;

export function packDifferences(differences: Difference[], store: RecordStore): Int32Array {
  const words = new Int32Array(DIFFERENCE_WORDS * differences.length);
  const pack = (record: MoneyRecord | undefined): number => (record ? store.findNumber(record) : NO_RECORD);
  let at = 0;
  for (const { kind, ours, theirs, repeats } of differences) {
    words[at++] = KINDS.indexOf(kind);
    words[at++] = pack(ours);
    words[at++] = pack(theirs);
    words[at++] = pack(repeats);
  }
  return words;
}

/** A packed match is its rule, and then for each side how many records it has and which. */
export function packMatches(matches: Match[], store: RecordStore): Int32Array {
  const words: number[] = [];
  for (const { rule, ours, theirs } of matches) {
    words.push(RULE_NAMES.indexOf(rule));
    for (const records of [ours, theirs]) {
      words.push(records.length);
      for (const record of records) words.push(store.findNumber(record));
    }
  }
  return new Int32Array(words);
}

export function unpackMatches(parts: Int32Array[], store: RecordStore): Match[] {
  const words = concatWords(parts);
  const matches: Match[] = [];
  let at = 0;
  function unpackRecords(): MoneyRecord[] {
    const records = new Array<MoneyRecord>(words[at++]!);
    for (let index = 0; index < records.length; index++) records[index] = store.decodeByNumber(words[at++]!);
    return records;
  }
  while (at < words.length)
    matches.push({ rule: RULE_NAMES[words[at++]!]!, ours: unpackRecords(), theirs: unpackRecords() });
  return matches;
}

/** Makes a new object each time that a difference is read, so a change to one is not kept. */
export class PackedDifferences implements Differences {
  readonly totals: DifferenceTotals;
  readonly length: number;
  private readonly words: Int32Array;
  private readonly store: RecordStore;

  constructor(parts: Int32Array[], store: RecordStore, totals: DifferenceTotals) {
    this.words = concatWords(parts);
    this.store = store;
    this.totals = totals;
    this.length = this.words.length / DIFFERENCE_WORDS;
  }

  kindAt(index: number): Kind {
    return KINDS[this.words[DIFFERENCE_WORDS * index]!]!;
  }

  at(index: number): Difference {
    const unpack = (word: number): MoneyRecord | undefined => {
      const number = this.words[DIFFERENCE_WORDS * index + word]!;
      return number === NO_RECORD ? undefined : this.store.decodeByNumber(number);
    };
    return { kind: this.kindAt(index), ours: unpack(1), theirs: unpack(2), repeats: unpack(3) };
  }

  *[Symbol.iterator](): Generator<Difference> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }
}

/** Adds up any list of differences. A packed one already has its totals. */
export const findTotals = (differences: Differences, measure: Measure): DifferenceTotals =>
  differences instanceof PackedDifferences ? differences.totals : addUpDifferences([...differences], measure);

/** Lists the first differences of one kind, and unpacks no others. */
export function listFirstOfKind(differences: Differences, kind: Kind, limit: number): Difference[] {
  const kindAt = (index: number): Kind =>
    differences instanceof PackedDifferences ? differences.kindAt(index) : differences.at(index)!.kind;
  const found = [];
  for (let index = 0; index < differences.length && found.length < limit; index++)
    if (kindAt(index) === kind) found.push(differences.at(index)!);
  return found;
}
