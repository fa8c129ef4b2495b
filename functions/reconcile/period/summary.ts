import { Fault } from '../../../shared/fault.ts';
import { sum } from '../../../shared/lists.ts';
import type { Listed } from '../ledger/difference.ts';
import { KINDS, type Kind } from '../match/comparison.ts';
import type { SideName } from '../profile.ts';
import { amountOf, moneyText, Sums, type Totals } from '../read/amount.ts';
import { addTallies } from '../read/tally.ts';
import type { Summary } from '../report/summary.ts';
import { labelOf, SIDES } from '../sources.ts';

/** Where a difference stands at the end of a period. Together they explain the gap between its totals. */
export const STANDINGS = ['open', 'resolved', 'carriedIn', 'carriedOut', 'cleared'] as const;
export type Standing = (typeof STANDINGS)[number];

export const BALANCE = ['ours', 'theirs', 'gap', ...STANDINGS, 'absorbed'] as const;

export type Day = {
  date: string;
  /** That of its latest report, if the ledger holds that report's differences. */
  summary?: Summary;
  status: 'reconciled' | 'stale' | 'unrecorded' | 'missing';
};

type SourceTotals = { source: string; records: number; totals: Totals; fees: Totals };
type SideTotals = { records: number; totals: Totals; sources: SourceTotals[] };

/** A period's `summary.json`. Later versions may add members, and never change these. */
export type PeriodSummary = Record<SideName, SideTotals> &
  Record<Standing, number> & {
    version: 1;
    from: string;
    to: string;
    /** Days with no report, and days that the ledger left out. Neither counts in any figure. */
    missingDays: string[];
    unrecordedDays: string[];
    /** Days counted by an earlier report, since their last run failed. */
    staleDays: string[];
    matched: number;
    /** The open ones by kind. */
    differences: Record<Kind, number>;
    proof: Record<string, Record<(typeof BALANCE)[number], string>>;
  };

export function standingOf({ status, counterpartDate }: Listed, from: string, to: string): Standing {
  if (status === 'open' || status === 'resolved') return status;
  if (counterpartDate === undefined || counterpartDate > to) return 'carriedOut';
  return counterpartDate < from ? 'carriedIn' : 'cleared';
}

function sideTotals(side: SideName, summaries: Summary[]): SideTotals {
  const tallies = summaries.flatMap((summary) => summary[side].sources);
  const { records, totals } = addTallies(tallies);
  const sources = [...Map.groupBy(tallies, ({ name = '' }) => labelOf({ side, name }))].map(
    ([source, own]) => {
      const { records, totals } = addTallies(own);
      return {
        source,
        records,
        totals,
        fees: own.reduce((sums, { fees = {} }) => sums.addTotals(fees), new Sums()).totals(),
      };
    },
  );
  return { records, totals, sources };
}

/** The days' own proofs give the gap, and the ledger must account for all of it. */
function prove(days: Map<string, Summary>, standings: Map<Standing, Listed[]>): PeriodSummary['proof'] {
  const sums = Object.fromEntries(BALANCE.map((name) => [name, new Sums()])) as Record<
    (typeof BALANCE)[number],
    Sums
  >;
  for (const { proof, ours, theirs } of days.values()) {
    // Several currencies against none have no gap that is an amount.
    if (Object.keys(proof).length === 0 && Object.keys({ ...ours.totals, ...theirs.totals }).length > 0)
      return {};
    for (const [currency, balance] of Object.entries(proof)) {
      for (const name of ['ours', 'theirs', 'gap', 'absorbed'] as const)
        sums[name].add(currency, amountOf(balance[name]));
    }
  }
  for (const [standing, differences] of standings) {
    for (const difference of differences) {
      const currencies = Object.keys(days.get(difference.date)!.proof);
      for (const side of SIDES) {
        const record = difference[side];
        if (!record || record.absent) continue;
        // A side that names no currency is taken to be in the other's.
        const currency = currencies.includes(record.currency) ? record.currency : currencies[0]!;
        sums[standing].add(currency, (side === 'ours' ? 1n : -1n) * amountOf(record.amount));
      }
    }
  }
  const balanceOf = (currency: string): PeriodSummary['proof'][string] => {
    if (
      STANDINGS.reduce((listed, name) => listed + sums[name].of(currency), sums.absorbed.of(currency)) !==
      sums.gap.of(currency)
    ) {
      throw new Fault(
        'internal',
        'proof_failed',
        `The ledger does not explain the period's gap in ${currency}. Run its days again.`,
      );
    }
    return Object.fromEntries(
      BALANCE.map((name) => [name, moneyText(sums[name].of(currency), currency)]),
    ) as PeriodSummary['proof'][string];
  };
  return Object.fromEntries([...sums.gap.keys()].sort().map((currency) => [currency, balanceOf(currency)]));
}

export function summarizePeriod(days: Day[], standings: Map<Standing, Listed[]>): PeriodSummary {
  const summaries = new Map(days.flatMap(({ date, summary }) => (summary ? [[date, summary]] : [])));
  const all = [...summaries.values()];
  const dates = (wanted: Day['status']): string[] =>
    days.filter(({ status }) => status === wanted).map(({ date }) => date);
  const countOpen = (wanted: Kind): number =>
    standings.get('open')?.filter(({ kind }) => kind === wanted).length ?? 0;
  return {
    version: 1,
    from: days[0]!.date,
    to: days.at(-1)!.date,
    missingDays: dates('missing'),
    unrecordedDays: dates('unrecorded'),
    staleDays: dates('stale'),
    ours: sideTotals('ours', all),
    theirs: sideTotals('theirs', all),
    matched: sum(all.map(({ matched }) => matched)),
    differences: Object.fromEntries(KINDS.map((kind) => [kind, countOpen(kind)])) as Record<Kind, number>,
    ...(Object.fromEntries(STANDINGS.map((name) => [name, standings.get(name)?.length ?? 0])) as Record<
      Standing,
      number
    >),
    proof: prove(summaries, standings),
  };
}
