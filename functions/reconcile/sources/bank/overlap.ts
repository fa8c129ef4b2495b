import { type CountedStatement, type Coverage, getBankDate } from '../../model/bank.ts';
import { formatDecimal } from '../../model/money.ts';
import type { MoneyRecord } from '../../model/record.ts';
import { digest } from '../../storage/ids.ts';
import type { Statement } from './statement.ts';

/** Stays the same when a record comes again in another file. It is stored, so it must not change. */
export function identifyRecord(record: MoneyRecord): string {
  const { key, amount, bank } = record;
  const written = bank && { date: bank.date, text: bank.text, details: bank.details };
  return `${getBankDate(record)} ${digest([key, formatDecimal(amount), written], 16)}`;
}

export const mayOverlap = (a: Coverage, b: Coverage): boolean =>
  a.account === b.account && a.currency === b.currency && a.from <= b.to && b.from <= a.to;

/**
 * Two statements of one day may be a morning's and an afternoon's, with a line in each that looks the same. They hold
 * the same lines only if they start or end the day with the same balance, and neither carries on from the other.
 */
function shareLinesOn(date: string, a: Coverage, b: Coverage): boolean {
  if (!a.isChecked || !b.isChecked) return true;
  const [aStart, aEnd] = a.dayBalances?.[date] ?? [];
  const [bStart, bEnd] = b.dayBalances?.[date] ?? [];
  if (aStart === undefined || bStart === undefined) return false;
  if (aStart === bStart && aEnd === bEnd) return true;
  return (aStart === bStart || aEnd === bEnd) && aEnd !== bStart && bEnd !== aStart;
}

/** Gives the records of a statement that none of the `counted` statements has already given. */
export function dropRepeats(statement: Statement, counted: CountedStatement[]): MoneyRecord[] {
  const days = [...new Set(statement.records.map(getBankDate))];
  const copies = new Map<string, number>();
  for (const other of counted.filter((one) => mayOverlap(one, statement))) {
    const shared = new Set(days.filter((date) => shareLinesOn(date, statement, other)));
    if (shared.size === 0) continue;
    for (const identity of other.identify())
      if (shared.has(identity.slice(0, 10))) copies.set(identity, (copies.get(identity) ?? 0) + 1);
  }
  if (copies.size === 0) return statement.records;
  // One statement may rightly have two lines that are alike, so each counted line cancels only one.
  return statement.records.filter((record) => {
    const identity = identifyRecord(record);
    const left = copies.get(identity) ?? 0;
    copies.set(identity, left - 1);
    return left <= 0;
  });
}
