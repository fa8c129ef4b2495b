import { Parser } from 'saxen';
import { isDate } from '../../../../shared/calendar.ts';
import { type BankLine, SOFT_BREAK } from '../../model/bank.ts';
import { type Amount, abs, formatDecimal, parseDecimal, sumAmounts } from '../../model/money.ts';
import { badFile, badRow, controlFailed, quote, rowTooLong } from '../faults.ts';
import { MAX_ROW_BYTES } from '../limits.ts';
import { countLines } from './split-text.ts';
import {
  createBankLine,
  createStatement,
  type MessagePage,
  type PageNumber,
  type Statement,
} from './statement.ts';

// Reads ISO 20022 camt.053. The versions differ in depth here and there, so an element is known by its nearest parents.

const FORMAT = 'camt.053';
const MAX_DEPTH = 100;

/** A balance or an entry, as far as it has been read. `code` is the balance's type or the entry's status. */
type Item = {
  line: number;
  amount?: string;
  currency?: string | undefined;
  direction?: string;
  code?: string;
  isInterim?: boolean;
  date?: string;
  valueDate?: string;
  text: string;
  details: string;
  debtor?: string;
  creditor?: string;
};

type Draft = {
  account: string;
  dates: string[];
  balances: Item[];
  lines: BankLine[];
  /** The amounts of the entries that are not booked yet. */
  unbooked: Amount[];
  /** The figures of `TxsSummry`, by their parent's name and their own. */
  summary: Map<string, string>;
  page?: PageNumber;
};

class CamtReader {
  readonly statements: Statement[] = [];
  /** The line on which the text that is being parsed starts. */
  line = 1;
  /** How much has been parsed since the last tag. */
  sinceTag = 0;
  text = '';
  private readonly label: string;
  /** The open elements. The first two are BkToCstmrStmt and Stmt. */
  private readonly path: string[] = [];
  /** The values of the group header, and its page if it has a number. */
  private header = new Map<string, string>();
  private page: MessagePage | undefined;
  private draft: Draft | undefined;
  private lastDate: string | undefined;
  private item: Item = { line: 0, text: '', details: '' };

  constructor(label: string) {
    this.label = label;
  }

  get isComplete(): boolean {
    return this.path.length === 0;
  }

  open(tag: string, getAttributes: () => Record<string, string>): void {
    const name = tag.slice(tag.indexOf(':') + 1);
    const { path } = this;
    this.text = '';
    this.sinceTag = 0;
    // Some banks wrap the document in an envelope.
    if (path.length === 0 && name !== 'BkToCstmrStmt') return;
    const depth = path.push(name);
    if (depth > MAX_DEPTH) throw this.fault(`its elements are nested deeper than the limit of ${MAX_DEPTH}.`);
    if (depth === 1) {
      this.header = new Map();
      this.page = undefined;
    } else if (depth === 2 && name === 'Stmt')
      this.draft = { account: '', dates: [], balances: [], lines: [], unbooked: [], summary: new Map() };
    else if (depth === 3) this.item = { line: this.line, text: '', details: '' };
    else if (depth === 4 && name === 'Amt') this.item.currency = getAttributes().Ccy;
  }

  close(): void {
    const { path, draft } = this;
    const section = path[2];
    if (section === 'MsgPgntn' || section === 'StmtPgntn') this.readPage(this.text.trim());
    else if (!draft) this.header.set(section ?? '', this.text.trim());
    else if (path.length === 2) this.finishStatement(draft);
    else if (path.length === 3 && section === 'Bal') draft.balances.push(this.item);
    else if (path.length === 3 && section === 'Ntry') this.finishEntry(draft);
    else if (this.text !== '') this.readValue(draft, this.text.trim());
    path.pop();
    this.text = '';
  }

  private readPage(value: string): void {
    const name = this.path.at(-1);
    const { draft, header } = this;
    const first = { number: 1, isLast: true };
    if (draft) draft.page ??= first;
    else this.page ??= { ...first, id: header.get('MsgId'), minute: header.get('CreDtTm')?.slice(0, 16) };
    const page = (draft ? draft.page : this.page)!;
    if (name === 'PgNb') page.number = Number(value);
    if (name === 'LastPgInd') page.isLast = /^(true|1|yes)$/i.test(value);
  }

  private readValue(draft: Draft, value: string): void {
    if (value === '') return;
    const { path } = this;
    const section = path[2];
    if (section === 'Ntry' || section === 'Bal') this.readItemValue(value);
    else if (section === 'FrToDt') draft.dates.push(this.parseDate(value, this.line));
    else if (section === 'TxsSummry') draft.summary.set(path.slice(3).join(' '), value);
    else if (section === 'Acct' && path[3] === 'Id' && /^(IBAN|Id)$/.test(path.at(-1)!))
      draft.account = value;
  }

