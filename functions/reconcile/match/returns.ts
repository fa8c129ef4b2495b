import { dayNumber } from '../../../shared/calendar.ts';
import { type BankLine, type Candidate, type Transfer, toTransfer } from '../model/bank.ts';
import { currenciesConflict, decimalsOf } from '../model/currency.ts';
import { type Amount, abs, parseDecimal, SCALE } from '../model/money.ts';
import { type MoneyRecord, sumRecords } from '../model/record.ts';
import type { Match } from './comparison.ts';
import { readWholeText } from './providers.ts';

// A bank may take money back in a line that names no order or payout. Such a debit is told from a bill by what came in
// shortly before it, and by its text: a bill says whom it pays, or what for.

/** Banks reverse a credit within ten business days. */
export const RETURN_DAYS = 14;

/** In cents, or whatever the currency's smallest unit is. */
const CHARGE_STEP = 50n;
const MAX_CHARGE = 5000n;

/** Finds, for each of these debits, the money that it may take back. */
export type ReturnSearch = (debits: BankLine[]) => Map<BankLine, Candidate[]>;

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

/** Words that could stand in any bank line, and so say neither whom it pays nor what for. */
const EMPTY_WORDS = new Set(
  `entry item posting booking debit credit transfer payment transaction withdrawal adjustment correction part misc
  bank sepa ach wire online outgoing ref reference nonref notprovided eref kref svwz the and for from
  ltd limited inc llc gmbh buchung belastung lastschrift gutschrift überweisung ueberweisung korrektur virement
  back sent refund erstattung rückzahlung 退款 退回 退还 转账 转出 支出 扣款 汇款 借记 调账`.split(/\s+/),
);

/** Lists the other words of a text. A word with a digit in it is a reference. */
function listTellingWords(text: string): string[] {
  const words = text.toLowerCase().match(/\p{sc=Han}{2,}|(?:(?!\p{sc=Han})[\p{L}\d]){3,}/gu) ?? [];
  return words.filter((word) => !/\d/.test(word) && !EMPTY_WORDS.has(word));
}

/** A line's details are left out, because they may name the account's own holder. */
const listOwnWords = ({ bank }: BankLine): string[] => listTellingWords(`${bank.text} ${bank.party ?? ''}`);

/** The lines of a table without dates are all of one day. */
function isSoonAfter({ bank, currency }: BankLine, received: Candidate, days: number): boolean {
  const passed = bank.date && received.date ? dayNumber(bank.date) - dayNumber(received.date) : 0;
  return passed >= 0 && passed <= days && !currenciesConflict(received.currency, currency);
}

const CHINESE = /\p{sc=Han}/u;

/** Banks shorten names and change their order, so one word in common is enough. Chinese has no spaces between words. */
const namesPayer = (words: string[], payerWords: string[]): boolean =>
  payerWords.some((name) =>
    words.some((word) => word === name || (word.includes(name) && CHINESE.test(name))),
  );

/**
 * A shop gets transfers of nearly any amount, so only the exact one counts. Even then, a return goes to the payer, or says
 * nothing that the transfer did not.
 */
export function searchTransfers(transfers: Transfer[]): ReturnSearch {
  const byAmount = Map.groupBy(transfers, ({ amount }) => parseDecimal(amount));
  function search(amount: Amount, debits: BankLine[]): [BankLine, Candidate[]][] {
    const received = (byAmount.get(amount) ?? []).map(({ payer = '', ...transfer }) => ({
      transfer,
      payerWords: listTellingWords(payer),
      textWords: listTellingWords(transfer.key),
    }));
    if (received.length === 0) return [];
    return debits.map((debit) => {
      const words = listOwnWords(debit);
      const alike = received.filter(
        ({ payerWords, textWords }) =>
          namesPayer(words, payerWords) || words.every((word) => textWords.includes(word)),
      );
      return [
        debit,
        alike.map(({ transfer }) => transfer).filter((one) => isSoonAfter(debit, one, RETURN_DAYS)),
      ];
    });
  }
  return (debits) =>
    new Map(
      [...Map.groupBy(debits, ({ amount }) => -amount)].flatMap(([amount, alike]) => search(amount, alike)),
    );
}

/** A bank's charge for a return is a small, round figure. */
function looksLikeCharge(gap: Amount, currency: string): boolean {
  const unit = 10n ** BigInt(SCALE - decimalsOf(currency));
  return gap <= MAX_CHARGE * unit && gap % (CHARGE_STEP * unit) === 0n;
}

/** Debits of one day that are worded alike may be parts of one sum. */
const groupParts = (debits: BankLine[]): BankLine[][] => [
  ...Map.groupBy(debits, (debit) =>
    [debit.bank.date, debit.currency, ...listOwnWords(debit)].join(),
  ).values(),
];

/** Payouts are few and large, so a debit also counts if it is a payout less or plus the bank's charges, or a part of one. */
export function searchPayouts(payouts: Candidate[], withinDays: number): ReturnSearch {
  const sent = payouts.map((payout) => ({ payout, amount: parseDecimal(payout.amount) }));
  function takesBack(debit: BankLine, gap: Amount, amount: Amount): boolean {
    if (gap === 0n) return true;
    if (10n * gap > amount) return false;
    return saysReturn(debit) || (listOwnWords(debit).length === 0 && looksLikeCharge(gap, debit.currency));
  }
  const search = (debit: BankLine, total: Amount): Candidate[] =>
    sent
      .filter(({ amount }) => takesBack(debit, abs(amount + total), amount))
      .map(({ payout }) => payout)
      .filter((payout) => isSoonAfter(debit, payout, withinDays + RETURN_DAYS));
  return (debits) =>
    new Map(
      groupParts(debits).flatMap((parts) => {
        const ofAll = parts.length > 1 ? search(parts[0]!, sumRecords(parts)) : [];
        return parts.map((debit) => [debit, [...search(debit, debit.amount), ...ofAll]]);
      }),
    );
}

/**
 * A debit that names an open order and takes back its amount shows that the order was paid. This finds that payment among
 * the lines that name nothing, if it can be only one line and no other order's. The debit then stands for the loss.
 */
export function matchReturnedOrders(
  named: [line: BankLine, orders: MoneyRecord[]][],
  openOrders: MoneyRecord[],
  unnamed: BankLine[],
): Match[] {
  const debits = named.filter(([{ amount }, orders]) => amount < 0n && orders.length === 1);
  if (debits.length === 0) return [];
  const ordersByAmount = Map.groupBy(
    openOrders.filter(({ absent }) => !absent),
    ({ amount }) => amount,
  );
  const linesByAmount = Map.groupBy(unnamed, ({ amount }) => amount);
  const matches = new Map<MoneyRecord, Match>();
  for (const [debit, [order]] of debits) {
    const orders = ordersByAmount.get(-debit.amount) ?? [];
    if (orders.length !== 1 || orders[0] !== order) continue;
    const credits = (linesByAmount.get(-debit.amount) ?? []).filter(
      (credit) =>
        isSoonAfter(debit, toTransfer(credit), RETURN_DAYS) &&
        !currenciesConflict(order!.currency, credit.currency) &&
        (!debit.bank.party ||
          !credit.bank.party ||
          namesPayer(listOwnWords(debit), listTellingWords(credit.bank.party))),
    );
    if (credits.length === 1) matches.set(order!, { rule: 'amountAndDate', ours: orders, theirs: credits });
  }
  return [...matches.values()];
}
