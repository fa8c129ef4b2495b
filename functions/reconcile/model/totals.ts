import { type Amount, Sums, type Totals } from './money.ts';

/** What was read, as plain JSON. */
export type Tally = {
  /** Records of the run's day. */
  records: number;
  /** Those among them that are expected to be absent from the statement. They add nothing to `totals`. */
  absent: number;
  /** Records of other days, which are not among `records`. */
  otherDays: number;
  totals: Totals;
  /** The rows that `where` and `except` left out, if any, and their money. */
  leftOut?: number;
  leftOutTotals?: Totals;
};

/** The kind under `apart` of the payouts that their own report shows to have failed. */
export const FAILED_PAYOUT = 'failed payout';

export type SourceTally = Tally & {
  name?: string;
  label: string;
  format: string;
  control: 'passed' | 'none';
  /** Bank lines or payouts that another statement has already given. They are not among `records`. */
  repeated?: number;
  /** The fees that a statement charged on its records. */
  fees?: Totals;
  /** A statement's rows that belong to no order, such as payouts, by kind. */
  apart?: Record<string, { rows: number; totals: Totals }>;
  warnings?: string[];
  /** The line of a notice that holds an amount, and so may be a damaged row. */
  noticeWithAmount?: number;
  /** The line of a row that was read as a total, and could also be a payment. */
  doubtfulTotal?: number;
};

export function addTallies(tallies: Tally[]): Tally {
  const count = (field: 'records' | 'absent' | 'otherDays' | 'leftOut'): number =>
    tallies.reduce((sum, tally) => sum + (tally[field] ?? 0), 0);
  const total = (field: 'totals' | 'leftOutTotals'): Totals =>
    tallies.reduce((sums, tally) => sums.addTotals(tally[field] ?? {}), new Sums()).totals();
  return {
    records: count('records'),
    absent: count('absent'),
    otherDays: count('otherDays'),
    totals: total('totals'),
    ...(count('leftOut') > 0 && { leftOut: count('leftOut'), leftOutTotals: total('leftOutTotals') }),
  };
}

/** Counts and adds up a statement's rows that belong to no order, by kind. */
export class TotalsByKind {
  private readonly byKind = new Map<string, { rows: number; sums: Sums }>();

  get isEmpty(): boolean {
    return this.byKind.size === 0;
  }

  add(kind: string, currency: string, amount: Amount): void {
    const total = this.byKind.get(kind) ?? { rows: 0, sums: new Sums() };
    total.rows++;
    total.sums.add(currency, amount);
    this.byKind.set(kind, total);
  }

  totals(): NonNullable<SourceTally['apart']> {
    return Object.fromEntries(
      [...this.byKind].map(([kind, { rows, sums }]) => [kind, { rows, totals: sums.totals() }]),
    );
  }
}
