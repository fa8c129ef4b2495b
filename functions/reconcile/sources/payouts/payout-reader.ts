import type { Payout } from '../../model/bank.ts';
import { type Amount, abs, formatMoney, Sums, sumAmounts } from '../../model/money.ts';
import { formatKey, joinKey, type Origin, type PayoutParts, sumRecords } from '../../model/record.ts';
import { findDayInZone, findWrittenDay, needsDateOrder, parseTime, SET_THE_ORDER } from '../../model/time.ts';
import { FAILED_PAYOUT, type SourceTally, TotalsByKind } from '../../model/totals.ts';
import { valueAt } from '../batch/cells.ts';
import { quote } from '../faults.ts';
import type { ColumnChoice, Format } from '../formats/format.ts';
import type { Clue } from '../source.ts';
import { FieldColumns } from '../table/field-columns.ts';
import { StatementReader } from '../table/provider-statement.ts';
import { RowSelector } from '../table/row-selector.ts';
import { Rows } from '../table/rows.ts';
import { Scanner } from '../table/scanner.ts';
import { readRowText, type TableFile } from '../table/table-file.ts';
import type { PayoutColumns } from './providers.ts';

/** A shorter text could appear in a bank line by chance. */
const MIN_REFERENCE_CHARACTERS = 4;
const PART_OF_KIND: Record<string, keyof PayoutParts> = {
  paid: 'sales',
  refunded: 'refunds',
  chargeback: 'refunds',
  fee: 'fees',
  network_cost: 'fees',
};
const AMOUNT_ONLY = { key: [], amount: 'amount', compare: [], decimals: [] };

/** The rows that make up one payout. Each part is what it adds to the payout. */
type PayoutGroup = {
  id: string;
  currency: string;
  date: string | undefined;
  origin: Origin;
  net: Amount;
  parts: Sums;
  /** The rows of its payout, if the file has any. */
  payouts: Payout[];
};

/**
 * The payouts whose sign is known only once their whole file has been read. If the file has descriptions, those have
 * already picked out the withdrawals from the bank.
 */
type SignsToCheck = { payouts: Payout[]; hasDescriptions: boolean };

/**
 * Stripe's payouts report writes what goes to the bank as positive, and its other reports as negative, as people's own
 * exports may. Most payouts go to the bank, so a file is negated if most of its rows and of its money are negative.
 */
const isNegated = (payouts: Payout[]): boolean =>
  sumRecords(payouts) < 0n && 2 * payouts.filter(({ amount }) => amount < 0n).length > payouts.length;

/** Finds the payouts in the files of one of a provider's statements. */
export class PayoutReader {
  /** Whether the files had a row of any kind. */
  hasRows = false;
  readonly clues: Clue[] = [];
  private readonly format: Format;
  private readonly declared: PayoutColumns;
  private readonly timeZone: string;
  private readonly payouts: Payout[] = [];
  private readonly groups = new Map<string, PayoutGroup>();
  private readonly failedIds = new Set<string>();
  private readonly apart = new TotalsByKind();

  constructor(format: Format, declared: PayoutColumns, timeZone: string) {
    this.format = format;
    this.declared = declared;
    this.timeZone = timeZone;
  }

  /** Reads one file, and returns what its control totals are checked against. */
  async read(table: TableFile): Promise<StatementReader> {
    const { format, timeZone } = this;
    const { layout, settings } = table;
    const scanner = new Scanner(layout.dialect, layout.line);
    const rows = new Rows(scanner, format.prefix);
    const selector = new RowSelector(rows, layout, format);
    const columns = new FieldColumns(rows, layout, settings, AMOUNT_ONLY);
    const statement = new StatementReader(columns, selector, layout.title, {
      names: AMOUNT_ONLY,
      date: undefined,
      timeZone,
    });
    const toCheck: SignsToCheck = { payouts: [], hasDescriptions: false };
    const readRow = this.createRowReader(columns, table, toCheck);
    await scanner.scanAll(readRowText(table), () => {
      selector.selectDataRows();
      for (let row = 0; row < rows.count; row++) readRow(row);
      this.hasRows ||= rows.count > 0;
      statement.selectOrderRows();
    });
    this.applySigns(toCheck, settings.negate);
    return statement;
  }

