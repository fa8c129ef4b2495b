import type { Amount } from './money.ts';

/** The compared values of a record, by field. A field that its source lacks is left out; a blank cell is ''. */
export type Fields = Readonly<Record<string, string>>;

/** Where a record came from. A pushed record has the line 0. */
export type Origin = { source: string; line: number };

export type BankDetails = {
  /** The day on which the bank booked it. */
  date: string;
  /** What the sender wrote. Only this is searched for order numbers. */
  text: string;
  /** The other party's name and the bank's own references. */
  details: string;
  /** Who paid or was paid, where the statement says so in a place of its own. */
  party?: string | undefined;
};

export const PAYOUT_PARTS = ['sales', 'refunds', 'fees', 'other'] as const;

/** Decimal text. A payout is its sales, less refunds, less fees, plus other. Chargebacks count as refunds. */
export type PayoutParts = Record<(typeof PAYOUT_PARTS)[number], string>;

export type PayoutDetails = {
  provider: string;
  /** The day on which the provider sent it. */
  date: string;
  /** Texts that identify it, if the bank passes one on. */
  references: string[];
  parts?: PayoutParts | undefined;
  /** Set on the row in which the provider takes back a payout that failed. */
  isReversal?: true | undefined;
};

/**
 * One movement of money, as one side recorded it. A decoded record computes `fields` and `origin` each time that they
 * are read, so copy its members by name and not with a spread.
 */
export type MoneyRecord = {
  /** Identifies the order. `joinKey` makes it, and `formatKey` shows it. */
  readonly key: string;
  /** Negative for money that goes back. */
  readonly amount: Amount;
  readonly currency: string;
  readonly fields: Fields;
  /** The values of the columns that its source's `show` names. They are never compared. */
  readonly shown?: Fields | undefined;
  /** No money moved, as for an unpaid order or a failed refund, so the other side should not have this record. */
  readonly absent: boolean;
  readonly origin: Origin;
  /** A bank line or a payout shares no key with the other side, and is matched by one of these. */
  readonly bank?: BankDetails | undefined;
  readonly payout?: PayoutDetails | undefined;
};

/** Copies a record with its fields decoded, for code that reads them several times. */
export const decodeOnce = ({
  key,
  amount,
  currency,
  fields,
  shown,
  absent,
  origin,
}: MoneyRecord): MoneyRecord => ({
  key,
  amount,
  currency,
  fields,
  shown,
  absent,
  origin,
});

/** What a record adds to the total of its side. */
export const getCountedAmount = (record: MoneyRecord | undefined): Amount =>
  record && !record.absent ? record.amount : 0n;

export const sumRecords = (records: MoneyRecord[]): Amount =>
  records.reduce((total, { amount }) => total + amount, 0n);

/** Looks up a name that a user chose. It may be `constructor`, which every object inherits. */
export const readField = <Value>(
  values: Readonly<Record<string, Value>> | undefined,
  name: string,
): Value | undefined => (values && Object.hasOwn(values, name) ? values[name] : undefined);

const ESCAPED: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\\': '\\\\' };
const UNESCAPED: Record<string, string> = { t: '\t', n: '\n', '\\': '\\' };

/** Joins texts with tabs. A backslash, tab or line feed within a text is written `\\`, `\t` or `\n`. */
export const joinKey = (parts: string[]): string =>
  parts.map((part) => part.replace(/[\\\t\n]/g, (character) => ESCAPED[character]!)).join('\t');

const NO_KEY = '(no key in ';

/** Stands in for the key of a row that has none. It names the side, so that two such rows never match. */
export const createNoKey = (side: string): string => `${NO_KEY}${side})`;

export const hasKey = ({ key }: MoneyRecord): boolean => !key.startsWith(NO_KEY);

/** Reverses `joinKey`. */
export function splitKey(key: string): string[] {
  const parts = key.split('\t');
  if (!key.includes('\\')) return parts;
  return parts.map((part) => part.replace(/\\(.)/g, (_, letter: string) => UNESCAPED[letter]!));
}

/** Writes a key for people and for the ledger. The parts of a composite key are joined by `|`. */
export function formatKey(key: string): string {
  if (!/[\t\\]/.test(key)) return key;
  const parts = splitKey(key);
  return parts.length === 1 ? parts[0]! : parts.map((part) => part.replace(/[\\|]/g, '\\$&')).join('|');
}
