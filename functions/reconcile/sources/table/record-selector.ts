import { findMeaningOfWord, looksDelivered, looksLikeStatus } from '../../model/column-words.ts';
import { normalizeName } from '../../model/settings.ts';
import { Amounts } from '../batch/amounts.ts';
import { BATCH_RECORDS, type Cells, type CodedCells, valueAt } from '../batch/cells.ts';
import { FAILED_REFUND } from '../formats/format.ts';
import type { Clue, ReadRequest } from '../source.ts';
import { mayHaveWrongYear, meansNoDay } from '../stray-days.ts';
import { createDayColumn } from './day-column.ts';
import { Dictionary, translateColumn } from './dictionary.ts';
import { type FieldColumns, listSpellings } from './field-columns.ts';
import type { Column, Rows } from './rows.ts';

/** A further record that a payment's row may stand for, such as its refund. */
type Reversal = {
  status: string;
  /** The money that goes back, as a positive amount. */
  amount: Column<Amounts>;
  isInRow(row: number): boolean;
};

/** Makes the test for a row that a status column calls paid. In a table without one, any row may be paid. */
function createPaidTest(columns: FieldColumns): (row: number) => boolean {
  const names = columns.has('status')
    ? ['status']
    : columns.header.filter((name) => looksLikeStatus(name, []));
  const words = names.map((name) =>
    translateColumn(columns.rows, columns.raw(name), (text) => {
      const status = columns.translate(name, text);
      return findMeaningOfWord(status) === 'paid' || looksDelivered(status) ? 'paid' : '';
    }),
  );
  return (row) => words.length === 0 || words.some((word) => valueAt(word(), row) === 'paid');
}

/** Decides which records each row gives: none if it is of another day, and more than one if it was paid back. */
export class RecordSelector {
  /** 1 for each selected record that moved no money. */
  readonly absent = new Uint8Array(BATCH_RECORDS);
  readonly counts = { absent: 0, otherDays: 0 };
  /** Every day that the time columns have held. */
  readonly days = new Set<string>();
  /** The days of rows that moved money, and that may have a mistyped year. */
  readonly farDays = new Map<string, Clue>();
  private readonly columns: FieldColumns;
  private readonly rows: Rows;
  private readonly rowAmount: Column<Amounts>;
  private readonly date: string | undefined;
  private readonly paymentDay: Column<CodedCells> | undefined;
  private readonly refundDay: Column<CodedCells> | undefined;
  /** What each row's status means here: `absent`, `refunded` or nothing. */
  private readonly meaning: Column<CodedCells> | undefined;
  /** Few tables need it, so it is made on first use. */
  private isCalledPaid: ((row: number) => boolean) | undefined;
  private readonly reversals: Reversal[];
  /** For each selected record: 0 for the row's own, or else 1 more than its index in `reversals`. */
  private readonly reversalNumbers = new Int32Array(BATCH_RECORDS);

  constructor(columns: FieldColumns, rowAmount: Column<Amounts>, { date, timeZone }: ReadRequest) {
    const { rows, settings, format } = columns;
    const { expectAbsent = [], refundedWhen = [] } = settings;
    this.columns = columns;
    this.rows = rows;
    this.rowAmount = rowAmount;
    this.date = date;

    const readDays = (name: string | undefined): Column<CodedCells> | undefined =>
      name && date
        ? createDayColumn(rows, columns.raw(normalizeName(name)), name, settings, timeZone)
        : undefined;
    this.paymentDay = readDays(settings.time);
    this.refundDay = readDays(settings.refundTime);

    if (expectAbsent.length + refundedWhen.length > 0) {
      this.meaning = translateColumn(rows, columns.raw('status'), (text) => {
        const names = [...listSpellings(text), columns.translate('status', text)];
        if (names.some((name) => expectAbsent.includes(name))) return 'absent';
        return names.some((name) => refundedWhen.includes(name)) ? 'refunded' : '';
      });
      // A table often has no amount for an order that was never paid.
      columns.amountReader.mayBeBlank = (row) => valueAt(this.meaning!(), row) === 'absent';
    }

    this.reversals = Object.entries(format?.reversals ?? {}).map(([status, terms]) => {
      const amount = columns.sum(terms);
      return { status, amount, isInRow: (row) => amount().micros[row] !== 0 };
    });
    if (refundedWhen.length > 0 && this.reversals.length === 0)
      this.reversals.push({ status: 'refunded', amount: rowAmount, isInRow: (row) => this.isRefunded(row) });
  }

  get splitsRows(): boolean {
    return this.reversals.length > 0;
  }