  private readItemValue(value: string): void {
    const { path, item } = this;
    const child = path[3];
    const name = path.at(-1);
    if (child === 'Amt') item.amount = value;
    // This alone gives the sign. An entry that RvslInd marks as a reversal already has the direction in which it moved.
    else if (child === 'CdtDbtInd') item.direction = value;
    else if (child === 'Sts' || (child === 'Tp' && path[4] === 'CdOrPrtry')) item.code = value;
    else if (child === 'Tp' && path[4] === 'SubTp') item.isInterim = value === 'INTM';
    else if (child === 'RvslInd') item.details += /^(true|1)$/.test(value) ? ' Reversal' : '';
    else if (child === 'BookgDt' || child === 'Dt') item.date = value;
    else if (child === 'ValDt') item.valueDate = value;
    else if (name === 'Ustrd') item.text += value + SOFT_BREAK;
    else if (name === 'EndToEndId') item.text += value === 'NOTPROVIDED' ? '' : ` ${value} `;
    else if (name === 'AddtlNtryInf' || name === 'AddtlTxInf' || name === 'AddtlRmtInf')
      item.text += ` ${value} `;
    else if ((name === 'Ref' || name === 'Nb') && path.includes('RmtInf')) item.text += ` ${value} `;
    else if (name === 'AcctSvcrRef' || name === 'NtryRef' || path.at(-2) === 'Refs')
      item.details += ` ${value}`;
    else if (name === 'Nm' && path.includes('RltdPties')) this.readName(value);
    else if (path.at(-2) === 'Rsn' && path.at(-3) === 'RtrInf') item.details += ` Return ${value}`;
  }

  private readName(name: string): void {
    const { path, item } = this;
    item.details += ` ${name}`;
    if (path.includes('Dbtr')) item.debtor ??= name;
    else if (path.includes('Cdtr')) item.creditor ??= name;
  }

  private finishEntry({ lines, unbooked }: Draft): void {
    const { item } = this;
    const amount = this.parseAmount(item);
    if (item.code !== undefined && item.code !== 'BOOK') {
      unbooked.push(amount);
      return;
    }
    const { text, details, line } = item;
    // The entries share one text for their currency, and one for their date.
    const previous = lines.at(-1)?.currency;
    const currency = item.currency === previous ? previous : item.currency;
    const date = this.parseDate(item.date ?? item.valueDate ?? this.draft!.balances.at(-1)?.date, line);
    const origin = { source: this.label, line };
    const party = amount < 0n ? item.creditor : item.debtor;
    lines.push(createBankLine({ amount, currency: currency!, date, text, details, party, origin }));
  }

  private finishStatement(draft: Draft): void {
    const { account, balances, lines, page } = draft;
    const find = (code: string): Item[] => balances.filter((balance) => balance.code === code);
    // A page within a statement starts and ends with an interim balance.
    const opening = find('OPBD')[0] ?? find('PRCD')[0] ?? find('ITBD')[0];
    const closing = find('CLBD').at(-1) ?? find('ITBD').at(-1);
    if (!closing)
      throw controlFailed(this.label, FORMAT, `the account ${account} has no closing balance (CLBD)`);
    const currency = closing.currency!;
    const hasOpening = opening !== undefined && opening !== closing;
    const isInterim = (balance: Item): boolean => balance.code === 'ITBD' || balance.isInterim === true;
    this.statements.push(
      createStatement({
        format: FORMAT,
        source: this.label,
        account,
        currency,
        records: lines,
        dates: [...draft.dates, this.parseDate(closing.date, closing.line)],
        opening: hasOpening ? this.parseAmount(opening) : undefined,
        closing: this.parseAmount(closing),
        paging: {
          ofStatement: page,
          ofMessage: this.page,
          startsMidway: !hasOpening || isInterim(opening),
          endsMidway: isInterim(closing),
        },
      }),
    );
    const foreign = lines.find((line) => line.currency !== currency);
    if (foreign)
      throw this.fault(
        `this entry is in ${foreign.currency}, and its account in ${currency}.`,
        foreign.origin.line,
      );
    this.checkSummary(draft);
    this.draft = undefined;
  }