  private applySigns({ payouts, hasDescriptions }: SignsToCheck, negate: boolean | undefined): void {
    if (!(negate ?? isNegated(payouts))) return;
    for (const payout of payouts) Object.assign(payout, { amount: -payout.amount });
    // One row cannot show which way its file is written.
    if (negate === undefined && payouts.length === 1 && !hasDescriptions)
      this.clues.push({ kind: 'guessedSign', column: 'net', text: formatKey(payouts[0]!.key) });
  }

  /** Gives the payouts, each with what it is made of. `refuse` is called if that does not add up. */
  finish(refuse: (cause: string) => never): { payouts: Payout[] } & Pick<SourceTally, 'apart' | 'warnings'> {
    for (const { id, currency, date, origin, net, parts, payouts } of this.groups.values()) {
      const formatInCurrency = (amount: Amount): string => formatMoney(amount, currency);
      if (parts.size === 0 || this.failedIds.has(id)) continue;
      if (payouts.length === 0 && date && net !== 0n) {
        payouts.push(this.createPayout({ id, amount: net, currency, date, origin, references: [id] }));
        this.payouts.push(payouts[0]!);
      }
      if (payouts.length === 0) continue;
      const paidOut = sumRecords(payouts);
      const total = sumAmounts([...parts.values()]);
      if (total !== paidOut)
        refuse(
          `the payout ${quote(id)} is ${currency} ${formatInCurrency(paidOut)}, but its sales less refunds less fees are ${formatInCurrency(total)}`,
        );
      if (payouts.length > 1) continue;
      payouts[0]!.payout.parts = {
        sales: formatInCurrency(parts.of('sales')),
        refunds: formatInCurrency(-parts.of('refunds')),
        fees: formatInCurrency(-parts.of('fees')),
        other: formatInCurrency(parts.of('other')),
      };
    }

    const failed = [...this.failedIds].slice(0, 10).map(quote).join(', ');
    return {
      // A payout that failed was never sent, and so was not taken back from the bank either.
      payouts: this.payouts.filter(({ key }) => !this.failedIds.has(key)),
      ...(!this.apart.isEmpty && { apart: this.apart.totals() }),
      ...(failed && {
        warnings: [`These payouts failed, and their money is back with the provider: ${failed}.`],
      }),
    };
  }

