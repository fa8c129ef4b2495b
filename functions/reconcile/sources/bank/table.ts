import { getBankDate } from '../../model/bank.ts';
import { countImpliedDecimals } from '../../model/currency.ts';
import type { Amount } from '../../model/money.ts';
import type { SourceSettings } from '../../model/profile.ts';
import type { MoneyRecord } from '../../model/record.ts';
import {
  AMOUNT_PARTS,
  type FieldNames,
  listAmountFields,
  normalizeName,
  resolveColumn,
} from '../../model/settings.ts';
import { findDayInZone, needsDateOrder, parseTime, SET_THE_ORDER } from '../../model/time.ts';
import { TotalsByKind } from '../../model/totals.ts';
import { badFile, badRow, describeColumns, quote } from '../faults.ts';
import type { ReadResult, Source } from '../source.ts';
import { findDecimalMark, parseAmount } from '../table/parse-amount.ts';
import type { TableFile } from '../table/table-file.ts';
import { readTables } from '../table/table-reader.ts';
import { createStatementSource } from './bank-source.ts';
import { createBankLine, createStatement, type Statement, type StatementFile } from './statement.ts';

/** The usual names of the columns that a profile need not name, normalized. */
const USUAL_NAMES: Record<string, RegExp> = {
  reference: /^(reference|description|memo|narrative|verwendungszweck|摘要|附言|用途)$/,
  date: /^((booking|posting|transaction)_date|date|buchungs(tag|datum)|datum|(交易|记账)(日|日期))$/,
  balance: /^((running_)?balance|saldo|(账户)?余额)(_?\(.*\))?$/,
  counterparty: /^(counterparty|payer|payee|name|对方(户名|名称)|收\(付\)方名称)$/,
  status: /^((transaction_|booking_)?status|state|(交易)?状态)$/,
};

/** The statuses of a row that has moved no money, or has not yet. */
const UNBOOKED = /^(pending|declined|reverted|failed|rejected|cancell?ed|vorgemerkt|(交易)?失败|处理中)$/i;

export type BankTableOptions = {
  names: FieldNames;
  timeZone: string;
  /** The day of lines that have none. */
  defaultDate: string | undefined;
};

/** The column of each field that the table has. Its key column, if it has one, is searched like the reference. */
function findColumns({ layout, settings }: TableFile, { key }: FieldNames): Record<string, string> {
  const named: Record<string, string | undefined> = {
    ...settings.columns,
    date: settings.time ?? settings.columns?.date,
  };
  const columns = Object.entries(USUAL_NAMES).map(([field, usual]) => [
    field,
    named[field] ?? layout.header.find((name) => usual.test(name)),
  ]);
  const keyColumn = [resolveColumn(settings, key[0]!)].find((name) => layout.header.includes(name));
  const all = [...columns, ['account', named.account], ['key', keyColumn]];
  return Object.fromEntries(all.flatMap(([field, name]) => (name ? [[field, normalizeName(name)]] : [])));
}

class BankTable {
  private readonly table: TableFile;
  private readonly options: BankTableOptions;
  private readonly columns: Record<string, string>;
  private readonly days = new Map<string, string>();

  constructor(table: TableFile, options: BankTableOptions) {
    this.table = table;
    this.options = options;
    this.columns = findColumns(table, options.names);
    const { label } = table.input;
    const header = describeColumns(table.layout.header);
    if (!this.columns.reference)
      throw badFile(
        label,
        'missing_column',
        `name the column of each line's text as "columns.reference". ${header}`,
      );
    if (!this.columns.date && options.defaultDate === undefined)
      throw badFile(
        label,
        'missing_column',
        `name the column of each line's booking date as "time". ${header}`,
      );
  }

  async read(): Promise<StatementFile> {
    const { where, except } = this.table.settings;
    const wanted = await this.readRows({});
    // The balances run through every row, also those that the profile leaves out.
    const all = (where || except) && (await this.readRows({ where: undefined, except: undefined }));
    const wantedLines = all && new Set(wanted.rows.map(({ origin }) => origin.line));
    const isBooked = (row: MoneyRecord): boolean =>
      !this.columns.status || !UNBOOKED.test(row.fields.status!);
    const accounts = Map.groupBy(
      (all || wanted).rows.filter(isBooked),
      (row) => `${row.currency} ${this.columns.account && row.fields.account}`,
    );
    const statements = [...accounts.values()].map((rows) => this.toStatement(rows));
    for (const statement of wantedLines ? statements : [])
      statement.records = statement.records.filter(({ origin }) => wantedLines!.has(origin.line));
    const { leftOut, leftOutTotals } = wanted.tallies[0]!;
    const unbooked = new TotalsByKind();
    for (const row of wanted.rows)
      if (!isBooked(row)) unbooked.add(row.fields.status!.toLowerCase(), row.currency, row.amount);
    return {
      statements,
      // A row that is not booked is no line, so it pays nothing.
      clues: wanted.clues?.filter(
        ({ column, text }) => column !== this.columns.status || !UNBOOKED.test(text),
      ),
      control: this.columns.balance && statements.every(({ isChecked }) => isChecked) ? 'passed' : 'none',
      ...(leftOut && { leftOut, leftOutTotals }),
      ...(!unbooked.isEmpty && { apart: unbooked.totals() }),
    };
  }

