import { type Amount, formatDecimal, Sums, sumAmounts } from '../../model/money.ts';
import { parseTime } from '../../model/time.ts';
import type { Amounts } from '../batch/amounts.ts';
import { type Cells, isDigit, spanOf, valueAt } from '../batch/cells.ts';
import { quote } from '../faults.ts';
import type { FieldColumns } from './field-columns.ts';
import { isAmount } from './parse-amount.ts';
import type { Column } from './rows.ts';

/** Words for a total or a subtotal. The first pattern is for scripts that put spaces between words. */
const TOTAL_WORDS = [
  /(?<!\p{L})((sub|grand)?tota(l|ls|le|lt|al|ux)|(zwischen|end)?summe|(sum|som)(m?a|me)?|(ins)?gesamt\p{L}*|i alt|yhteensä|razem|celkem|spolu|összesen|toplam|jumlah|tổng|σύνολο|итого?|всего|сумма|разом)(?!\p{L})/iu,
  /[合总總小共累][计計]|汇总|[합소총]계|รวม|कुल|مجموع|جمالي/u,
];

/** One payment may well equal the sum of fewer records than this. */
const MANY_RECORDS = 10;

const isTotalWord = (label: string): boolean => TOTAL_WORDS.some((words) => words.test(label));

/** The records since some row of the file. */
type RunningSum = { rows: number; sums: Sums };

const startRunningSum = (): RunningSum => ({ rows: 0, sums: new Sums() });
const addUpCurrencies = ({ sums }: RunningSum): Amount => sumAmounts([...sums.values()]);

/** Finds the next row whose key has no digit. */
function findKeyWithoutDigits({ bytes, spans, firsts, column }: Cells, from: number, count: number): number {
  for (let row = from; row < count; row++) {
    const span = spanOf(firsts, column, row);
    const start = spans[span]!;
    let end = spans[span | 1]!;
    while (end > start && !isDigit(bytes[end - 1]!)) end--;
    if (end === start) return row;
  }
  return count;
}

/**
 * Drops rows of totals and subtotals. Such a row holds nothing but amounts and one label, looks unlike a record, and has
 * the sum of the records above it. A row that fails any test stays a record, so that no money is dropped on a guess.
 */
export class TotalRows {
  /** The last row so far is a total, so the file is whole. */
  endsWithTotal = false;
  /** Some row had the form of a total, so its meaning depended on the rows above it. */
  hasMetLabel = false;
  /** Where the keys are names, a key without digits does not suggest a total. */
  areKeysNames: boolean | undefined;
  /** The line of the first total that could also be a payment. */
  doubtfulTotal: number | undefined;
  private readonly columns: FieldColumns;
  private readonly key: Column<Cells>;
  private readonly amount: Column<Amounts>;
  private readonly sinceStart = startRunningSum();
  private sinceTotal = startRunningSum();
  private nextLine = 0;
  private totalRows = 0;
  private doubtAboutLastRow: string | undefined;

  constructor(columns: FieldColumns, key: Column<Cells>, amount: Column<Amounts>) {
    this.columns = columns;
    this.key = key;
    this.amount = amount;
  }

  dropTotals(): void {
    const { rows } = this.columns;
    const { count } = rows;
    if (count === 0) return;
    const totals = new Set<number>();
    this.doubtAboutLastRow = undefined;
    this.columns.readLeniently(() => {
      const findNext = (from: number): number => findKeyWithoutDigits(this.key(), from, count);
      this.areKeysNames ??= findNext(0) === 0 && rows.text(this.key(), 0) !== '';
      let added = 0;
      for (let row = findNext(0); row < count; row = findNext(row + 1)) {
        const label = this.findLabel(row);
        if (label === undefined) continue;
        this.hasMetLabel = true;
        this.addRecords(added, row);
        added = row;
        const summed = this.standsOut(row, label) ? this.countSummed(row) : 0;
        if (summed > 0) {
          if (this.couldBePayment(row, label, summed)) this.doubtfulTotal ??= rows.lineOf(row);
          totals.add(row);
          this.sinceTotal = startRunningSum();
          added++;
        } else if (label && row === count - 1) this.noteDoubt(label);
      }
      this.addRecords(added, count);
    });
    this.nextLine = this.findLineAfter(count - 1);
    this.endsWithTotal = totals.has(count - 1);
    this.totalRows += totals.size;
    if (totals.size > 0) rows.keep((row) => !totals.has(row));
  }

