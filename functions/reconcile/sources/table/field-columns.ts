import { isAscii } from 'node:buffer';
import { countImpliedDecimals, NO_CURRENCY } from '../../model/currency.ts';
import type { SourceSettings } from '../../model/profile.ts';
import { readField } from '../../model/record.ts';
import { type FieldNames, listDebitAndCredit, resolveColumn } from '../../model/settings.ts';
import { Amounts } from '../batch/amounts.ts';
import { BATCH_RECORDS, type Cells, type CodedCells, valueAt } from '../batch/cells.ts';
import { badFile, describeColumns, quote } from '../faults.ts';
import type { ColumnChoice, Format, Term } from '../formats/format.ts';
import { findFormat } from '../formats/index.ts';
import { MAX_CURRENCIES } from '../limits.ts';
import { type AmountColumn, AmountReader } from './amount-column.ts';
import { Dictionary, translateColumn } from './dictionary.ts';
import { applyDirection, type Direction } from './direction.ts';
import type { Layout } from './header.ts';
import { type Column, joinColumns, type Rows } from './rows.ts';

/** A spreadsheet or a data frame may save the code `3` as `3.0`. A profile that names either one means both. */
export const listSpellings = (text: string): string[] => [text, text.replace(/^(-?\d+)[.,]0{1,2}$/, '$1')];

const ONE_CODE = new Int32Array(BATCH_RECORDS);

/** Makes a column of the sum of other columns, each with its sign. */
const addColumns = (rows: Rows, terms: [amounts: Column<Amounts>, sign: number][]): Column<Amounts> =>
  rows.column(new Amounts(), (sums) => {
    sums.clear(rows.count);
    for (const [amounts, sign] of terms) sums.add(amounts(), rows.count, ONE_CODE, [sign]);
  });

/** Makes the column of each field. The profile's `columns` come first, then a provider's format, then the header. */
export class FieldColumns {
  readonly rows: Rows;
  readonly settings: SourceSettings;
  readonly format: Format | undefined;
  /** The kind of each row of a statement. */
  readonly kinds: Column<CodedCells>;
  readonly header: string[];
  private readonly amountField: string;
  private readonly keyField: string | undefined;
  readonly amountReader: AmountReader;
  private amountCells: AmountColumn | undefined;
  private readonly currencyColumns = new Map<string, Column<CodedCells>>();
  private readonly currenciesMet = new Set<string>();

  constructor(rows: Rows, layout: Layout, settings: SourceSettings, names: FieldNames) {
    this.rows = rows;
    this.settings = settings;
    this.format = findFormat(layout.provider);
    this.header = layout.header;
    this.amountField = names.amount;
    this.keyField = names.key[0];
    this.amountReader = new AmountReader(rows, settings.decimalMark, (row) =>
      valueAt(this.currencyFrom()(), row),
    );
    this.kinds = this.createKindColumn();
  }

  has(field: string): boolean {
    return this.hasAny(this.choiceFor(field));
  }

  /** In each row, the first of these columns that is not blank. */
  cells(choice: ColumnChoice): Column<Cells> {
    return this.rows.cells(this.findIndexes(choice));
  }

  /** A field as the file spells it. */
  raw(field: string): Column<Cells> {
    if (field === 'status' && this.isFromFormat(field)) return this.kinds;
    if (this.has(field)) return this.cells(this.choiceFor(field));
    const column = readField(this.settings.columns, field);
    const advice =
      ((field === 'order_no' || field === this.keyField) && !column && this.format?.withoutOrder) ||
      `${describeColumns(this.header)} Name the right one with the profile's "key", "amount" or "columns".`;
    const ifNoAmount =
      field === this.amountField && !column ? ' If neither table has one, set "amount": false.' : '';
    throw this.fault(
      'missing_column',
      `there is no column ${quote(column ?? field)}. ${advice}${ifNoAmount}`,
    );
  }

  /** Gives what the profile's `values` say that a text means, or else the text. */
  translate(field: string, text: string): string {
    const meanings = readField(this.settings.values, field);
    if (!meanings) return text;
    const [asWritten, asWholeNumber] = listSpellings(text);
    return readField(meanings, asWritten!) ?? readField(meanings, asWholeNumber!) ?? text;
  }

  /** A field as UTF-8 text, translated. */
  text(field: string): Column<Cells> {
    const { rows } = this;
    const raw = this.raw(field);
    const isMapped = readField(this.settings.values, field) !== undefined;
    if (!isMapped && (!rows.scanner.dialect.nativeEncoding || raw === this.kinds)) return raw;
    const translated = translateColumn(rows, raw, (text) => this.translate(field, text));
    if (isMapped) return translated;
    // ASCII is the same in every native encoding, so a batch of it needs no decoding.
    const copies = joinColumns(rows, [raw]);
    const isAllAscii = (): boolean => isAscii(copies().bytes.subarray(0, copies().spans[2 * rows.count - 1]));
    return () => (isAllAscii() ? raw() : translated());
  }

