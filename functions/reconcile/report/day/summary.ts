import type { LedgerPreview } from '../../ledger/preview.ts';
import type { LedgerDifference } from '../../ledger/schemas.ts';
import type { Comparison } from '../../match/comparison.ts';
import { findTotals, PackedDifferences } from '../../match/packed.ts';
import { type DifferenceTotals, type Measure, measureByRecords } from '../../match/totals.ts';
import { NO_CURRENCY, resolveCurrency } from '../../model/currency.ts';
import { type Difference, type Differences, toCountsByKind } from '../../model/difference.ts';
import { Largest } from '../../model/largest.ts';
import { Sums, type Totals } from '../../model/money.ts';
import { addTallies, type SourceTally } from '../../model/totals.ts';
import { countListedRows, measureLedgerDifference, summarizeList } from '../largest.ts';
import { summarizeBank } from './bank.ts';
import { findHints } from './hints.ts';
import { proveDay } from './proof.ts';
import type { DayFacts, SideSummary } from './schema.ts';

/** A comparison together with what the ledger says of it, if there is a ledger. */
export type DayResult = {
  comparison: Comparison;
  /** The differences that need a person, and those that are pending or cleared. */
  open: Differences;
  carried: Difference[];
  totals: Record<'open' | 'carried', DifferenceTotals>;
  /** The money behind the open differences, and those of them that the page shows. */
  inQuestion: Totals;
  largest: Difference[];
  /** The differences that the ledger has paired with a record of another day. */
  paired: Map<Difference, LedgerDifference>;
  ledger?: LedgerPreview & Record<'waiting' | 'beforeFirstDay', LedgerDifference[]>;
};

/** Where a run names just one currency, money that names none is taken to be in it, as the proof takes it. */
function findSoleCurrency({ sources }: Comparison): string | undefined {
  const { totals } = addTallies([...sources.ours, ...sources.theirs]);
  const named = Object.keys(totals).filter((code) => code !== NO_CURRENCY);
  return named.length === 1 ? named[0] : undefined;
}

function findLargest(differences: Differences, totals: DifferenceTotals, measure: Measure): Difference[] {
  const limit = countListedRows(differences.length);
  const candidates =
    limit === differences.length ? differences : totals.mayBeLargest.map((index) => differences.at(index)!);
  const largest = new Largest<Difference>(limit);
  for (const difference of candidates) largest.add(difference, measure(difference));
  return largest.list(differences.length);
}

/** Marks the comparison's differences that the ledger holds as pending or cleared, and separates them from the rest. */
export function toDayResult(given: Comparison, preview: LedgerPreview | undefined): DayResult {
  // A packed difference cannot be marked. The ledger takes few enough to unpack them.
  const comparison = preview?.today.length ? { ...given, differences: [...given.differences] } : given;
  const { differences } = comparison;
  const paired: DayResult['paired'] = new Map();
  const ledger: DayResult['ledger'] = preview && { ...preview, waiting: [], beforeFirstDay: [] };
  for (const [index, recorded] of ledger?.today.entries() ?? []) {
    if (!ledger || !recorded) continue;
    const difference = differences.at(index)!;
    const { status, pairedWith, beforeFirstDay, setApart, candidates, rule, settledWith = [] } = recorded;
    const carried = status === 'pending' || status === 'cleared' ? status : undefined;
    difference.carried = setApart ? 'setApart' : carried;
    difference.candidates = candidates;
    difference.settled = rule && { rule, keys: settledWith.map(({ key }) => key) };
    if (status === 'pending') ledger.waiting.push(recorded);
    if (beforeFirstDay) ledger.beforeFirstDay.push(recorded);
    if (pairedWith) paired.set(difference, recorded);
  }
  const carried =
    differences instanceof PackedDifferences ? [] : [...differences].filter((one) => one.carried);
  const open = carried.length > 0 ? [...differences].filter((one) => !one.carried) : differences;

  const measure: Measure = (difference) => measureDifference({ comparison, paired }, difference);
  const totals = { open: findTotals(open, measure), carried: findTotals(carried, measure) };
  const soleCurrency = findSoleCurrency(comparison);
  const inQuestion = new Sums();
  for (const [currency, amount] of comparison.settings.amount ? totals.open.inQuestion : [])
    inQuestion.add(resolveCurrency(currency, soleCurrency), amount);
  const largest = findLargest(open, totals.open, measure);
  return { comparison, open, carried, totals, inQuestion: inQuestion.totals(), largest, paired, ledger };
}

/** The money in question behind one of a day's differences. */
export function measureDifference(
  { comparison, paired }: Pick<DayResult, 'comparison' | 'paired'>,
  difference: Difference,
): ReturnType<Measure> {
  const recorded = paired.size > 0 && paired.get(difference);
  if (!recorded) return measureByRecords(comparison.settings)(difference);
  // A bank line and its order may be a pair on one day, and then stand for the same money.
  const isCounted = recorded.pairedWith!.date === comparison.date && !difference.ours;
  return { ...measureLedgerDifference(recorded), isCounted };
}

export function summarizeSide(sources: SourceTally[]): SideSummary {
  const { records, totals, otherDays, leftOut = 0 } = addTallies(sources);
  const format = [...new Set(sources.map((source) => source.format))].join('+');
  return { format, records, totals, otherDays, leftOut, sources };
}

/** Proves a day, and counts it. */
export function summarizeDay(day: DayResult): DayFacts {
  const { comparison, ledger } = day;
  const { date, settings, sources, equal, matches } = comparison;

  const differences = toCountsByKind(day.totals.open.counts, comparison.checksFees);
  const expectedAbsent = addTallies(sources.ours).absent - day.totals.open.absent;
  const countCarried = (status: string): number =>
    day.carried.filter(({ carried }) => carried === status).length;
  const withinKey = matches.filter(({ rule }) => rule === 'group' || rule === 'tolerance');
  const grouped = withinKey.filter(({ ours, theirs }) => ours.length + theirs.length > 2).length;
  const netted = matches.filter(({ rule }) => rule === 'reversal').length;
  const failed = matches.filter(({ rule }) => rule === 'failedPayout').length;

  return {
    version: 1,
    ...(date ? { date } : {}),
    ours: summarizeSide(sources.ours),
    theirs: summarizeSide(sources.theirs),
    matched: equal + matches.length - netted - failed,
    pending: countCarried('pending'),
    cleared: countCarried('cleared'),
    differences,
    inQuestion: day.inQuestion,
    aged: ledger?.aged.length ?? 0,
    expectedAbsent,
    tolerated: withinKey.length - grouped,
    grouped,
    ...(netted > 0 && { netted }),
    ...(comparison.bank && { bank: summarizeBank(comparison) }),
    key: settings.key,
    compared: comparison.compared,
    notCompared: comparison.notCompared,
    proof: proveDay(comparison, day.totals),
    hints: findHints(day),
    ...(ledger && {
      ledger: {
        waiting: summarizeList(ledger.waiting),
        beforeFirstDay: summarizeList(ledger.beforeFirstDay),
        aged: summarizeList(ledger.aged),
        open: ledger.open,
        pending: ledger.pending,
      },
    }),
  };
}
