import { looksLikeStatus, looksOutgoing } from '../model/column-words.ts';
import type { SourceSettings } from '../model/profile.ts';
import { MIN_EVIDENCE_ROWS, NEARLY_ALL } from '../model/sampling.ts';
import { getOtherSide } from '../model/sides.ts';
import { quote } from '../sources/faults.ts';
import type { Choices } from './choices.ts';
import {
  countWhere,
  getRowsByKey,
  groupByFrequency,
  listFreeColumns,
  type Row,
  type Table,
} from './table.ts';

/** A way to read a table in which some rows have the opposite sign. */
type Reversal = { table: Table; evidence: string; settings: SourceSettings; isReversed(row: Row): boolean };

const MAX_DIRECTIONS = 8;

/** Lists a table's rows that find no equal amount under their key on the other side, and counts those that do. */
function matchAmounts(tables: Table[], reversal?: Reversal): { matched: number; unmatched: Set<Row> } {
  const waiting = new Map<string, Row[]>();
  let matched = 0;
  for (const table of tables) {
    const other = getOtherSide(table.side);
    for (const [key, rows] of getRowsByKey(table)) {
      for (const row of rows) {
        const sign = reversal?.table === table && reversal.isReversed(row) ? -1 : 1;
        const identity = `${sign * table.amount!.read(row)} ${key}`;
        if (waiting.get(other + identity)?.shift()) matched++;
        else waiting.set(table.side + identity, [...(waiting.get(table.side + identity) ?? []), row]);
      }
    }
  }
  return { matched, unmatched: new Set([...waiting.values()].flat()) };
}

function reverseAll(table: Table): Reversal {
  const { debit, credit } = table.amount!.settings.columns ?? {};
  const isReversed = (): boolean => true;
  if (!debit || !credit)
    return { table, evidence: 'all amounts are money going back', settings: { negate: true }, isReversed };
  const evidence = `${quote(credit)} is the debit and ${quote(debit)} the credit`;
  return { table, evidence, settings: { columns: { debit: credit, credit: debit } }, isReversed };
}

/** Tries a column as the direction. A value is outgoing if nearly all of its unmatched rows match once they are negative. */
function reverseByColumn(
  table: Table,
  column: string,
  isMirrored: (row: Row) => boolean,
  unmatched: Set<Row>,
): Reversal[] {
  const { read } = table.amount!;
  const byKey = [...getRowsByKey(table).values()];
  const groups = groupByFrequency(byKey.flat(), (row) => row[column]!);
  // If each order has one row, a refunded row stands for the payment too. statuses.ts deals with that.
  const isStatus =
    looksLikeStatus(
      column,
      groups.map(([value]) => value),
    ) && byKey.every((rows) => rows.length === 1);
  if (groups.length < 2 || groups.length > MAX_DIRECTIONS || isStatus) return [];
  const outgoing = groups
    .filter(([value, rows]) => {
      const mirrored = countWhere(rows, isMirrored);
      const matchedAsIs = countWhere(rows, (row) => !unmatched.has(row) && !isMirrored(row));
      const isEnough = mirrored >= (looksOutgoing(value) ? 1 : MIN_EVIDENCE_ROWS);
      return isEnough && mirrored >= NEARLY_ALL * (mirrored + matchedAsIs);
    })
    .map(([value]) => value);
  if (outgoing.length === 0) return [];
  const direction = Object.fromEntries(
    groups.map(([value]) => [value, outgoing.includes(value) ? 'out' : 'in']),
  );
  return [
    {
      table,
      evidence: `the rows whose ${quote(column)} is ${outgoing.map(quote).join(' or ')} are money going back`,
      settings: { columns: { direction: column }, values: { direction } },
      isReversed: (row) => outgoing.includes(row[column]!) && read(row) > 0,
    },
  ];
}

function listReversals(table: Table, tables: Table[], unmatched: Set<Row>): Reversal[] {
  const others = tables.filter(({ side }) => side !== table.side);
  const mirrored = new Set<Row>();
  for (const [key, rows] of getRowsByKey(table)) {
    const left = others.flatMap((other) =>
      (getRowsByKey(other).get(key) ?? []).filter((row) => unmatched.has(row)).map(other.amount!.read),
    );
    // Of two equal rows, either may be the unmatched one. So if any row of the key is unmatched, all are tried.
    if (!rows.some((row) => unmatched.has(row))) continue;
    for (const row of rows)
      if (table.amount!.read(row) && left.includes(-table.amount!.read(row))) mirrored.add(row);
  }
  if (mirrored.size === 0) return [];
  const byColumn = listFreeColumns(table).flatMap((column) =>
    reverseByColumn(table, column, (row) => mirrored.has(row), unmatched),
  );
  return [reverseAll(table), ...byColumn];
}

/** Finds the tables in which all or some rows have the opposite sign, one table at a time. */
export async function chooseSigns(all: Table[], choices: Choices): Promise<void> {
  const tables = all.filter(({ amount, key }) => amount && key);
  const measureNegativeShare = ({ rows, amount }: Table): number =>
    countWhere(rows, (row) => amount!.read(row) < 0) / rows.length;
  // Where reversing either side would do, payments should end up positive.
  let left = tables
    .filter(({ isStatement }) => !isStatement)
    .sort((a, b) => measureNegativeShare(b) - measureNegativeShare(a));
  while (left.length > 0) {
    const { matched, unmatched } = matchAmounts(tables);
    const [best] = left
      .flatMap((table) => listReversals(table, tables, unmatched))
      .map((reversal) => ({ ...reversal, gain: matchAmounts(tables, reversal).matched - matched }))
      .sort((a, b) => b.gain - a.gain);
    if (!best || best.gain <= 0) return;
    const { table, evidence, settings, isReversed, gain } = best;
    left = left.filter((other) => other !== table);
    const seen = `in ${table.label}, ${gain === 1 ? '1 more row matches' : `${gain} more rows match`} if ${evidence}.`;
    const isOnlyFile = countWhere(tables, ({ side }) => side === table.side) === 1;
    if (!settings.negate || gain >= MIN_EVIDENCE_ROWS || !isOnlyFile)
      choices.decide(`Sign: ${seen}`, [table, settings]);
    else if (
      !(await choices.offer(`The sign is in doubt: ${seen}`, [
        { label: 'they are', changes: [[table, settings]] },
      ]))
    )
      continue;
    const { read } = table.amount!;
    table.amount = { ...table.amount!, read: (row) => (isReversed(row) ? -read(row) : read(row)) };
  }
}
