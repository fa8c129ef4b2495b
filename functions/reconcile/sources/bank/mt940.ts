import { dayNumber, isDate } from '../../../../shared/calendar.ts';
import { type BankLine, SOFT_BREAK } from '../../model/bank.ts';
import { type Amount, parseDecimal } from '../../model/money.ts';
import { badRow, controlFailed, quote } from '../faults.ts';
import { splitText } from './split-text.ts';
import { createBankLine, createStatement, type Statement } from './statement.ts';

const FORMAT = 'MT940';
/** A lone carriage return ends a line only once the next character is known, because a chunk may end after it. */
const LINE_END = /\r?\n|\r(?=[^\n])|@@/;
/** Free text may wrap just before a colon, so only the known tags start a field. */
const TAG = /^(?:\p{Cc}*|.*\{4:):(20|21|25P?|28C?|13D|34F|60[FM]|61|86|62[FM]|64|65|90[CD]|NS):/u;
const END_OF_MESSAGE = /^-(\}.*|[\s\p{Cc}]*)$/u;
const BALANCE = /^([CD])(\d{6})([A-Z]{3})(\d{1,15}(?:,\d{0,9})?)$/;
/** Value date, booking date, mark, an optional letter of the currency, amount, type of transaction, references. */
const ENTRY = /^(\d{6})(\d{4}| {4})?(R?[CD])[A-Z]?-?(\d{1,15}(?:,\d{0,9})?)[A-Z]([A-Z\d ]{3})(.*)$/;

/** A line or a subfield of this length is full, so its last word goes on in the next. */
const FULL_LINE = 65;
const FULL_SUBFIELD = 27;
const SEPA_KEYWORD = /(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE)\+/g;

type Field = { tag: string; line: number; lines: string[] };
type Balance = { amount: Amount; currency: string; date: string; isInterim: boolean };
type Entry = {
  amount: Amount;
  date: string;
  line: number;
  text: string;
  details: string;
  party?: string | undefined;
};

type Pages = { opening: Amount; closing: Amount; records: BankLine[] };

const parseNumber = (text: string): Amount => parseDecimal(text.replace(',', '.'));

/** Banks that count interest in months of 30 days write 30 February, which is read as the month's last day. */
function parseDate(year: number, monthAndDay: string): string | undefined {
  const day = Number(monthAndDay.slice(2));
  const days = monthAndDay.startsWith('02') && day > 28 && day <= 30 ? [29, 28] : [day];
  return days.map((one) => `${year}-${monthAndDay.slice(0, 2)}-${String(one).padStart(2, '0')}`).find(isDate);
}

const parseYear = (date: string): number => Number(`${date < '80' ? 20 : 19}${date.slice(0, 2)}`);

/** The booking date has no year, and takes the one that puts it nearest to the value date. */
function parseBookingDate(valueDate: string, booking: string | undefined): string | undefined {
  const year = parseYear(valueDate);
  const value = parseDate(year, valueDate.slice(2));
  if (!value || !booking?.trim() || valueDate.endsWith(booking)) return value;
  const measureDistance = (date: string): number => Math.abs(dayNumber(date) - dayNumber(value));
  const dates = [year, year - 1, year + 1].flatMap((one) => parseDate(one, booking) ?? []);
  return dates.sort((a, b) => measureDistance(a) - measureDistance(b))[0];
}

const joinParts = (parts: string[], fullLength: number): string =>
  parts.map((part) => (part.length === fullLength ? part : part + SOFT_BREAK)).join('');

/** Reads `:86:`, which is free text or has numbered subfields such as `?20`. */
function parseInformation(lines: string[]): Pick<Entry, 'text' | 'details' | 'party'> {
  const joined = lines.join('');
  if (!/^\s*\d{0,4}\?\d\d/.test(joined)) return { text: joinParts(lines, FULL_LINE), details: '' };
  const purpose: string[] = [];
  let details = '';
  let party = '';
  for (const [, code, value] of joined.matchAll(/\?(\d\d)(.*?)(?=\?\d\d|$)/g)) {
    if (/^(2\d|6[0-3])$/.test(code!)) purpose.push(value!);
    else if (code === '00' || code === '32') details += ` ${value}`;
    else if (code === '33') details += value;
    if (code === '32' || code === '33') party += value;
  }
  return { text: joinParts(purpose, FULL_SUBFIELD).replace(SEPA_KEYWORD, ' $&'), details, party };
}

class Mt940Reader {
  readonly statements: Statement[] = [];
  private readonly label: string;
  private account = '';
  /** A statement has begun, and has not reached its closing balance. */
  private isOpen = false;
  private opening: Balance | undefined;
  private entries: Entry[] = [];
  /** For each account whose last page ended with `:62M:`, its pages so far. */
  private readonly continued = new Map<string, Pages>();

  constructor(label: string) {
    this.label = label;
  }

