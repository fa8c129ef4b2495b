import { badRow, quote } from '../faults.ts';
import type { Format, Note } from '../formats/format.ts';
import { type Layout, normalizeHeaderCell } from './header.ts';
import { isAmount } from './parse-amount.ts';
import type { Rows } from './rows.ts';
import { hasOnlyRecords } from './scanner.ts';

const MAX_NOTES = 10_000;

/** Several words, or a sentence in a script without spaces. A row that was cut short in its first cell is neither. */
const PROSE = /^[^\t;|]*\p{L}[^\t;|]* [^\t;|]+$|[：，。]/u;
const SENTENCE = /(\S+ ){3}|[:.!：，。]/;
const MONEY = /(?<![\d.])\d+[.,]\d\d(?![\d.]\d|\d)/;

/** Selects the rows of data in each batch. Any other line is blank, a note, or a fault. */
export class RowSelector {
  readonly notes: Note[] = [];
  /** Set if the footers are padded to the width of the table, which shows that a spreadsheet saved the file. */
  wasSavedAgain = false;
  /** A warning about the first notice that could also be a damaged row. */
  doubtAboutNotice: string | undefined;
  /** The line of the first notice that holds an amount. */
  noticeWithAmount: number | undefined;
  /** The number of cells in a row. It is that of the header, unless the first row differs only by blank cells at its end. */
  width: number;
  private isWidthKnown = false;
  /** Text under the table is a notice, unless a row of data follows it. Then this is thrown. */
  private noticeFault: Error | undefined;
  private lastBlankLine = -1;
  private readonly hasAmount: boolean;
  private readonly rows: Rows;
  private readonly header: string[];
  private readonly format: Format | undefined;
  /** The column that tells a row of data from a note, and the two bytes that it then starts with, or 0 for any. */
  private readonly marker: number;
  private readonly markerBytes: number;

  constructor(rows: Rows, { header }: Layout, format: Format | undefined, hasAmount = true) {
    this.hasAmount = hasAmount;
    this.rows = rows;
    this.header = header;
    this.format = format;
    this.width = header.length;
    this.marker = format?.marker ? header.indexOf(format.marker.column) : 0;
    this.markerBytes = format?.marker?.is ? Buffer.from(format.marker.is).readUInt16BE() : 0;
  }

  selectDataRows(): void {
    this.rows.select(this.collectDataRows());
  }

  /** Rows of data that are read a second time must have the width that they had in the first. */
  expectWidth(width: number): void {
    this.width = width;
    this.isWidthKnown = true;
  }

  get hasMetNotice(): boolean {
    return this.noticeFault !== undefined;
  }

  /** A row of the usual width, with the usual start to its marker cell, is taken without a closer look. */
  private collectDataRows(): number {
    const { scanner, selected } = this.rows;
    const { firsts, spans, bytes, view, count } = scanner;
    const { markerBytes } = this;
    let cells = this.isWidthKnown && !this.noticeFault ? 2 * this.width : 0;
    const marker = 2 * this.marker;
    let taken = 0;
    for (let row = 0; row < count; row++) {
      const first = firsts[row]!;
      const start = spans[first + marker]!;
      const isUsual =
        firsts[row + 1]! - first === cells &&
        start < spans[first + marker + 1]! &&
        (markerBytes === 0 ? bytes[start]! > 0x20 : view.getUint16(start) === markerBytes) &&
        (spans[first + 2]! < spans[first + 3]! || !this.isBlank(first + 2, first + cells));
      if (isUsual || this.isDataRow(row)) selected[taken++] = row;
      if (!isUsual && this.isWidthKnown) cells = this.noticeFault ? 0 : 2 * this.width;
    }
    return taken;
  }

  private isBlank(first: number, end: number): boolean {
    const { spans, bytes } = this.rows.scanner;
    for (let cell = first; cell < end; cell += 2) {
      for (let at = spans[cell]!; at < spans[cell + 1]!; at++) if (bytes[at]! > 0x20) return false;
    }
    return true;
  }

  private isDataRow(row: number): boolean {
    const { scanner } = this.rows;
    const first = scanner.firsts[row]!;
    const end = scanner.firsts[row + 1]!;
    if (this.isBlank(first, end)) {
      this.lastBlankLine = scanner.lines[row]!;
      return false;
    }
    if (this.format?.marker ? this.takeNote(row) : this.takeNotice(row)) return false;
    if (this.noticeFault) throw this.noticeFault;
    const width = (end - first) / 2;
    if (!this.isWidthKnown) {
      const named = this.header.findLastIndex(Boolean) + 1;
      const mayVary = width <= this.width || !this.format?.freeTextColumn;
      if (width >= named && mayVary && this.isBlank(first + 2 * this.header.length, end)) this.width = width;
      this.isWidthKnown = true;
    }
    if (width === this.width || (width > this.width && this.joinSplitCells(first, end))) return true;
    const cause = `${width} ${width === 1 ? 'cell' : 'cells'}, where the header has ${this.header.length}`;
    const hint =
      this.format?.control && width < this.width
        ? ' The statement may be cut short: its control totals cannot be checked.'
        : '';
    throw this.fault(
      row,
      `${cause}. It begins ${quote(scanner.row(row).join(scanner.dialect.delimiter))}.${hint}`,
    );
  }

