import { formatMoney } from './money.ts';
import { type BankDetails, formatKey, type MoneyRecord, type PayoutDetails } from './record.ts';

/**
 * Marks where a bank broke a text into parts without saying whether a word ended there. The text is searched both with
 * and without a space in that place.
 */
export const SOFT_BREAK = '\n';

export type BankLine = MoneyRecord & { readonly bank: BankDetails };
export type Payout = MoneyRecord & { readonly payout: PayoutDetails };

export const isBankLine = (record: MoneyRecord): record is BankLine => record.bank !== undefined;
export const isPayout = (record: MoneyRecord): record is Payout => record.payout !== undefined;

/** The day of a bank line or a payout. */
export const getBankDate = ({ bank, payout }: MoneyRecord): string => (bank ?? payout)!.date;

/** A bank line's text as people read it. */
export const formatBankText = ({ text, details }: BankDetails): string =>
  text.replaceAll(SOFT_BREAK, ' ') + (text && details ? ' · ' : '') + details;

/** How long after a payout its bank line may be booked, unless the profile says otherwise. */
export const DEFAULT_WITHIN_DAYS = 5;

/** Decimal text, before and after. */
export type Balances = [opening: string, closing: string];

/** What one statement covers of one account in one currency. It is plain JSON, and is stored. */
export type Coverage = {
  source: string;
  account: string;
  currency: string;
  /** Its first and last days. */
  from: string;
  to: string;
  /** Of the whole statement, and of each day that has lines. A table may have none. */
  balances?: Balances | undefined;
  dayBalances?: Record<string, Balances> | undefined;
  /** The bank stated the opening balance. Otherwise it was worked out from the closing one. */
  isChecked: boolean;
};

/** A statement that has been counted. `identify` lists the records that were counted from it, each after its day. */
export type CountedStatement = Coverage & { identify(): string[] };

/** A break in the chain of balances, which means that a statement is missing. */
export type Gap = {
  account: string;
  currency: string;
  /** The closing balance before the gap, and the opening balance after it. */
  before: { source: string; date: string; balance: string };
  after: { source: string; date: string; balance: string };
  /** The net of the lines that nobody has seen. */
  amount: string;
};

/** A record that an unmatched record could belong to. An order has no date of its own until the ledger gives it one. */
export type Candidate = { id?: string; key: string; date?: string; amount: string; currency: string };

/** A bank line that brought money, and that a later debit may take back. */
export type Transfer = Candidate & { payer?: string | undefined };

/** More would not help a person to choose. */
export const MAX_CANDIDATES = 10;

export const toCandidate = ({ key, amount, currency, bank, payout }: MoneyRecord): Candidate => ({
  key: formatKey(key),
  date: (bank ?? payout)?.date,
  amount: formatMoney(amount, currency),
  currency,
});

export const toTransfer = (line: BankLine): Transfer => ({ ...toCandidate(line), payer: line.bank.party });
