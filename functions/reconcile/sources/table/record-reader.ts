import { NO_CURRENCY } from '../../model/currency.ts';
import { Sums } from '../../model/money.ts';
import type { SourceSettings } from '../../model/profile.ts';
import { listShownColumns } from '../../model/settings.ts';
import type { Tally } from '../../model/totals.ts';
import { Amounts } from '../batch/amounts.ts';
import type { CodedCells } from '../batch/cells.ts';
import type { RecordBatch, Values } from '../batch/record-batch.ts';
import { findFormat } from '../formats/index.ts';
import type { ReadRequest } from '../source.ts';
import type { AmountReader } from './amount-column.ts';
import { ClueFinder } from './clues.ts';
import { FieldColumns } from './field-columns.ts';
import type { Layout } from './header.ts';
import { checkKeys, type KeyColumn, nameKeylessRows } from './key-check.ts';
import { StatementReader } from './provider-statement.ts';
import { RecordSelector } from './record-selector.ts';
import { RowFilter } from './row-filter.ts';
import { RowSelector } from './row-selector.ts';
import { type Column, Rows } from './rows.ts';
import { hasOnlyRecords, Scanner } from './scanner.ts';
import type { Conventions, TableResult } from './table-result.ts';
import { TotalRows } from './total-rows.ts';

/** Turns each batch of rows that its scanner finds into a batch of records, and keeps their tally. */
export class RecordReader {
  readonly scanner: Scanner;
  readonly rows: Rows;
  private readonly statement: StatementReader | undefined;
  private readonly selector: RecordSelector;
  private readonly hasControlTotals: boolean;
  private readonly totalRows: TotalRows | undefined;
  private readonly request: ReadRequest;
  private readonly rowSelector: RowSelector;
  private readonly amountReader: AmountReader;
  private readonly firstLine: number;
  private readonly filter: RowFilter | undefined;
  private readonly clueFinder: ClueFinder | undefined;
  private readonly keyColumns: KeyColumn[];
  private readonly key: Column<Values>[];
  private readonly amount: Column<Amounts>;
  private readonly currency: Column<CodedCells>;
  private readonly fields: Column<Values>[];
  private readonly totals: Sums | undefined;
  private records = 0;

  /** `conventions` are those of the first pass, for a reader that makes the second. */
  constructor(layout: Layout, settings: SourceSettings, request: ReadRequest, conventions?: Conventions) {
    const { names } = request;
    this.request = request;
    const format = findFormat(layout.provider);
    this.hasControlTotals = format?.control !== undefined;
    this.scanner = new Scanner(layout.dialect, layout.line);
    this.rows = new Rows(this.scanner, format?.prefix);
    this.rowSelector = new RowSelector(this.rows, layout, format, names.amount !== '');
    const columns = new FieldColumns(this.rows, layout, settings, names);
    this.amountReader = columns.amountReader;
    this.firstLine = layout.line;
    if (conventions) {
      this.rowSelector.expectWidth(conventions.width);
      this.amountReader.mark = conventions.decimalMark;
    }

    this.keyColumns = names.key
      .filter((field) => field !== names.amount && field !== 'currency')
      .map((field) => ({ field, cells: columns.raw(field) }));
    const amount = names.amount ? columns.amount() : this.rows.column(new Amounts(), () => {});
    this.totals = names.amount ? new Sums() : undefined;
    this.currency = columns.currency();
    this.statement = format && new StatementReader(columns, this.rowSelector, layout.title, request);
    // A statement that has control totals reads its own footers.
    if (names.amount && this.keyColumns[0] && !format?.control && !hasOnlyRecords(layout.dialect))
      this.totalRows = new TotalRows(columns, this.keyColumns[0].cells, amount);
    if (settings.where || settings.except) this.filter = new RowFilter(columns, this.totals && amount);
    this.selector = new RecordSelector(columns, amount, request);
    this.amount = this.selector.amount();
    if (names.amount && request.unchecked) this.clueFinder = new ClueFinder(columns, this.selector, request);

    const createColumn = (field: string): Column<Values> => {
      if (field === names.amount) return this.amount;
      if (field === 'currency' && (format || settings.currency || columns.has(field))) return this.currency;
      if (field === 'status' && this.selector.splitsRows) return this.selector.status();
      return names.decimals.includes(field) ? columns.decimal(field) : columns.text(field);
    };
    this.key = names.key.map(createColumn);
    this.fields = [
      ...names.compare.map(createColumn),
      ...listShownColumns(settings).map((name) => columns.text(name)),
    ];
  }

