import { getRowsByKey, groupByFrequency, type Row, type Table } from './table.ts';

// What became of each row of ours on the other side. That is the evidence for what its status means.

/** How a row of ours appears on the statement. A `refund` is a row that is itself money going back. */
export type Outcome = 'paid' | 'absent' | 'refunded' | 'refund';
export type Observation = { row: Row; outcome: Outcome; hasOwnRefund?: boolean };

/** This share of a status's rows must have the same outcome. The other rows may be real differences. */
export const MAJORITY = 0.75;

export function observeOutcomes(table: Table, ours: Table[], theirs: Table[]): Observation[] {
  const listAmounts = (tables: Table[], key: string): number[] =>
    tables.flatMap((one) =>
      (getRowsByKey(one).get(key) ?? []).filter((row) => !one.isInDoubt?.(row)).map(one.amount!.read),
    );
  const keyed = [...getRowsByKey(table)].filter(([key]) => table.isKeySampled(key));
  // Where the key is the provider's id, an order that was never paid has none.
  const keyless = table.rows.filter((row) => row[table.key!] === '');
  return [...keyed, ['', keyless] as const].flatMap(([key, rows]) => {
    const theirAmounts = listAmounts(theirs, key);
    const hasOwnRefund = listAmounts(ours, key).some((amount) => amount < 0);
    return rows.flatMap((row): Observation | never[] => {
      const amount = table.amount!.read(row);
      if (theirAmounts.length === 0) return table.isOfOtherDay?.(row) ? [] : { row, outcome: 'absent' };
      if (amount < 0) return { row, outcome: theirAmounts.some((their) => their < 0) ? 'refund' : 'absent' };
      // One row can stand only for a refund in full. A partial one is missing from our table.
      const isRefunded = theirAmounts.some(
        (their) => their < 0 && (their === -amount || theirAmounts.includes(-their)),
      );
      return { row, outcome: isRefunded && !hasOwnRefund ? 'refunded' : 'paid', hasOwnRefund };
    });
  });
}

export const findUsual = (observations: Observation[]): { outcome: Outcome; rows: number } => {
  const [outcome, alike] = groupByFrequency(observations, (one) => one.outcome)[0]!;
  return { outcome: outcome as Outcome, rows: alike.length };
};
