import { getBankDate, isPayout, type Payout } from '../../model/bank.ts';
import { formatMoney } from '../../model/money.ts';
import { formatKey } from '../../model/record.ts';
import { createStatementSource } from '../bank/bank-source.ts';
import type { Statement } from '../bank/statement.ts';
import { badFile, controlFailed, quote } from '../faults.ts';
import { findFormat } from '../formats/index.ts';
import type { Source } from '../source.ts';
import { checkControlTotals } from '../table/provider-statement.ts';
import { PayoutReader } from './payout-reader.ts';
import { PAYOUT_COLUMNS } from './providers.ts';

const WHAT_TO_GIVE =
  "Give Stripe's payouts or payout reconciliation report, Adyen's settlement details, PayPal's settlement report, " +
  "WeChat Pay's funds bill (资金账单) or Alipay's account ledger (账务明细).";

/** Payouts have no balances. They are laid out as statements so that one which comes twice is counted once. */
function toStatements(payouts: Payout[], source: string, provider: string): Statement[] {
  return [...Map.groupBy(payouts, ({ currency }) => currency)].map(([currency, records]) => {
    const dates = records.map(getBankDate).sort();
    const account = `${provider} payouts`;
    return { source, account, currency, from: dates[0]!, to: dates.at(-1)!, isChecked: false, records };
  });
}

/** Tells whether a report lists only payouts, which people export with either sign. */
export function hasEitherSign({ tables: [table] = [] }: Source): boolean {
  const column = PAYOUT_COLUMNS[table?.layout.provider ?? '']?.payoutsReport?.column;
  return column !== undefined && table!.layout.header.includes(column);
}

/** Reads a provider's statement as one record for each payout. */
export function toPayoutSource(source: Source, timeZone: string): Source {
  const { name, label, tables = [] } = source;
  const { provider = '', header = [] } = tables[0]?.layout ?? {};
  const format = findFormat(provider);
  const declared = PAYOUT_COLUMNS[provider];
  if (!format || !declared)
    throw badFile(label, 'wrong_report', `this file shows no payouts. ${WHAT_TO_GIVE}`);

  const facts = { name, label, format: format.name, columns: [], estimatedRecords: 1 };
  const payoutSource = createStatementSource(facts, async () => {
    const reader = new PayoutReader(format, declared, timeZone);
    const parts = [];
    for (const table of tables) parts.push((await reader.read(table)).contents);
    checkControlTotals(format, parts, label);
    const { payouts, ...rest } = reader.finish((cause) => {
      throw controlFailed(label, format.name, cause);
    });
    const { needs } = declared;
    if (
      needs &&
      reader.hasRows &&
      payouts.length === 0 &&
      !needs.columns.some((column) => header.includes(column))
    )
      throw badFile(label, 'wrong_report', `this report shows no payouts. Give ${needs.report}.`);
    const statements = toStatements(payouts, label, format.name);
    return { statements, control: format.control ? 'passed' : 'none', clues: reader.clues, ...rest };
  });
  return { ...payoutSource, payments: source };
}

/**
 * Stripe lists a payout in one report, and what it is made of in another. This gives both copies the same details, so
 * that the payout is later counted once. It refuses the reports if their amounts differ.
 */
export function joinPayoutReports(statements: Statement[]): void {
  const payouts = statements.flatMap(({ records }) => records.filter(isPayout));
  const identify = ({ payout, key, currency, amount }: Payout): string =>
    [payout.provider, key, currency, amount < 0n].join();
  for (const copies of Map.groupBy(payouts, identify).values()) {
    const first = copies[0]!;
    const others = copies.filter(({ origin }) => origin.source !== first.origin.source);
    if (first.payout.provider !== 'stripe' || others.length === 0) continue;
    const wrong = others.find(({ amount }) => amount !== first.amount);
    if (wrong) {
      const [here, there] = [wrong, first].map(
        ({ amount, currency }) => `${currency} ${formatMoney(amount, currency)}`,
      );
      const cause = `the payout ${quote(formatKey(first.key))} comes to ${here} here, and to ${there} in ${first.origin.source}`;
      throw controlFailed(wrong.origin.source, first.payout.provider, cause);
    }
    const joined = {
      date: copies.map(getBankDate).sort()[0]!,
      references: [...new Set(copies.flatMap(({ payout }) => payout.references))],
      parts: copies.find(({ payout }) => payout.parts)?.payout.parts,
    };
    for (const { payout } of copies) Object.assign(payout, joined);
  }
  for (const statement of statements)
    statement.from = statement.records.map(getBankDate).sort()[0] ?? statement.from;
}