  /** Reads, checks and counts the records of the scanner's current batch. */
  readBatch(): RecordBatch {
    this.rowSelector.selectDataRows();
    this.totalRows?.dropTotals();
    this.selectRecords();
    const batch = this.toBatch();
    this.clueFinder?.search(batch);
    this.records += batch.count;
    if (this.totals) batch.amount.sumInto(this.totals, batch.count, this.currency(), batch.absent);
    return batch;
  }

  /** Reads rows that have been checked before. They are not counted. */
  readBatchAgain(): RecordBatch {
    this.rowSelector.selectDataRows();
    this.selectRecords();
    return this.toBatch();
  }

  tally(): Tally {
    return {
      records: this.records,
      ...this.selector.counts,
      totals: this.totals?.totals() ?? {},
      ...this.filter?.tally(),
    };
  }

  /** Call this after the last batch. */
  finish(): TableResult {
    const { scanner, statement, rowSelector, amountReader, totalRows } = this;
    return {
      tally: { ...this.tally(), ...this.describe() },
      statements: statement ? [statement.contents] : [],
      recordDays: [...this.selector.days],
      statementDays: [...(statement?.days ?? [])],
      clues: [...(this.clueFinder?.list() ?? []), ...this.selector.farDays.values()],
      lines: scanner.lines[scanner.count]! - this.firstLine,
      conventions: {
        width: rowSelector.width,
        decimalMark: amountReader.mark,
        signs: Object.fromEntries([...amountReader.signs].sort()),
        areKeysNames: totalRows?.areKeysNames,
      },
      dependsOnRowsAbove: rowSelector.hasMetNotice || (totalRows?.hasMetLabel ?? false),
    };
  }

  /** What the source's tally says besides its counts. `joinRanges` must know how to add up each member. */
  private describe(): Omit<TableResult['tally'], keyof Tally> {
    const statement = this.statement?.tally();
    const warnings = [...(statement?.warnings ?? []), ...(this.totalRows?.listWarnings() ?? [])];
    if (this.rowSelector.doubtAboutNotice) warnings.push(this.rowSelector.doubtAboutNotice);
    const control = this.hasControlTotals || this.totalRows?.endsWithTotal ? 'passed' : 'none';
    const { noticeWithAmount } = this.rowSelector;
    const doubtfulTotal = this.totalRows?.doubtfulTotal;
    return {
      control,
      ...statement,
      ...(warnings.length > 0 && { warnings }),
      ...(noticeWithAmount && { noticeWithAmount }),
      ...(doubtfulTotal && { doubtfulTotal }),
    };
  }

  /** Each step narrows or extends the selection that the one before it left. */
  private selectRecords(): void {
    this.statement?.selectOrderRows();
    this.filter?.selectWantedRows();
    this.statement?.addFees();
    this.selector.selectRecords();
  }

  private readKeys(): Values[] {
    const { rows, keyColumns, request } = this;
    const keyless = checkKeys(rows, keyColumns, this.selector.absent);
    return this.key.map((column, at) => {
      const field = request.names.key[at];
      const values = column();
      // A bank's line may well have no reference, and is then matched by other rules.
      const isNamed = keyless.length > 0 && field === keyColumns[0]!.field && field !== 'reference';
      return isNamed && !(values instanceof Amounts)
        ? nameKeylessRows(values, rows.count, keyless, request.side)
        : values;
    });
  }

  private toBatch(): RecordBatch {
    const key = this.readKeys();
    const amount = this.amount();
    const currency = this.currency();
    return {
      count: this.rows.count,
      key,
      amount,
      currency,
      hasCurrency: currency.values.some((code) => code !== NO_CURRENCY),
      fields: this.fields.map((column) => column()),
      absent: this.selector.absent,
    };
  }
}