  /** The signed amount of each row. */
  amount(): Column<Amounts> {
    const { rows, settings } = this;
    const terms = this.findAmountTerms();
    const written = terms
      ? this.sum(terms)
      : this.toMajorUnits(this.readAmountCells().amounts, settings.minorUnits);
    const signed = settings.columns?.direction
      ? applyDirection(rows, written, this.readDirection())
      : written;
    return settings.negate ? addColumns(rows, [[signed, -1]]) : signed;
  }

  /** Reads amounts of rows that may be no records. A cell that is no amount counts as zero. */
  readLeniently(read: () => void): void {
    const unreadableRows: number[] = [];
    this.amountReader.unreadableRows = unreadableRows;
    read();
    this.amountReader.unreadableRows = undefined;
    // Selecting again makes the columns forget those zeros, so that a record which has such a cell is still refused.
    if (unreadableRows.length > 0) this.rows.select(this.rows.count);
  }

  /** Another field that holds a number. A blank is zero. */
  decimal(field: string): Column<Amounts> {
    if (field === 'fee' && this.isFromFormat(field)) return this.sum(this.format!.fee.terms);
    const { amounts } = this.amountReader.column(this.raw(field), this.choiceFor(field)[0]!, false);
    return field === 'fee' ? this.toMajorUnits(amounts, this.settings.minorUnits) : amounts;
  }

  /** The currency of each row's amount: from its column, from a code beside the amount, or else the default. */
  currency(): Column<CodedCells> {
    if (this.settings.columns?.currency) this.raw('currency');
    const isFee = this.amountField === 'fee' && this.isFromFormat('fee') && this.isFromFormat('currency');
    const choice = (isFee && this.format!.fee.currency) || this.choiceFor('currency');
    return this.currencyFrom(
      choice,
      this.amountField && !this.findAmountTerms() ? this.readAmountCells() : undefined,
    );
  }

  /** The currency in some other columns. With `amount`, a code in its cells counts too. */
  currencyFrom(choice = this.choiceFor('currency'), amount?: AmountColumn): Column<CodedCells> {
    const id = `${choice} ${amount !== undefined}`;
    if (!this.currencyColumns.has(id))
      this.currencyColumns.set(id, this.createCurrencyColumn(choice, amount));
    return this.currencyColumns.get(id)!;
  }

  /** Adds up the terms of a provider's format. Terms whose columns the file lacks are skipped. */
  sum(terms: Term[]): Column<Amounts> {
    const { rows } = this;
    const parts = terms
      .filter(({ from }) => this.hasAny(from))
      .map(({ from, sign = 1, by, required = false }) => {
        const name = from.find((column) => this.header.includes(column))!;
        const { amounts } = this.amountReader.column(this.cells(from), name, required);
        const deciding = by
          ? translateColumn(rows, this.cells(by), (text) => text.toUpperCase())
          : this.kinds;
        return { amounts, sign, deciding };
      });
    const total = rows.column(new Amounts(), (sums) => {
      sums.clear(rows.count);
      for (const { amounts, sign, deciding } of parts) {
        if (typeof sign === 'number') sums.add(amounts(), rows.count, ONE_CODE, [sign]);
        else {
          const divisors = deciding().values.map((value) => 1 / (readField(sign, value) ?? 0));
          sums.add(amounts(), rows.count, deciding().codes, divisors);
        }
      }
    });
    const isOneColumn = parts.length === 1 && parts[0]!.sign === 1;
    return this.toMajorUnits(isOneColumn ? parts[0]!.amounts : total, this.format?.minorUnits);
  }

  /** Each row's order number where the merchant gave one, without the provider's own ids that stand in for it. */
  orderNumber(): Column<Cells> {
    const ownIds = this.isFromFormat('order_no') ? this.choiceFor('outer_order_no') : [];
    return this.cells(this.choiceFor('order_no').filter((column) => !ownIds.includes(column)));
  }

  /** A provider's format gives the amount, unless the profile asks for one of the file's own columns. */
  private findAmountTerms(): Term[] | undefined {
    const field = this.amountField;
    if (!this.isFromFormat(field) || listDebitAndCredit(this.settings).length > 0) return undefined;
    const { amount, fee } = this.format!;
    const terms = field === 'fee' ? fee.terms : this.header.includes(field) ? [] : amount;
    return terms.some(({ from }) => this.hasAny(from)) ? terms : undefined;
  }

  private readAmountCells(): AmountColumn {
    this.amountCells ??= this.createAmountColumn();
    return this.amountCells;
  }

  private createAmountColumn(): AmountColumn {
    const read = (field: string, required: boolean): AmountColumn =>
      this.amountReader.column(this.raw(field), this.choiceFor(field)[0]!, required);
    const parts = listDebitAndCredit(this.settings).map((part) => ({
      ...read(part, false),
      sign: part === 'debit' ? -1 : 1,
    }));
    if (parts.length === 0) return read(this.amountField, true);
    return {
      amounts: addColumns(
        this.rows,
        parts.map(({ amounts, sign }) => [amounts, sign]),
      ),
      codesByRow: () => new Map(parts.flatMap(({ codesByRow }) => [...codesByRow()])),
    };
  }

