import { dayNumber } from '../../../shared/calendar.ts';
import type { BankLine, Candidate, Transfer } from '../model/bank.ts';
import { currenciesConflict, decimalsOf } from '../model/currency.ts';
import { type Amount, abs, parseDecimal, SCALE } from '../model/money.ts';
import { readWholeText } from './providers.ts';

// A bank may take money back in a line that names no order or payout. Such a debit is told from a bill by what came in
// shortly before it.

/** Banks reverse a credit within ten business days. */
export const RETURN_DAYS = 14;

/** In cents, or whatever the currency's smallest unit is. */
const CHARGE_STEP = 50n;
const MAX_CHARGE = 5000n;

/** Lists the money that a debit may take back. */
export type ReturnSearch = (debit: BankLine) => Candidate[];

const RETURN_WORDS = new RegExp(
  [
    String.raw`\b((?<!(tax|vat) )return(ed)?|revers(al|ed)|recall(ed)?|unpaid|charge ?back)\b`,
    String.raw`\b(r(ü|ue?)ck(last|buch|gabe|belast|ruf)|storn[oei]|retoure?\b|rejet|impay[eé]|devoluci[oó]n)`,
    '退汇|退票|冲正|冲账',
  ].join('|'),
  'i',
);

export const saysReturn = (line: BankLine): boolean =>
  line.amount < 0n && RETURN_WORDS.test(readWholeText(line));

/** The lines of a table without dates are all of one day. */
function isSoonAfter({ bank, currency }: BankLine, received: Candidate, days: number): boolean {
  const passed = bank.date && received.date ? dayNumber(bank.date) - dayNumber(received.date) : 0;
  return passed >= 0 && passed <= days && !currenciesConflict(received.currency, currency);
}

/** A return goes back to the payer. Banks shorten names and change their order, so one word in common is enough. */
function paysSomeoneElse(debit: BankLine, { payer }: Transfer): boolean {
  if (!debit.bank.party || !payer) return false;
  const text = readWholeText(debit).toLowerCase();
  const name = payer.toLowerCase();
  return !(name.match(/\p{L}{3,}/gu) ?? [name]).some((word) => text.includes(word));
}

/** A shop gets transfers of nearly any amount, so only the exact one counts. */
export function searchTransfers(transfers: Transfer[]): ReturnSearch {
  const byAmount = Map.groupBy(transfers, ({ amount }) => parseDecimal(amount));
  return (debit) =>
    (byAmount.get(-debit.amount) ?? [])
      .filter((transfer) => isSoonAfter(debit, transfer, RETURN_DAYS) && !paysSomeoneElse(debit, transfer))
      .map(({ payer: _payer, ...candidate }) => candidate);
}

/** A bank's charge for a return is a small, round figure. */
function looksLikeCharge(gap: Amount, currency: string): boolean {
  const unit = 10n ** BigInt(SCALE - decimalsOf(currency));
  return gap <= MAX_CHARGE * unit && gap % (CHARGE_STEP * unit) === 0n;
}

/** Payouts are few and large, so a debit also counts if it is a payout less or plus the bank's charges. */
export function searchPayouts(payouts: Candidate[], withinDays: number): ReturnSearch {
  const sent = payouts.map((payout) => ({ payout, amount: parseDecimal(payout.amount) }));
  function takesBack(debit: BankLine, amount: Amount): boolean {
    const gap = abs(amount + debit.amount);
    if (gap === 0n) return true;
    if (10n * gap > amount) return false;
    return saysReturn(debit) || (!debit.bank.party && looksLikeCharge(gap, debit.currency));
  }
  return (debit) =>
    sent
      .filter(
        ({ payout, amount }) =>
          takesBack(debit, amount) && isSoonAfter(debit, payout, withinDays + RETURN_DAYS),
      )
      .map(({ payout }) => payout);
}
