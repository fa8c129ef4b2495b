import { sum } from '../../../shared/lists.ts';
import { CURRENCY_NAME, looksLikeStatus } from '../model/column-words.ts';
import { mapSides, SIDES, type SideName, type Sides } from '../model/sides.ts';
import { parseTimeInEitherOrder } from '../model/time.ts';
import { listAmountCandidates } from './amount-candidates.ts';
import { fitKeys, isUnlikelyKey, type KeyFit } from './fit.ts';
import { type SampleInput, sampleTables } from './sample.ts';
import {
  areNearlyAll,
  countWhere,
  isMoney,
  isPair,
  isWrittenTime,
  joinParts,
  looksCounted,
  type Row,
  splitParts,
  type Table,
} from './table.ts';
import { AMOUNT_NAME, KEY_PART_NAME, QUANTITY_NAME } from './words.ts';

// Some tables need two columns to identify a row, such as order and line, or shop and number. If no single column will
// do, the files are sampled again by each likely pair, which the later steps treat as one column.

/** Values may repeat in this share of the rows, as after a double charge, and still be a key. */
const MAX_REPEATED = 0.1;
const MAX_PARTS = 12;

/** Whole numbers may be money in minor units, unless they count up or are long and of one length. */
function mayBeAmounts(values: string[]): boolean {
  if (!areNearlyAll(values, (text) => /^-?\d+$/.test(text))) return areNearlyAll(values, isMoney);
  const isLongId = values.every(({ length }) => length >= 6 && length === values[0]!.length);
  return !isLongId && !looksCounted(values.map(Number));
}

/** A day may be part of a key, where numbers start again each day. A time of day may not. */
const isTimeOfDay = (text: string): boolean => isWrittenTime(text) && !parseTimeInEitherOrder(text)?.dateOnly;

/** What may disagree between the sides is compared, and so is no part of the key. */
function mayBePart(column: string, values: string[]): boolean {
  if ([AMOUNT_NAME, QUANTITY_NAME, CURRENCY_NAME].some((name) => name.test(column))) return false;
  if (values.length === 0 || looksLikeStatus(column, values) || isTimeOfDay(values[0]!)) return false;
  return KEY_PART_NAME.test(column) || isWrittenTime(values[0]!) || !mayBeAmounts(values);
}

function listPairs(columns: string[], firstRows: Row[]): string[] {
  const parts = columns
    .filter((column) => mayBePart(column, firstRows.map((row) => row[column]!).filter(Boolean)))
    .slice(0, MAX_PARTS);
  const isVaried = (pair: string[]): boolean =>
    new Set(firstRows.map((row) => joinParts(pair.map((column) => row[column]!)))).size >
    firstRows.length / 2;
  return parts
    .flatMap((first, at) => parts.slice(at + 1).map((second) => [first, second]))
    .filter(isVaried)
    .map(joinParts);
}

/** Another file may have the two columns in the other order. */
function addReversedPairs({ rowsByValue }: Table): void {
  const reverse = (key: string): string => joinParts(splitParts(key).reverse());
  for (const [key, rows] of [...rowsByValue])
    rowsByValue.set(reverse(key), new Map([...rows].map(([value, alike]) => [reverse(value), alike])));
}

/** Tells whether a key leaves few rows that it cannot tell apart. A refund rightly has the key of its payment. */
function identifiesRows({ pairs, amounts: [amount] }: KeyFit): boolean {
  const repeated = pairs.filter((pair) =>
    SIDES.every((side) => {
      const refunds = countWhere(pair[side], (row) => amount && amount[side].read(row) < 0);
      return Math.max(refunds, pair[side].length - refunds) > 1;
    }),
  );
  const countRows = (some: KeyFit['pairs']): number => sum(some.map(({ ours }) => ours.length));
  return repeated.length < 2 || countRows(repeated) <= MAX_REPEATED * countRows(pairs);
}

function pairsMostRows(tables: Sides<Table>, fit: KeyFit): boolean {
  const countRows = (side: SideName): number =>
    [...tables[side].rowsByValue.get(fit[side])!.values()].flat().length;
  return fit.pairs.length >= Math.min(...SIDES.map(countRows)) / 2;
}

const GRADES = { none: 0, shared: 1, proven: 2 };

/** Grades the best key that identifies the rows of two tables. */
function gradeKey(tables: Sides<Table>): number {
  const candidates = mapSides((side) => listAmountCandidates(tables[side]));
  const fit = fitKeys(tables, candidates).find(
    (one) => (isPair(one.ours) || !isUnlikelyKey(one)) && pairsMostRows(tables, one) && identifiesRows(one),
  );
  if (!fit) return GRADES.none;
  return fit.isProven ? GRADES.proven : GRADES.shared;
}

/** These two are fitted to each other first, and so decide the key. */
const findMainTables = (all: Table[]): Sides<Table> => ({
  ours: all.find(({ side }) => side === 'ours')!,
  theirs: all.filter(({ side }) => side === 'theirs').sort((a, b) => b.rowCount - a.rowCount)[0]!,
});

/** A column that hardly repeats, such as a row's own id, would make any other column look like half of a key. */
function isNearlyUnique({ rowsByValue }: Table, column: string): boolean {
  const groups = [...(rowsByValue.get(column)?.values() ?? [])];
  const repeated = groups.filter(({ length }) => length > 1);
  return groups.length > 0 && repeated.flat().length <= MAX_REPEATED * groups.flat().length;
}

/** Samples the files by single columns, or by pairs of columns if those give a better key. */
export async function sampleByLikeliestKeys(inputs: SampleInput[]): Promise<Table[]> {
  const byColumns = await sampleTables(inputs);
  // A statement has one order number.
  if (byColumns.some(({ isStatement }) => isStatement)) return byColumns;
  const main = findMainTables(byColumns);
  const grade = gradeKey(main);
  if (grade === GRADES.proven) return byColumns;

  const byPairs = await sampleTables(
    byColumns.map((table, at) => {
      const mayPair = (column: string): boolean =>
        table !== main[table.side] || !isNearlyUnique(table, column);
      return { ...inputs[at]!, listKeys: (columns, rows) => listPairs(columns.filter(mayPair), rows) };
    }),
  );
  const mainByPairs = findMainTables(byPairs);
  for (const table of byPairs) if (table !== mainByPairs.ours) addReversedPairs(table);
  return gradeKey(mainByPairs) > grade ? byPairs : byColumns;
}