  private createRowReader(
    columns: FieldColumns,
    { input, settings }: TableFile,
    toCheck: SignsToCheck,
  ): (row: number) => void {
    const { format, declared, timeZone } = this;
    const { rows } = columns;
    const createTextReader = (choice: ColumnChoice = []): ((row: number) => string) => {
      const cells = columns.cells(choice);
      return (row) => rows.text(cells(), row);
    };
    const createDateReader = (choice: ColumnChoice = []): ((row: number) => string) => {
      const readText = createTextReader(choice);
      return (row) => {
        const time = parseTime(readText(row), settings.dateOrder);
        if (time) return declared.isUtc ? findDayInZone(time, 'UTC', timeZone) : findWrittenDay(time);
        if (needsDateOrder(readText(row)))
          throw rows.fault(row, 'bad_time', `${quote(readText(row))} ${SET_THE_ORDER}`);
        throw rows.fault(
          row,
          'bad_time',
          `this payout has no readable date in ${choice.map(quote).join(' or ')}.`,
        );
      };
    };
    const [readId, readStatus, readGroup] = [
      createTextReader(declared.id),
      createTextReader(declared.status),
      createTextReader(declared.group),
    ];
    const [readDate, readGroupDate] = [createDateReader(declared.date), createDateReader(declared.groupDate)];
    const referenceColumns = (declared.references ?? []).map((name) => createTextReader([name]));
    const currencies = columns.currencyFrom(declared.currency ?? format.currency);
    const nets = columns.sum(declared.net ?? format.amount);
    const fees = columns.sum(format.fee.terms);
    // Where a file has all three figures, the parts come from the gross, so that a wrong net shows.
    const grosses =
      columns.has('gross') && columns.has('net') ? columns.sum([{ from: ['gross'] }]) : undefined;
    const payoutsReport =
      declared.payoutsReport && columns.has(declared.payoutsReport.column)
        ? declared.payoutsReport
        : undefined;
    const readDescription = createTextReader(payoutsReport?.description);

    /** The fee of an instant payout stays with the provider, so the bank gets the smaller figure. */
    function readSentAmount(row: number): Amount {
      const [net, gross] = [nets().get(row), grosses?.().get(row)];
      return declared.payoutsReport && gross && abs(gross) < abs(net) ? gross : net;
    }

    return (row) => {
      const kind = valueAt(columns.kinds(), row);
      const currency = valueAt(currencies(), row);
      const net = nets().get(row);
      const origin = { source: input.label, line: rows.lineOf(row) };
      const groupId = readGroup(row);
      const findGroup = (id: string): PayoutGroup => {
        const name = `${currency} ${id}`;
        if (!this.groups.has(name))
          this.groups.set(name, {
            id,
            currency,
            date: undefined,
            origin,
            net: 0n,
            parts: new Sums(),
            payouts: [],
          });
        return this.groups.get(name)!;
      };

      if (kind === 'payout' || (kind === 'payout_reversal' && !groupId)) {
        const reference = declared.shortenId ? declared.shortenId(readId(row)) : readId(row);
        const id = reference || `${format.name} ${groupId || readDate(row)}`;
        const isReversal = kind === 'payout_reversal';
        const sent = readSentAmount(row);
        if (!isReversal && /^(failed|cancell?ed)$/i.test(readStatus(row))) {
          if (!this.failedIds.has(id)) this.apart.add(FAILED_PAYOUT, currency, abs(sent));
          this.failedIds.add(id);
          return;
        }
        const isDebit = isReversal || payoutsReport?.isWithdrawal.test(readDescription(row));
        // Any other report shows what a payout does to the balance at the provider.
        const amount = !payoutsReport ? -sent : isDebit ? -abs(sent) : sent;
        const references = [reference ?? '', ...referenceColumns.map((readText) => readText(row))];
        const payout = this.createPayout({ id, amount, currency, date: readDate(row), origin, references });
        if (isReversal) payout.payout.isReversal = true;
        if (payoutsReport && !isDebit) toCheck.payouts.push(payout);
        toCheck.hasDescriptions ||= readDescription(row) !== '';
        this.payouts.push(payout);
        if (kind === 'payout' && declared.group) findGroup(groupId || id).payouts.push(payout);
      } else if (groupId) {
        const group = findGroup(groupId);
        const fee = fees().get(row);
        group.date ??= declared.groupDate && readGroupDate(row);
        group.net += net;
        group.parts
          .add(PART_OF_KIND[kind] ?? 'other', grosses ? grosses().get(row) : net + fee)
          .add('fees', -fee);
      } else this.apart.add(kind, currency, net);
    };
  }

  private createPayout(values: {
    id: string;
    amount: Amount;
    currency: string;
    date: string;
    origin: Origin;
    references: string[];
  }): Payout {
    const { id, date, references, ...rest } = values;
    const usable = references.filter((text) => text.length >= MIN_REFERENCE_CHARACTERS);
    const payout = { provider: this.format.name, date, references: [...new Set(usable)] };
    return { key: joinKey([id]), ...rest, fields: {}, absent: false, payout };
  }
}
