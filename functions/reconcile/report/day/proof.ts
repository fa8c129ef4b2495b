import { Fault } from '../../../../shared/fault.ts';
import type { Comparison } from '../../match/comparison.ts';
import { type DifferenceTotals, RecordSums, type RecordTotal } from '../../match/totals.ts';
import { NO_CURRENCY } from '../../model/currency.ts';
import { formatMoney, Sums } from '../../model/money.ts';
import { mapSides, SIDES, type SideName } from '../../model/sides.ts';
import { addTallies } from '../../model/totals.ts';
import type { Balance } from './schema.ts';

type BalanceSums = Record<Exclude<keyof Balance, 'gap'>, Sums>;

const proofFailed = (cause: string): Fault =>
  new Fault('internal', 'proof_failed', `The run cannot prove itself, so it has no result: ${cause}.`);

function checkBalance(sums: BalanceSums, currency: string): Balance {
  const gap = sums.ours.of(currency) - sums.theirs.of(currency);
  const listed = sums.differences.of(currency) + sums.carried.of(currency) + sums.absorbed.of(currency);
  if (gap !== listed) {
    throw proofFailed(
      `the totals differ by ${currency} ${formatMoney(gap, currency)}, and the differences by ${formatMoney(listed, currency)}`,
    );
  }
  const format = (column: Sums): string => formatMoney(column.of(currency), currency);
  return {
    ours: format(sums.ours),
    theirs: format(sums.theirs),
    gap: formatMoney(gap, currency),
    differences: format(sums.differences),
    carried: format(sums.carried),
    absorbed: format(sums.absorbed),
  };
}

/** Checks that every record is counted once, and that what the report lists explains the gap between the totals. */
export function proveDay(
  { sources, settings, equal, matches }: Comparison,
  { open, carried }: Record<'open' | 'carried', DifferenceTotals>,
): Record<string, Balance> {
  const tallies = mapSides((side) => addTallies(sources[side]));
  const namedCurrencies = Object.keys({ ...tallies.ours.totals, ...tallies.theirs.totals }).filter(
    (code) => code !== NO_CURRENCY,
  );
  // A record without a currency may have matched one of any currency, so then everything goes into one sum.
  const toBalanceCurrency = (currency: string): string =>
    settings.everySourceHasCurrency ? currency : (namedCurrencies[0] ?? NO_CURRENCY);

  const sums: BalanceSums = {
    ours: new Sums(),
    theirs: new Sums(),
    differences: new Sums(),
    carried: new Sums(),
    absorbed: new Sums(),
  };
  const recordCounts = mapSides((side) => equal + tallies[side].absent);
  function addRecords(column: Sums, side: SideName, total: RecordTotal): void {
    recordCounts[side] += total.count;
    for (const [currency, amount] of total.sums)
      column.add(toBalanceCurrency(currency), side === 'ours' ? amount : -amount);
  }

  for (const side of SIDES) {
    const matched = new RecordSums();
    for (const match of matches) for (const record of match[side]) matched.add(record);
    addRecords(sums.differences, side, open.records[side]);
    addRecords(sums.carried, side, carried.records[side]);
    addRecords(sums.absorbed, side, matched);
    for (const [currency, total] of new Sums().addTotals(tallies[side].totals))
      sums[side].add(toBalanceCurrency(currency), total);
    if (recordCounts[side] !== tallies[side].records)
      throw proofFailed(
        `${side} has ${tallies[side].records} records, and ${recordCounts[side]} are accounted for`,
      );
  }

  const currencies = [...new Set(Object.values(sums).flatMap((column) => [...column.keys()]))].sort();
  const balances = Object.fromEntries(currencies.map((currency) => [currency, checkBalance(sums, currency)]));
  // One sum over several currencies still serves as a checksum, but it is not an amount to show.
  return settings.everySourceHasCurrency || namedCurrencies.length < 2 ? balances : {};
}