  listWarnings(): string[] {
    const subtotals = this.totalRows - Number(this.endsWithTotal);
    const warning = `Rows that equal the sum above them were read as subtotals, and not as records: ${subtotals}.`;
    return [...(subtotals > 0 ? [warning] : []), ...(this.doubtAboutLastRow ? [this.doubtAboutLastRow] : [])];
  }

  /** Gives the only text in a row that is otherwise amounts, or '' if it has none. Any other row gives undefined. */
  private findLabel(row: number): string | undefined {
    const { rows } = this.columns;
    if (this.areKeysNames && rows.text(this.key(), row) !== '') return undefined;
    const currency = valueAt(this.columns.currency()(), row);
    const texts = rows.scanner
      .row(rows.selected[row]!)
      .map((cell) => cell.trim())
      .filter((cell) => /\p{L}|\d/u.test(cell) && cell.toUpperCase() !== currency && !isAmount(cell));
    return texts.length > 1 || /\d/.test(texts.join()) ? undefined : texts.join();
  }

  private addRecords(from: number, to: number): void {
    const sums = new Sums();
    this.amount().sumInto(sums, to, this.columns.currency()(), undefined, from);
    for (const running of [this.sinceStart, this.sinceTotal]) {
      running.rows += to - from;
      for (const [currency, sum] of sums) running.sums.add(currency, sum);
    }
  }

  /** A cell may hold line breaks, so a row may have several lines. */
  private findLineAfter(row: number): number {
    const { scanner, selected } = this.columns.rows;
    return scanner.lines[selected[row]! + 1]!;
  }

  private followsGap(row: number): boolean {
    return this.columns.rows.lineOf(row) > (row > 0 ? this.findLineAfter(row - 1) : this.nextLine);
  }

  /** A payment of 30 may follow payments of 10 and 20, so the sum alone does not make a row a total. */
  private standsOut(row: number, label: string): boolean {
    if (this.followsGap(row)) return true;
    if (label) return isTotalWord(label);
    // A record that has lost its key still has its serial number or its time.
    const { rows } = this.columns;
    const cells = rows.scanner.row(rows.selected[row]!).map((cell) => cell.trim());
    return !/\d/.test(cells[0]!) && !cells.some((cell) => parseTime(cell));
  }

  /** Counts the records above a row whose sum it holds. It gives 0 if it holds no such sum. */
  private countSummed(row: number): number {
    const amount = this.amount().get(row);
    const currency = valueAt(this.columns.currency()(), row);
    // Two payments are often equal, so a total of one record must show itself by a blank line or by earlier totals.
    const fewest = this.followsGap(row) || this.sinceTotal.rows < this.sinceStart.rows ? 1 : 2;
    const summed = [this.sinceStart, this.sinceTotal].find(
      (running) =>
        running.rows >= fewest &&
        (amount === addUpCurrencies(running) || amount === running.sums.get(currency)),
    );
    return summed?.rows ?? 0;
  }

  /** Tells whether a total of `summed` records could also be a payment that has lost its key, or whose key is a word. */
  private couldBePayment(row: number, label: string, summed: number): boolean {
    if (summed >= MANY_RECORDS || isTotalWord(label)) return false;
    // In some files, every row follows a blank line.
    return label === '' || summed === 1 || (row > 0 && this.sinceTotal.rows > 0 && this.followsGap(row - 1));
  }

  private noteDoubt(label: string): void {
    const sum = formatDecimal(addUpCurrencies(this.sinceStart));
    this.doubtAboutLastRow = `Its last row, ${quote(label)}, was read as a record. If it is a total, check it: the rows above add up to ${sum}.`;
  }
}