  private async readRows(changes: SourceSettings): Promise<ReadResult & { rows: MoneyRecord[] }> {
    const { table, columns, options } = this;
    const { amount } = options.names;
    // A row such as "Opening balance" has no amount. A credit column may be blank, and the balances show if it should not be.
    const mayBeBlank = columns.balance && !AMOUNT_PARTS.some((part) => table.settings.columns?.[part]);
    const credit = mayBeBlank ? { credit: resolveColumn(table.settings, amount) } : undefined;
    const settings = {
      ...table.settings,
      ...changes,
      columns: { ...table.settings.columns, ...columns, ...credit },
    };
    const names = { key: ['reference'], amount, compare: Object.keys(columns), decimals: [] };
    const batches: MoneyRecord[][] = [];
    const unchecked = table.layout.header;
    const request = {
      names,
      side: 'theirs' as const,
      date: undefined,
      timeZone: options.timeZone,
      unchecked,
    };
    const result = await readTables([{ ...table, settings }], request, (records) => batches.push(records));
    return { ...result, rows: batches.flat() };
  }

  private toStatement(rows: MoneyRecord[]): Statement {
    const { input, format } = this.table;
    const fields = rows.map((row) => row.fields);
    const isOnlyBalance = (at: number): boolean => rows[at]!.amount === 0n && Boolean(fields[at]!.balance);
    const records = rows.map(({ amount, currency, origin, shown }, at) => {
      const { reference, key = '', date = '', counterparty = '' } = fields[at]!;
      const text = key === reference ? key : `${key} ${reference}`;
      const values = {
        amount,
        currency,
        origin,
        text,
        details: counterparty,
        party: counterparty,
        date: isOnlyBalance(at) && date === '' ? '' : this.parseDay(date, origin.line),
      };
      return Object.assign(createBankLine(values), { shown });
    });
    const balances = this.parseBalances(
      records,
      fields.map(({ balance = '' }) => balance),
    );
    return createStatement({
      format,
      source: input.label,
      account: fields[0]!.account ?? input.name ?? '',
      currency: records[0]!.currency,
      records: records.filter((_, at) => !isOnlyBalance(at)),
      dates: [...new Set(records.map(getBankDate))],
      ...this.followBalances(records, balances),
    });
  }

  private parseDay(text: string, line: number): string {
    const { settings, layout } = this.table;
    const { timeZone, defaultDate } = this.options;
    if (!this.columns.date) return defaultDate!;
    if (!this.days.has(text)) {
      // A date such as 01.02.2027 has the day first wherever points separate it.
      const time = parseTime(text, settings.dateOrder ?? (/^\d\d?\.\d/.test(text) ? 'dmy' : undefined));
      const cause = needsDateOrder(text) ? SET_THE_ORDER : 'is not a date such as 2027-01-31.';
      if (!time)
        throw badRow(
          layout.dialect,
          line,
          'bad_time',
          `${quote(text)} in column ${quote(this.columns.date)} ${cause}`,
        );
      this.days.set(text, findDayInZone(time, settings.timeZone ?? timeZone, timeZone));
    }
    return this.days.get(text)!;
  }

  /** Some banks give a balance only on a day's last line. */
  private parseBalances(records: MoneyRecord[], texts: string[]): (Amount | undefined)[] {
    const { settings, layout } = this.table;
    const { decimalMark, minorUnits = false } = settings;
    const mark = decimalMark ?? findDecimalMark(texts.find(findDecimalMark) ?? '') ?? '.';
    const divisor = 10n ** BigInt(countImpliedDecimals(minorUnits, records[0]!.currency));
    return texts.map((text, at) => {
      if (text === '' || text === '-') return undefined;
      const balance = parseAmount(text, mark);
      if (balance !== undefined) return (settings.negate ? -balance : balance) / divisor;
      const cause = `${quote(text)} in column ${quote(this.columns.balance!)} is not an amount.`;
      throw badRow(layout.dialect, records[at]!.origin.line, 'bad_amount', cause);
    });
  }

  /** Checks that each balance is the one before it plus the amount, with either the oldest or the newest row first. */
  private followBalances(
    records: MoneyRecord[],
    balances: (Amount | undefined)[],
  ): { opening?: Amount | undefined; closing?: Amount | undefined } {
    const follow = (
      order: number[],
    ): { opening?: Amount; closing?: Amount; broken?: number; steps: number } => {
      let opening: Amount | undefined;
      let total = 0n;
      for (const [steps, at] of order.entries()) {
        total += records[at]!.amount;
        if (balances[at] === undefined) continue;
        opening ??= balances[at] - total;
        if (opening + total !== balances[at]) return { broken: at, steps };
      }
      return opening === undefined
        ? { steps: 0 }
        : { opening, closing: opening + total, steps: order.length };
    };
    const downwards = [...records.keys()];
    const dates = records.map(getBankDate).filter(Boolean);
    const isNewestFirst = (dates[0] ?? '') > (dates.at(-1) ?? '');
    const orders = isNewestFirst ? [downwards.toReversed(), downwards] : [downwards, downwards.toReversed()];
    const { opening, closing, broken } = orders.map(follow).sort((a, b) => b.steps - a.steps)[0]!;
    if (broken === undefined) return { opening, closing };
    const amounts = listAmountFields(this.table.settings, this.options.names.amount).join(' and ');
    const cause = `this balance does not follow from the one before it and the ${amounts}. A row is missing or was edited, or the rows are of several accounts, which "columns.account" tells apart.`;
    throw badRow(this.table.layout.dialect, records[broken]!.origin.line, 'control_failed', cause);
  }
}

/** Reads a plain table as a bank's statement. */
export function toBankSource(source: Source, table: TableFile, options: BankTableOptions): Source {
  const { name, label, format, columns, estimatedRecords } = source;
  const reader = new BankTable(table, options);
  return createStatementSource({ name, label, format, columns, estimatedRecords }, () => reader.read());
}