  /** The balances miss two lost entries that cancel each other. The counts do not. */
  private checkSummary({ summary, lines, unbooked, page = this.page }: Draft): void {
    // On one page of several, the summary may be that of the whole statement.
    if (page && !(page.number === 1 && page.isLast)) return;
    const booked = lines.map(({ amount }) => amount);
    const groups: Record<string, (amount: Amount) => boolean> = {
      TtlNtries: () => true,
      TtlCdtNtries: (amount) => amount > 0n,
      TtlDbtNtries: (amount) => amount < 0n,
    };
    for (const [group, isInGroup] of Object.entries(groups)) {
      const isCount = group === 'TtlNtries';
      const name = `${group} ${isCount ? 'NbOfNtries' : 'Sum'}`;
      const stated = summary.get(name);
      if (stated === undefined) continue;
      // Banks differ in whether they count the entries that are not booked.
      const found = [booked, [...booked, ...unbooked]].map((amounts) =>
        isCount ? parseDecimal(String(amounts.length)) : sumAmounts(amounts.filter(isInGroup).map(abs)),
      );
      if (found.includes(this.parseNumber(stated.replace(/^-/, ''), this.line))) continue;
      const cause = `its summary "${name}" is ${stated}, but the entries give ${formatDecimal(found[0]!)}`;
      throw controlFailed(this.label, FORMAT, cause);
    }
  }

  private parseNumber(text: string, line: number): Amount {
    if (!/^\+?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})$/.test(text))
      throw this.fault(`${quote(text)} is not an amount.`, line, 'bad_amount');
    return parseDecimal(text);
  }

  private parseAmount({ amount = '', currency = '', direction = '', line }: Item): Amount {
    const size = this.parseNumber(amount, line);
    if (!/^[A-Z]{3}$/.test(currency))
      throw this.fault(`${quote(currency)} is not a currency.`, line, 'bad_currency');
    if (direction !== 'CRDT' && direction !== 'DBIT')
      throw this.fault(`CdtDbtInd is ${quote(direction)}, and must be CRDT or DBIT.`, line);
    return direction === 'DBIT' ? -size : size;
  }

  /** The bank's own day counts, so a time is never moved to another zone. */
  private parseDate(text: string | undefined, line: number): string {
    const date = text?.slice(0, 10) ?? '';
    if (date === this.lastDate) return this.lastDate;
    if (!isDate(date)) throw this.fault(`${quote(text ?? '')} is not a date.`, line, 'bad_time');
    this.lastDate = date;
    return date;
  }

  private fault(cause: string, line = this.line, code = 'malformed_row'): Error {
    return badRow({ label: this.label, unit: 'line' }, line, code, cause);
  }
}

/** Cuts the text before each tag of an entry. The parser does not count lines across chunks, so they are counted here. */
function splitAtEntries(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (let at = text.indexOf('Ntry>', 1); at >= 0; at = text.indexOf('Ntry>', at + 1)) {
    if (text[at - 1] === '/') continue;
    pieces.push(text.slice(start, at - 1));
    start = at - 1;
  }
  pieces.push(text.slice(start));
  return pieces;
}

/** Moves the end of each text back to the end of a tag. V8 runs the parser slowly once it has met half a tag. */
async function* endAtTags(texts: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = '';
  for await (const text of texts) {
    const end = text.lastIndexOf('>') + 1 || text.length;
    yield rest + text.slice(0, end);
    rest = text.slice(end);
  }
  yield rest;
}

export async function readCamt(texts: AsyncIterable<string>, label: string): Promise<Statement[]> {
  const reader = new CamtReader(label);
  const parser = new Parser()
    .on('openTag', (name, getAttributes) => reader.open(name, getAttributes))
    .on('closeTag', () => reader.close())
    .on('text', (text, decodeEntities) => {
      reader.text += text.includes('&') ? decodeEntities(text) : text;
    })
    .on('cdata', (text) => {
      reader.text += text;
    })
    .on('attention', () => {
      throw badFile(
        label,
        'unsupported_file',
        'it declares a DOCTYPE or entities, which no bank statement does.',
      );
    })
    .on('error', ({ message }) => {
      throw controlFailed(label, FORMAT, `its XML is broken at or after line ${reader.line} (${message})`);
    });

  for await (const text of endAtTags(texts)) {
    for (const piece of splitAtEntries(text)) {
      reader.sinceTag += piece.length;
      parser.write(piece);
      if (reader.sinceTag > MAX_ROW_BYTES) throw rowTooLong({ label, unit: 'line' }, reader.line);
      reader.line += countLines(piece);
    }
  }
  parser.end();
  if (!reader.isComplete || reader.statements.length === 0)
    throw controlFailed(label, FORMAT, 'it holds no whole statement (Stmt)');
  return reader.statements;
}