  /** Tells whether the row is text under the table, such as a disclaimer. It has only one cell of text. */
  private takeNotice(row: number): boolean {
    const { scanner } = this.rows;
    if (hasOnlyRecords(scanner.dialect) || this.format?.control) return false;
    const first = scanner.firsts[row]!;
    const end = scanner.firsts[row + 1]!;
    const isShort = end - first < 2 * this.header.findLastIndex(Boolean) + 2;
    if (!isShort && !(this.hasAmount && this.isBlank(first + 2, end))) return false;

    const [text = '', ...rest] = scanner.row(row).map((cell) => cell.trim());
    const isSetOff = this.lastBlankLine === scanner.lines[row]! - 1 || this.noticeFault !== undefined;
    // An unquoted sentence falls into several cells at its commas, each of which is followed by a space.
    const isOneText =
      this.isBlank(first + 2, end) ||
      scanner
        .row(row)
        .slice(1)
        .every((cell) => cell.startsWith(' '));
    if (!isOneText || !PROSE.test(text) || !(isSetOff || SENTENCE.test(text))) return false;
    if (this.holdsWholeRow(text))
      throw this.fault(row, `a whole row is in its first cell: ${quote(text)}. Split it into its columns.`);
    const notice = [text, ...rest].filter(Boolean).join(', ');
    if (MONEY.test(notice)) this.noticeWithAmount ??= scanner.lines[row];
    if (!isSetOff || MONEY.test(notice))
      this.doubtAboutNotice ??= `Line ${scanner.lines[row]} was read as a notice, and not as a record: ${quote(notice)}.`;
    this.noticeFault ??= this.fault(row, `${quote(notice)} is no record, and records follow it. Remove it.`);
    return true;
  }

  /** A row that was pasted into a spreadsheet is saved as one cell, with its delimiters inside. */
  private holdsWholeRow(text: string): boolean {
    const parts = text.split(this.rows.scanner.dialect.delimiter);
    const hasAmount = parts.some((part) => !part.startsWith(' ') && isAmount(part));
    return hasAmount && parts.length > this.header.findLastIndex(Boolean);
  }

  /** Keeps the row if it is a note, and tells whether it was. */
  private takeNote(row: number): boolean {
    const { marker, isNote, prefix = '' } = this.format!;
    const all = this.rows.scanner.row(row).map((cell) => cell.replace(prefix, '').trim());
    const cells = all.slice(0, all.findLastIndex(Boolean) + 1);
    const isData = marker!.is ? cells[this.marker] === marker!.is : cells[this.marker];
    if (isData || !isNote!(all)) {
      if (isData || !marker!.is) return false;
      throw this.fault(row, `${quote(all[0]!)} is not a type of row in this statement.`);
    }
    const isHeader = normalizeHeaderCell(all[0]!) === this.header[0];
    if (isHeader && cells.some((cell, index) => normalizeHeaderCell(cell) !== this.header[index])) {
      throw this.fault(row, 'this section has other columns than the first.');
    }
    if (this.notes.length === MAX_NOTES)
      throw this.fault(row, `more than the limit of ${MAX_NOTES} footer lines.`);
    this.notes.push({ line: this.rows.scanner.lines[row]!, cells });
    this.wasSavedAgain ||= !isHeader && all.length === this.header.length;
    return true;
  }

  /** Joins cells that a delimiter within free text has split, where the format says which those are. */
  private joinSplitCells(first: number, end: number): boolean {
    const { spans, bytes, wrapped } = this.rows.scanner;
    wrapped.fill(1, 0, this.width);
    const { prefix, freeTextColumn } = this.format ?? {};
    const freeTextAt = first + 2 * (freeTextColumn ? this.header.indexOf(freeTextColumn) : -1);
    const extra = end - first - 2 * this.width;
    let to = first;
    for (let cell = first + 2; cell < end; cell += 2) {
      const continues = prefix
        ? bytes[spans[cell]!] !== prefix.charCodeAt(0)
        : freeTextAt >= first && cell > freeTextAt && cell <= freeTextAt + extra;
      if (!continues) {
        to += 2;
        spans[to] = spans[cell]!;
      }
      spans[to + 1] = spans[cell + 1]!;
    }
    return to + 2 - first === 2 * this.width;
  }

  private fault(row: number, cause: string): Error {
    const { dialect, lines } = this.rows.scanner;
    return badRow(dialect, lines[row]!, 'malformed_row', cause);
  }
}