  /** Replaces the selected rows with one entry for each of their records. */
  selectRecords(): void {
    if (this.paymentDay || this.splitsRows) this.selectRecordsOfDay();
    this.absent.fill(0, 0, this.rows.count);
    if (this.meaning) this.markAbsent(this.meaning(), 'absent');
    const { format, kinds } = this.columns;
    for (const kind of format ? [FAILED_REFUND, ...(format.absentKinds ?? [])] : [])
      this.markAbsent(kinds(), kind);
  }

  /** Makes the column of each record's signed amount. */
  amount(): Column<Amounts> {
    const { rows, reversalNumbers } = this;
    if (!this.splitsRows) return this.rowAmount;
    const terms = [this.rowAmount, ...this.reversals.map(({ amount }) => amount)];
    return rows.column(new Amounts(), (signed) => {
      signed.clear(rows.count);
      for (const [number, term] of terms.entries()) {
        const divisors = terms.map(() => Number.POSITIVE_INFINITY).with(number, number === 0 ? 1 : -1);
        signed.add(term(), rows.count, reversalNumbers, divisors);
      }
    });
  }

  /** Makes the column of each record's status, for a table whose rows may be split. */
  status(): Column<Cells> {
    const { rows, columns } = this;
    const dictionary = new Dictionary();
    const raw = columns.raw('status');
    return rows.column(dictionary.cells, () => {
      dictionary.fill(rows, raw(), (text) => columns.translate('status', text));
      for (let record = 0; record < rows.count; record++) {
        const number = this.reversalNumbers[record]!;
        if (number > 0) dictionary.set(record, this.reversals[number - 1]!.status);
        else if (this.isRefunded(record)) dictionary.set(record, 'paid');
      }
    });
  }

  /** Tells whether a row stands for a payment and its full refund. */
  isRefunded(row: number): boolean {
    return this.meaning !== undefined && valueAt(this.meaning(), row) === 'refunded';
  }

  /** A table may write 1970-01-01 or 9999-12-31 as the time of a payment that has not happened. */
  private mayBePaid(row: number, day: string): boolean {
    const { meaning, columns } = this;
    if (meaning && valueAt(meaning(), row) === 'absent') return false;
    if (!meansNoDay(day) || columns.settings.expectAbsent?.length) return true;
    // The profile does not say which statuses are unpaid, so only a word for paid shows that a time is missing.
    this.isCalledPaid ??= createPaidTest(columns);
    return this.isCalledPaid(row);
  }

  private noteFarDays(days: CodedCells, column: string, counts: (row: number) => boolean): void {
    const isNew = days.values.map((day) => mayHaveWrongYear(day, this.date!) && !this.farDays.has(day));
    if (!isNew.includes(true)) return;
    for (let row = 0; row < this.rows.count; row++) {
      if (!isNew[days.codes[row]!] || !counts(row)) continue;
      const text = valueAt(days, row);
      this.farDays.set(text, { kind: 'farDay', column, text });
    }
  }

  private selectRecordsOfDay(): void {
    const { rows, reversals, reversalNumbers, date } = this;
    const paymentDay = this.paymentDay?.();
    const refundDay = this.refundDay?.();
    for (const day of [...(paymentDay?.values ?? []), ...(refundDay?.values ?? [])])
      if (day) this.days.add(day);
    const { time, refundTime } = this.columns.settings;
    // An export of a day has the old payments that were refunded on it.
    const isRefundedToday = (row: number): boolean =>
      refundDay !== undefined && valueAt(refundDay, row) === date;
    if (paymentDay)
      this.noteFarDays(
        paymentDay,
        time!,
        (row) => this.mayBePaid(row, valueAt(paymentDay, row)) && !isRefundedToday(row),
      );
    if (refundDay)
      this.noteFarDays(refundDay, refundTime!, (row) => reversals.some((one) => one.isInRow(row)));

    const selected = new Int32Array(rows.count * (1 + reversals.length));
    let count = 0;
    for (let row = 0; row < rows.count; row++) {
      // A record with no time belongs to every day, and a refund with no time of its own to the day of its payment.
      const paidOn = (paymentDay && valueAt(paymentDay, row)) || date;
      let hasOtherDay = false;
      for (let number = 0; number <= reversals.length; number++) {
        if (number > 0 && !reversals[number - 1]!.isInRow(row)) continue;
        const day = (number > 0 && refundDay && valueAt(refundDay, row)) || paidOn;
        if (day === date) {
          reversalNumbers[count] = number;
          selected[count++] = rows.selected[row]!;
        } else hasOtherDay = true;
      }
      if (hasOtherDay) this.counts.otherDays++;
    }
    rows.selected.set(selected.subarray(0, count));
    rows.select(count);
  }

  private markAbsent({ codes, values }: CodedCells, value: string): void {
    const code = values.indexOf(value);
    if (code < 0) return;
    for (let record = 0; record < this.rows.count; record++) {
      if (codes[record] !== code || this.absent[record] === 1) continue;
      this.absent[record] = 1;
      this.counts.absent++;
    }
  }
}
