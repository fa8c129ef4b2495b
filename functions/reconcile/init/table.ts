import { sum } from '../../../shared/lists.ts';
import { formatThousands } from '../model/money.ts';
import type { SourceSettings } from '../model/profile.ts';
import { NEARLY_ALL, takeSample } from '../model/sampling.ts';
import type { SideName } from '../model/sides.ts';
import { parseTimeInEitherOrder } from '../model/time.ts';
import type { Format } from '../sources/formats/format.ts';

/** The cells of a row, by column. */
export type Row = Record<string, string>;

/** A sample of one file, and what has been worked out about it so far. */
export type Table = {
  side: SideName;
  label: string;
  /** Its name among the profile's `sources`, if its side has several files. */
  name: string | undefined;
  format: Format | undefined;
  /** A statement's `amount`, `currency` and `status` are known, and its rows have them under those names. */
  isStatement: boolean;
  columns: string[];
  rowCount: number;
  rows: Row[];
  /** For each column, or pair of columns, that could be the key, the sampled rows by their value in it. */
  rowsByValue: Map<string, Map<string, Row[]>>;
  /** Whether every file that has this key has it in its sample. Only then does a missing key show a missing row. */
  isKeySampled(key: string): boolean;

  settings: SourceSettings;
  key?: string;
  /** What the profile calls the parts of a key of two columns. */
  keyFields?: string[] | undefined;
  /** Its `key` is free text that holds one of our keys, as a bank's reference does. */
  hasReferences?: boolean;
  amount?: AmountCandidate;
  readCurrency?: (row: Row) => string;
  /** Set for a status that says that no money moved, or that may say so. */
  isInDoubt?: (row: Row) => boolean;
  /** Set where the table has rows of days that the other side does not cover. */
  isOfOtherDay?: (row: Row) => boolean;
};

/** One way to get an amount out of a row. */
export type AmountCandidate = {
  columns: string[];
  settings: SourceSettings;
  /** Gives millionths, or NaN for a cell that is no amount. */
  read(row: Row): number;
};

/** The rows that two sides have under one key. */
export type RowPair = { ours: Row[]; theirs: Row[] };

/** A key of two columns has one name, and one value in each row: those of its parts, with a line break between them. */
export const joinParts = (parts: string[]): string => parts.join('\n');
export const splitParts = (key = ''): string[] => key.split('\n');
export const isPair = (key: string | undefined): boolean => splitParts(key).length > 1;

export const isInKey = ({ columns }: AmountCandidate, key: string | undefined): boolean =>
  splitParts(key).some((column) => columns.includes(column));

export const getRowsByKey = (table: Table): Map<string, Row[]> =>
  table.rowsByValue.get(table.key ?? '') ?? new Map();

export function pairRows(ours: Map<string, Row[]>, theirs: Map<string, Row[]>): RowPair[] {
  return [...ours].flatMap(([key, rows]) =>
    theirs.has(key) ? { ours: rows, theirs: theirs.get(key)! } : [],
  );
}

export const countWhere = <Item>(items: Item[], test: (item: Item) => unknown): number =>
  sum(items.map((item) => (test(item) ? 1 : 0)));

export const formatShare = (part: number, whole: number): string =>
  `${formatThousands(part)} of ${formatThousands(whole)}`;

/** Groups items by a text, with the largest group first. */
export const groupByFrequency = <Item>(items: Item[], textOf: (item: Item) => string): [string, Item[]][] =>
  [...Map.groupBy(items, textOf)].sort(([, a], [, b]) => b.length - a.length);

const VALUES_TO_JUDGE = 200;

/** Takes some values from all over a column, without the blanks. */
export function listExamples(rows: Row[], column: string): string[] {
  const values = rows.map((row) => row[column]).filter((value): value is string => Boolean(value));
  return takeSample(values, VALUES_TO_JUDGE);
}

export const areNearlyAll = (values: string[], test: (value: string) => unknown): boolean =>
  values.length > 0 && countWhere(values, test) >= NEARLY_ALL * values.length;

export const isMoney = (text: string): boolean => /\d[.,]\d{2,5}\D*$/.test(text);

/** Tells whether numbers are whole and lie close together, as row numbers and quantities do, and prices do not. */
export function looksCounted(numbers: number[]): boolean {
  const distinct = new Set(numbers);
  return (
    numbers.every(Number.isInteger) && distinct.size > (Math.max(...distinct) - Math.min(...distinct)) / 2
  );
}

/** Bare digits are left out, because they may be an id as well as a time. */
export const isWrittenTime = (text: string): boolean =>
  /\D/.test(text) && parseTimeInEitherOrder(text) !== undefined;

/** The columns that have no use yet. */
export function listFreeColumns({ columns, key, amount, settings }: Table): string[] {
  const used = [
    ...splitParts(key),
    ...(amount?.columns ?? []),
    settings.columns?.currency,
    'currency',
    settings.time,
    settings.refundTime,
  ];
  return columns.filter((column) => !used.includes(column));
}

/** Says which column holds a field. A column of the field's own name needs no setting. */
export const mapColumn = (field: string, column: string): SourceSettings =>
  column === field ? {} : { columns: { [field]: column } };
