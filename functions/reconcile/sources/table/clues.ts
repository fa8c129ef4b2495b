import { crc32 } from 'node:zlib';
import { findMeaningOfWord } from '../../model/column-words.ts';
import type { Amount } from '../../model/money.ts';
import { findFieldOfColumn, normalizeName } from '../../model/settings.ts';
import { findWrittenDay, parseTime } from '../../model/time.ts';
import { Amounts } from '../batch/amounts.ts';
import { bytesAt, type Cells, spanOf, valueAt } from '../batch/cells.ts';
import type { RecordBatch } from '../batch/record-batch.ts';
import type { Clue, ReadRequest } from '../source.ts';
import { meansNoDay } from '../stray-days.ts';
import {
  CAPTURED_AMOUNT_NAME,
  listWords,
  REFUND_TIME_NAME,
  REFUNDED_AMOUNT_NAME,
  saysRefund,
  type Words,
} from './clue-columns.ts';
import { translateMinutes } from './day-column.ts';
import { translateColumn } from './dictionary.ts';
import type { FieldColumns } from './field-columns.ts';
import { findDecimalMark, parseAmount } from './parse-amount.ts';
import type { RecordSelector } from './record-selector.ts';
import type { Column } from './rows.ts';

// A column that nothing compares may say that a row is no payment. A run never interprets a row by such a column. It
// only notes what it says, so that its verdict is not green. A table without such a column costs nothing here.

type Search = (batch: RecordBatch) => void;

const YES_INITIALS = new Set(Buffer.from('tTyY'));

/** A flag such as `refunded` may stand in for the amount. */
function isZeroOrNo({ bytes, spans, firsts, column }: Cells, row: number): boolean {
  const span = spanOf(firsts, column, row);
  const start = spans[span]!;
  const end = spans[span + 1]!;
  for (let at = start; at < end; at++) if (bytes[at]! > 0x30 && bytes[at]! <= 0x39) return false;
  // Of the texts without such a digit, only "true", "yes" and their initials are this short and start so.
  return start === end || end - start > 4 || !YES_INITIALS.has(bytes[start]!);
}

function areSameCells(a: Cells, b: Cells, row: number): boolean {
  const [aSpan, bSpan] = [spanOf(a.firsts, a.column, row), spanOf(b.firsts, b.column, row)];
  const length = a.spans[aSpan + 1]! - a.spans[aSpan]!;
  if (length !== b.spans[bSpan + 1]! - b.spans[bSpan]!) return false;
  for (let at = 0; at < length; at++)
    if (a.bytes[a.spans[aSpan]! + at] !== b.bytes[b.spans[bSpan]! + at]) return false;
  return true;
}

/** Gives a number with the sign of the money that a record moved. */
const readMoved = ({ amount, absent }: RecordBatch, row: number): number =>
  absent[row] ? 0 : amount.micros[row]! || Number(amount.get(row));

const parseCell = (text: string): Amount | undefined => parseAmount(text, findDecimalMark(text) ?? '.');

/** Looks through the unchecked columns of every record of a plain table. */
export class ClueFinder {
  private readonly columns: FieldColumns;
  private readonly selector: RecordSelector;
  private readonly request: ReadRequest;
  private readonly searches: Search[] = [];
  private readonly clues = new Map<string, Clue>();

  constructor(columns: FieldColumns, selector: RecordSelector, request: ReadRequest) {
    this.columns = columns;
    this.selector = selector;
    this.request = request;
    for (const [at, column] of columns.header.entries()) {
      const search = request.unchecked?.includes(column) && this.createSearch(column, at);
      if (search) this.searches.push(search);
    }
  }

  search(batch: RecordBatch): void {
    if (this.searches.length === 0) return;
    for (const search of this.searches) search(batch);
    if (this.clues.has('negative')) return;
    const { micros } = batch.amount;
    for (let row = 0; row < batch.count; row++)
      if (micros[row]! < 0 && !this.selector.isRefunded(row))
        this.clues.set('negative', { kind: 'negative', column: '', text: '' });
  }

  list(): Clue[] {
    const { amountReader, settings } = this.columns;
    const heedsMarks = this.request.side === 'theirs' && !this.hasDirection && settings.negate === undefined;
    const marks = [...amountReader.signs].filter(
      ([, sign]) => heedsMarks && /^(d[rb]|debit)\.?$/i.test(sign),
    );
    return [
      ...this.clues.values(),
      ...marks.map(([column, text]): Clue => ({ kind: 'debitMark', column, text })),
    ];
  }

  /** Tells whether the profile gives the amounts their signs. */
  private get hasDirection(): boolean {
    const { columns } = this.columns.settings;
    return Boolean(columns?.direction || columns?.debit);
  }

  private createSearch(column: string, at: number): Search | undefined {
    const { rows, settings, header } = this.columns;
    const { side, comparesClues } = this.request;
    const field = findFieldOfColumn(settings, column);
    const words = listWords(column, field, header).filter(([kind]) =>
      kind === 'refundedStatus' ? field !== 'direction' : kind === 'failed' || !this.hasDirection,
    );
    // Our own words are no sign. They can only confirm theirs.
    if (words.length > 0)
      return side === 'theirs' || comparesClues
        ? this.searchWords(column, field, rows.cells([at]), words)
        : undefined;
    if (field !== column || column === normalizeName(settings.refundTime ?? '')) return undefined;
    if (REFUNDED_AMOUNT_NAME.test(column)) return this.searchRefundedAmounts(column, rows.cells([at]));
    if (REFUND_TIME_NAME.test(column)) return this.searchRefundTimes(column, rows.cells([at]));
    return CAPTURED_AMOUNT_NAME.test(column)
      ? this.searchCapturedAmounts(column, rows.cells([at]))
      : undefined;
  }

