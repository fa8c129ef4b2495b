import { type Balances, type BankLine, type Coverage, getBankDate, SOFT_BREAK } from '../../model/bank.ts';
import { type Amount, formatMoney, Sums } from '../../model/money.ts';
import {
  type BankDetails,
  type Fields,
  joinKey,
  type MoneyRecord,
  type Origin,
  sumRecords,
} from '../../model/record.ts';
import type { SourceTally } from '../../model/totals.ts';
import { controlFailed } from '../faults.ts';
import type { Clue } from '../source.ts';

export type PageNumber = { number: number; isLast: boolean };

/** The statements of one page share this object. It has the message's id, and the minute in which it was made. */
export type MessagePage = PageNumber & { id: string | undefined; minute: string | undefined };

type Paging = {
  ofStatement: PageNumber | undefined;
  ofMessage: MessagePage | undefined;
  /** Its first or last balance is an interim one, so its account goes on in another page. */
  startsMidway: boolean;
  endsMidway: boolean;
};

/** The lines of one account in one currency over some days, or the payouts in one of a provider's files. */
export type Statement = Coverage & {
  records: MoneyRecord[];
  /** Set by a format in which a bank may send a statement in several files. */
  paging?: Paging | undefined;
};

/** The statements of one source, and the rest of its tally. */
export type StatementFile = Pick<
  SourceTally,
  'control' | 'apart' | 'warnings' | 'leftOut' | 'leftOutTotals'
> & {
  statements: Statement[];
  clues?: Clue[] | undefined;
};

const MAX_KEY_CHARACTERS = 80;

/** Gives a text single spaces. The result is a copy, because a slice would keep a whole chunk of the file in memory. */
const collapseSpaces = (text: string): string =>
  text && Buffer.from(text.trim().replace(/\s{2,}|[^\S\n ]/g, ' ')).toString();

type LineValues = {
  amount: Amount;
  currency: string;
  date: string;
  text: string;
  details: string;
  party?: string | undefined;
  origin: Origin;
};

/** A statement may have a million lines, so each keeps only what cannot be worked out. */
class Line implements BankLine {
  readonly amount: Amount;
  readonly currency: string;
  readonly bank: BankDetails;
  private readonly source: string;
  private readonly line: number;

  constructor({ amount, currency, date, text, details, party, origin }: LineValues) {
    this.amount = amount;
    this.currency = currency;
    this.bank = {
      date,
      text: collapseSpaces(text),
      details: collapseSpaces(details),
      party: party ? collapseSpaces(party) : undefined,
    };
    this.source = origin.source;
    this.line = origin.line;
  }

  /** A bank line has no key, so the start of its text stands in for one in reports. */
  get key(): string {
    const { text, details, date } = this.bank;
    const shown =
      text.slice(0, MAX_KEY_CHARACTERS).replaceAll(SOFT_BREAK, ' ') || details.slice(0, MAX_KEY_CHARACTERS);
    return joinKey([shown.toWellFormed() || date]);
  }

  get fields(): Fields {
    return {};
  }

  get absent(): boolean {
    return false;
  }

  get origin(): Origin {
    return { source: this.source, line: this.line };
  }
}

export const createBankLine = (values: LineValues): BankLine => new Line(values);

function listDayBalances(
  opening: Amount,
  records: MoneyRecord[],
  currency: string,
): Record<string, Balances> {
  const byDay = new Sums();
  for (const record of records) byDay.add(getBankDate(record), record.amount);
  const balances: Record<string, Balances> = {};
  let balance = opening;
  for (const date of [...byDay.keys()].sort()) {
    balances[date] = [formatMoney(balance, currency), formatMoney(balance + byDay.of(date), currency)];
    balance += byDay.of(date);
  }
  return balances;
}

type StatementValues = Pick<Statement, 'source' | 'account' | 'currency' | 'records' | 'paging'> & {
  format: string;
  /** Days that the statement says it covers, besides those of its lines. */
  dates?: (string | undefined)[];
  opening?: Amount | undefined;
  closing?: Amount | undefined;
};

/** Makes a statement, and refuses one whose lines do not lead from its opening balance to its closing one. */
export function createStatement(values: StatementValues): Statement {
  const { format, dates = [], opening, closing, ...rest } = values;
  const { source, account, currency, records } = rest;
  const days = [...new Set(records.map(getBankDate)), ...dates].filter(Boolean).sort();
  const statement = { ...rest, from: days[0] ?? '', to: days.at(-1) ?? '', isChecked: opening !== undefined };
  if (closing === undefined) return statement;

  const total = sumRecords(records);
  const formatInCurrency = (amount: Amount): string => formatMoney(amount, currency);
  if (opening !== undefined && opening + total !== closing) {
    const cause =
      `the account ${account} opens with ${currency} ${formatInCurrency(opening)} and its lines add up to ${formatInCurrency(total)}, ` +
      `which gives ${formatInCurrency(opening + total)}, but its closing balance of ${statement.to} is ${formatInCurrency(closing)}`;
    throw controlFailed(source, format, cause);
  }
  return {
    ...statement,
    balances: [formatInCurrency(closing - total), formatInCurrency(closing)],
    dayBalances: listDayBalances(closing - total, records, currency),
  };
}