  read(field: Field): void {
    const { tag, lines } = field;
    if (tag === '20') {
      this.requireClosed();
      this.isOpen = true;
    } else if (tag.startsWith('25')) this.account = lines[0]!.trim();
    else if (tag.startsWith('60')) this.openPage(this.parseBalance(field));
    else if (tag.startsWith('62')) this.closePage(this.parseBalance(field));
    else if (tag === '64' || tag === '65') this.parseBalance(field);
    else if (tag === '61') this.entries.push(this.parseEntry(field));
    else if (tag === '86' && this.entries.length > 0) {
      const entry = this.entries.at(-1)!;
      const { text, details, party } = parseInformation(lines);
      entry.party ||= party;
      entry.text = `${text} ${entry.text}`;
      entry.details = `${details} ${entry.details}`;
    }
  }

  finish(): Statement[] {
    this.requireClosed();
    const [account] = this.continued.keys();
    if (account !== undefined) throw this.fail(`the last page of the account ${account} (:62F:) is missing`);
    return this.statements;
  }

  private requireClosed(): void {
    if (this.isOpen || this.opening || this.entries.length > 0)
      throw this.fail(`a closing balance (:62F:) of the account ${this.account} is missing`);
  }

  private openPage(opening: Balance): void {
    if (this.opening) this.requireClosed();
    const earlier = this.continued.get(`${this.account} ${opening.currency}`)?.closing;
    if (earlier === undefined ? opening.isInterim : earlier !== opening.amount)
      throw this.fail(`a page of the account ${this.account} is missing before ${opening.date}`);
    this.opening = opening;
  }

  private closePage({ amount: closing, currency, date, isInterim }: Balance): void {
    const { label: source, account, opening } = this;
    if (opening?.currency !== currency)
      throw this.fail(`the account ${account} has no opening balance (:60F:) in ${currency}`);
    const id = `${account} ${currency}`;
    const pages = this.continued.get(id) ?? { opening: opening.amount, closing, records: [] };
    pages.closing = closing;
    for (const { line, amount, date, text, details, party } of this.entries)
      pages.records.push(
        createBankLine({ amount, currency, date, text, details, party, origin: { source, line } }),
      );
    if (isInterim) this.continued.set(id, pages);
    else {
      this.continued.delete(id);
      this.statements.push(
        createStatement({ format: FORMAT, source, account, currency, dates: [date], ...pages }),
      );
    }
    this.isOpen = false;
    this.opening = undefined;
    this.entries = [];
  }

  private parseBalance(field: Field): Balance {
    const [, mark, day = '', currency, figure] =
      BALANCE.exec(field.lines[0]!.replace(/[\s\p{Cc}]+$/u, '')) ?? [];
    const date = mark && parseDate(parseYear(day), day.slice(2));
    if (!date) throw this.malformed(field, 'a balance');
    const amount = mark === 'D' ? -parseNumber(figure!) : parseNumber(figure!);
    return { amount, currency: currency!, date, isInterim: field.tag.endsWith('M') };
  }

  private parseEntry(field: Field): Entry {
    const [first, ...more] = field.lines;
    const [, valueDate, bookingDate, mark = '', figure, type, references = ''] = ENTRY.exec(first!) ?? [];
    const date = valueDate && parseBookingDate(valueDate, bookingDate);
    if (!date) throw this.malformed(field, 'a statement line');
    const [customers = '', banks = ''] = references.split('//');
    return {
      // RC reverses a credit, and RD a debit.
      amount: mark === 'C' || mark === 'RD' ? parseNumber(figure!) : -parseNumber(figure!),
      date,
      line: field.line,
      text: [customers.trim() === 'NONREF' ? '' : customers, ...more].join(' '),
      details: mark.startsWith('R') || type === 'RTI' ? `${banks} Reversal` : banks,
    };
  }

  private malformed({ tag, line, lines }: Field, what: string): Error {
    const cause = `${quote(`:${tag}:${lines[0]}`)} is not ${what} of ${FORMAT}. The file may be cut short.`;
    return badRow({ label: this.label, unit: 'line' }, line, 'malformed_row', cause);
  }

  private fail(cause: string): Error {
    return controlFailed(this.label, FORMAT, cause);
  }
}

export async function readMt940(texts: AsyncIterable<string>, label: string): Promise<Statement[]> {
  const reader = new Mt940Reader(label);
  let line = 0;
  // Text outside a field, such as a preamble or an envelope, is skipped.
  let field: Field | undefined;
  let lastText = '';
  for await (const lines of splitText(texts, LINE_END, label, () => line)) {
    for (const text of lines) {
      line++;
      lastText = text;
      const start = TAG.exec(text);
      if (start || END_OF_MESSAGE.test(text)) {
        if (field) reader.read(field);
        field = start ? { tag: start[1]!, line, lines: [text.slice(start[0].length)] } : undefined;
      } else if (text !== '') field?.lines.push(text);
    }
  }
  if (field) reader.read(field);
  if (/^:\w{0,3}$/.test(lastText)) throw controlFailed(label, FORMAT, 'it ends within a tag');
  return reader.finish();
}