  /** Tells whether a record was read as money that came in and stayed. */
  private isPayment(batch: RecordBatch, row: number): boolean {
    return readMoved(batch, row) > 0 && !this.selector.isRefunded(row);
  }

  /** Tells whether more rows with this clue would add nothing. */
  private isSettled(id: string): boolean {
    return !this.request.comparesClues && this.clues.has(id);
  }

  /** `figure` is what the other side must say of this record too, besides its key and amount. */
  private note(id: string, clue: Clue, batch: RecordBatch, row: number, figure = ''): void {
    if (!this.clues.has(id)) this.clues.set(id, { ...clue });
    // What one side debits, the other may credit, so two debits confirm nothing.
    if (!this.request.comparesClues || clue.kind === 'debit') return;
    let digest = batch.amount.micros[row]! >>> 0;
    if (figure) digest = crc32(figure, digest);
    for (const part of batch.key)
      digest = crc32(part instanceof Amounts ? String(part.get(row)) : bytesAt(part, row), digest);
    const noted = this.clues.get(id)!;
    noted.digest = ((noted.digest ?? 0) + digest) >>> 0;
  }

  private searchWords(column: string, field: string, cells: Column<Cells>, words: Words): Search | undefined {
    const { columns } = this;
    const { rows, settings } = columns;
    const findKind = (text: string): Clue['kind'] | undefined =>
      words.find(([, pattern]) => pattern.test(text))?.[0];
    // A `where` that keeps nothing but such rows shows that they are what is to be compared.
    const [, kept] =
      Object.entries(settings.where ?? {}).find(([name]) => [column, field].includes(normalizeName(name))) ??
      [];
    if (kept?.every(findKind)) return undefined;

    const suspects = new Map<string, Clue>();
    const coded = translateColumn(rows, cells, (text) => {
      const meaning = columns.translate(field, text);
      const kind = findMeaningOfWord(meaning) === 'paid' ? undefined : (findKind(meaning) ?? findKind(text));
      if (!kind) return '';
      const id = `${column}\n${text}`;
      suspects.set(id, { kind, column, text });
      return id;
    });
    return (batch) => {
      const ids = coded();
      if (ids.values.every((id) => id === '' || this.isSettled(id))) return;
      const ordinary = ids.values.indexOf('');
      for (let row = 0; row < batch.count; row++) {
        if (ids.codes[row] === ordinary) continue;
        const id = valueAt(ids, row);
        const clue = suspects.get(id)!;
        // A refund that failed has moved no money either.
        const counts = clue.kind === 'failed' ? readMoved(batch, row) !== 0 : this.isPayment(batch, row);
        if (counts) this.note(id, clue, batch, row);
      }
    };
  }

  /** Makes the test for a payment whose refund nothing checks. A status that is compared does check it. */
  private createUncheckedRefundTest(): (batch: RecordBatch, row: number) => boolean {
    const { columns } = this;
    const refunded =
      this.request.names.compare.includes('status') && columns.has('status')
        ? translateColumn(columns.rows, columns.raw('status'), (text) =>
            saysRefund(columns.translate('status', text)) ? 'refunded' : '',
          )
        : undefined;
    return (batch, row) => this.isPayment(batch, row) && !(refunded && valueAt(refunded(), row));
  }

  private searchRefundedAmounts(column: string, cells: Column<Cells>): Search {
    const isUnchecked = this.createUncheckedRefundTest();
    const clue: Clue = { kind: 'refundedAmount', column, text: '' };
    return (batch) => {
      if (this.isSettled(column)) return;
      const refunded = cells();
      for (let row = 0; row < batch.count; row++) {
        if (isZeroOrNo(refunded, row) || !isUnchecked(batch, row)) continue;
        this.note(column, clue, batch, row, String(parseCell(this.columns.rows.text(refunded, row))));
      }
    };
  }

  private searchRefundTimes(column: string, cells: Column<Cells>): Search {
    const { rows, settings } = this.columns;
    const { date } = this.request;
    const isUnchecked = this.createUncheckedRefundTest();
    const clue: Clue = { kind: 'refundTime', column, text: '' };
    // A refund of a later day is not this day's money.
    const refunds = translateMinutes(rows, cells, (text) => {
      const time = parseTime(text, settings.dateOrder);
      const day = time && findWrittenDay(time);
      const isRefund = day ? !meansNoDay(day) && day <= (date ?? '9998') : /[1-9]/.test(text);
      return isRefund ? 'refunded' : '';
    });
    return (batch) => {
      if (this.isSettled(column)) return;
      const { codes, values } = refunds();
      const refunded = values.indexOf('refunded');
      for (let row = 0; refunded >= 0 && row < batch.count; row++)
        if (codes[row] === refunded && isUnchecked(batch, row)) this.note(column, clue, batch, row);
    };
  }

  private searchCapturedAmounts(column: string, cells: Column<Cells>): Search | undefined {
    const { columns } = this;
    const { side, names, comparesClues } = this.request;
    if ((side !== 'theirs' && !comparesClues) || !columns.has(names.amount)) return undefined;
    const amounts = columns.raw(names.amount);
    const clue: Clue = { kind: 'capturedAmount', column, text: '' };
    return (batch) => {
      if (this.isSettled(column)) return;
      const [captured, asked] = [cells(), amounts()];
      for (let row = 0; row < batch.count; row++) {
        if (areSameCells(captured, asked, row) || !this.isPayment(batch, row)) continue;
        const [part, whole] = [captured, asked].map((one) => parseCell(columns.rows.text(one, row)));
        if (part !== undefined && whole !== undefined && part < whole)
          this.note(column, clue, batch, row, String(part));
      }
    };
  }
}
