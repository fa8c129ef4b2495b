import type { LedgerDifference } from '../ledger/schemas.ts';
import { computeTotal } from '../ledger/totals.ts';
import type { Money } from '../model/difference.ts';
import { Largest, MAX_ON_PAGE } from '../model/largest.ts';
import { parseDecimal } from '../model/money.ts';
import type { DifferenceList } from './day/schema.ts';

const MAX_IN_WHOLE_LIST = 5000;
const MAX_IN_SUMMARY = 10;

/** A page holds a whole list if it can. A longer one must be searched in its CSV file, so only its top is worth rendering. */
export const countListedRows = (count: number): number => (count <= MAX_IN_WHOLE_LIST ? count : MAX_ON_PAGE);

export function measureLedgerDifference({ inQuestion }: LedgerDifference): Money {
  const [currency, amount] = Object.entries(inQuestion)[0]!;
  return { amount: parseDecimal(amount), currency };
}

export function findLargestInLedger(differences: LedgerDifference[], limit: number): LedgerDifference[] {
  const largest = new Largest<LedgerDifference>(limit);
  for (const difference of differences) largest.add(difference, measureLedgerDifference(difference));
  return largest.list();
}

/** What a summary says of a list of differences: their total, and enough of the largest to find them. */
export const summarizeList = (differences: LedgerDifference[]): DifferenceList => ({
  ...computeTotal(differences),
  largest: findLargestInLedger(differences, MAX_IN_SUMMARY).map(
    ({ id, date, kind, key, inQuestion, pairedWith }) => ({ id, date, kind, key, inQuestion, pairedWith }),
  ),
});