  private readDirection(): Direction {
    const { rows } = this;
    const cells = this.raw('direction');
    const entries = Object.entries(this.settings.values?.direction ?? {});
    const meanings = new Map(entries.map(([text, meaning]) => [text.toLowerCase(), meaning]));
    return {
      cells,
      translate: (text) =>
        (meanings.get(text.toLowerCase()) ?? this.translate('direction', text)).toLowerCase(),
      onUnknown: (row) => {
        if (this.amountReader.unreadableRows?.push(row)) return;
        const value = `${quote(rows.text(cells(), row))} in column ${quote(this.choiceFor('direction')[0]!)}`;
        const advice = 'Map it to "in" or "out" in the profile\'s "values.direction".';
        throw rows.fault(row, 'bad_amount', `${value} is not a known direction. ${advice}`);
      },
    };
  }

  private createKindColumn(): Column<CodedCells> {
    const { rows } = this;
    const { from = [], of } = this.format?.kind ?? {};
    const parts = from.map((name) => this.cells([name]));
    return translateColumn(rows, parts.length === 1 ? parts[0]! : joinColumns(rows, parts), (text, row) => {
      const cells = text.split('\n', parts.length);
      const kind = of?.(...cells);
      if (kind) return kind;
      const cause = cells[0]
        ? `${quote(cells[0])} in column ${quote(from[0]!)} is not a known kind of row.`
        : `${quote(from[0]!)} is empty, so this row is no record, and it is not the sum of the rows above it. It begins ${quote(rows.scanner.row(rows.selected[row]!).join())}.`;
      throw rows.fault(row, 'malformed_row', cause);
    });
  }

  private createCurrencyColumn(choice: ColumnChoice, amount: AmountColumn | undefined): Column<CodedCells> {
    const { rows } = this;
    const cells = this.cells(choice);
    const fallback = this.settings.currency ?? this.format?.defaultCurrency ?? NO_CURRENCY;
    const dictionary = new Dictionary();
    return rows.column(dictionary.cells, () => {
      dictionary.fill(rows, cells(), (text, row) => this.parseCurrency(text, row) || fallback);
      for (const [row, written] of amount?.codesByRow() ?? []) {
        const code = this.parseCurrency(written, row);
        const stated = this.parseCurrency(rows.text(cells(), row), row);
        if (stated && stated !== code)
          throw rows.fault(
            row,
            'bad_currency',
            `the amount is in ${code}, but the currency column says ${stated}.`,
          );
        dictionary.set(row, code);
      }
    });
  }

  private parseCurrency(text: string, row: number): string {
    // Stray punctuation would make `usd.` a currency of its own.
    const code = this.translate('currency', text)
      .normalize('NFKC')
      .toUpperCase()
      .replace(/^\p{P}+|\p{P}+$/gu, '');
    if (/^[^\s\\]{0,12}$/.test(code) && this.currenciesMet.add(code).size <= MAX_CURRENCIES) return code;
    throw this.rows.fault(row, 'bad_currency', `${quote(text)} is not a currency, or is one too many.`);
  }

  private toMajorUnits(amounts: Column<Amounts>, minorUnits: boolean | number | undefined): Column<Amounts> {
    if (!minorUnits) return amounts;
    const { rows } = this;
    const currency = this.currency();
    return rows.column(new Amounts(), (major) => {
      const divisors = currency().values.map((code) => 10 ** countImpliedDecimals(minorUnits, code));
      major.clear(rows.count);
      major.add(amounts(), rows.count, currency().codes, divisors);
    });
  }

  private isFromFormat(field: string): boolean {
    return this.format !== undefined && !readField(this.settings.columns, field);
  }

  private choiceFor(field: string): ColumnChoice {
    if (!this.isFromFormat(field)) return [resolveColumn(this.settings, field)];
    const { fields, currency } = this.format!;
    const choices = { ...fields(this.header), currency };
    // A key that the statement does not know names our column, and the statement keeps its own order number.
    const isOurKey = field === this.keyField && field !== 'status' && !this.header.includes(field);
    return readField<ColumnChoice>(choices, field) ?? (isOurKey ? choices.order_no : [field]);
  }

  private hasAny(choice: ColumnChoice): boolean {
    return this.findIndexes(choice).length > 0;
  }

  private findIndexes(choice: ColumnChoice): number[] {
    const twice = choice.find((name) => this.header.indexOf(name) !== this.header.lastIndexOf(name));
    if (twice) throw this.fault('ambiguous_column', `two columns are named ${quote(twice)}. Rename one.`);
    return choice.map((name) => this.header.indexOf(name)).filter((index) => index >= 0);
  }

  private fault(code: string, cause: string): Error {
    return badFile(this.rows.scanner.dialect.label, code, cause);
  }
}
