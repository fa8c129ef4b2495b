import {
  COMMA,
  COMMAS,
  copyWords,
  findFirstHit,
  findHits,
  LF,
  PADDING,
  QUOTE,
  QUOTES,
  SEMICOLONS,
  TAB,
  viewOf,
  ZERO,
  ZEROS,
} from '../model/bytes.ts';
import type { TextBytes } from '../model/decoded-record.ts';
import { FIGURE_BYTES, type Figure, writeFigure } from '../model/figure.ts';

/** A column of a table. A `trusted` one holds only what the product wrote. Any other may hold users' text. */
export type Heading = { name: string; trusted?: boolean };

/** Any cell may be a string. The other two forms save making one, where a table may have millions of rows. */
export type Cell = string | TextBytes | Figure;

/** There may be millions of rows, so `listRows` makes them one by one each time that it is called. */
export type Sheet = {
  headings: Heading[];
  listRows: () => Iterable<Cell[]>;
  /** What `writeCsvRows` gives, if it has already been called. */
  csvRows?: Uint8Array[] | undefined;
};

export const CSV_TYPE = 'text/csv; charset=utf-8';

const figureBytes = Buffer.alloc(FIGURE_BYTES);

export function toText(cell: Cell): string {
  if (typeof cell === 'string') return cell;
  if ('bytes' in cell) return cell.bytes.toString('utf8', cell.start, cell.end);
  return figureBytes.toString('latin1', 0, writeFigure(figureBytes, 0, cell.units, cell.decimals));
}

const PIECE_BYTES = 48 * 1024;
/** Node's own encoder is slow to start, and is quicker only for a string longer than this. */
const SHORT_CHARACTERS = 24;

const FORMULA = /^[=+\-@\t\r]/;
const SEPARATOR = /[",;\t\r\n]/;
const NEGATIVE_NUMBER = /^-\d{1,11}(\.\d+)?$/;
const SMALL_E = 0x65;
const CAPITAL_E = 0x45;
/** A spreadsheet rounds this many digits, or shows them with an exponent. */
const FRAGILE_DIGITS = 12;

const STARTS_FORMULA = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(FORMULA.test(String.fromCharCode(byte))),
);

/** Finds the next byte that is not a digit. Adding to each byte sets its top bit if it was more than nine. */
function skipDigits(view: DataView, from: number): number {
  for (let at = from; ; at = (at + 4) | 0) {
    const digits = view.getInt32(at, true) ^ ZEROS;
    const hits = (digits | (digits + 0x76767676)) & 0x80808080;
    if (hits !== 0) return (at + findFirstHit(hits)) | 0;
  }
}

/** Finds the next quote, comma, semicolon or control character. */
function findSeparator(view: DataView, from: number): number {
  for (let at = from; ; at = (at + 4) | 0) {
    const word = view.getInt32(at, true);
    const hits = findHits(word, QUOTES) | findHits(word, COMMAS) | findHits(word, SEMICOLONS);
    if (hits !== 0) return (at + findFirstHit(hits)) | 0;
  }
}

/** Collects rows as UTF-8. A cell is first copied as it is, because few need to be escaped. */
class CsvBuffer {
  private bytes = Buffer.allocUnsafe(2 * PIECE_BYTES);
  private view = viewOf(this.bytes);
  private length = 0;
  /** For each column, the last string that it had in this piece, and where that was written. */
  private readonly lastTexts: string[];
  private readonly lastSpans: Int32Array;
  private readonly isTrusted: boolean[];

  constructor(headings: Heading[]) {
    this.isTrusted = headings.map(({ trusted = false }) => trusted);
    this.lastTexts = headings.map(() => '');
    this.lastSpans = new Int32Array(2 * headings.length);
  }

  get isFull(): boolean {
    return this.length >= PIECE_BYTES;
  }

  addRow(row: Cell[]): void {
    for (let column = 0; column < row.length; column++) {
      const cell = row[column]!;
      const start = this.length;
      if (typeof cell === 'string') this.addText(cell, column);
      else if ('view' in cell) {
        this.addBytes(cell.view, cell.start, cell.end);
        this.escapeCell(start, column);
      } else this.length = writeFigure(this.reserve(FIGURE_BYTES), start, cell.units, cell.decimals);
      this.reserve(0)[this.length++] = COMMA;
    }
    this.bytes[this.length - 1] = LF;
  }

  take(): Uint8Array {
    const piece = Buffer.from(this.bytes.subarray(0, this.length));
    this.length = 0;
    this.lastTexts.fill('');
    return piece;
  }

  /** Makes room for a cell of this size. The padding also holds the quotes and the comma around it. */
  private reserve(size: number): Buffer {
    if (this.length + size + PADDING > this.bytes.length) {
      this.bytes = Buffer.concat([this.bytes], 2 * (this.length + size + PADDING));
      this.view = viewOf(this.bytes);
    }
    return this.bytes;
  }

  /** A kind, a currency or a file's name repeats down its column, and is then copied from the row above. */
  private addText(text: string, column: number): void {
    if (text === '') return;
    const { lastTexts, lastSpans, length: start } = this;
    if (text === lastTexts[column]) {
      this.addBytes(this.view, lastSpans[2 * column]!, lastSpans[2 * column + 1]!);
      return;
    }
    this.addString(text);
    this.escapeCell(start, column);
    lastTexts[column] = text;
    lastSpans[2 * column] = start;
    lastSpans[2 * column + 1] = this.length;
  }

  private addString(text: string): void {
    const size = text.length;
    const { length } = this;
    // A character takes at most three bytes.
    const bytes = this.reserve(3 * size);
    let at = 0;
    for (; at < size && size <= SHORT_CHARACTERS; at++) {
      // V8 has many kinds of string, and would look `text.charCodeAt` up again for each character.
      const code = String.prototype.charCodeAt.call(text, at);
      if (code > 0x7f) break;
      bytes[length + at] = code;
    }
    this.length += at === size ? size : bytes.write(text, length);
  }

  private addBytes(source: DataView, start: number, end: number): void {
    this.reserve(end - start);
    copyWords(source, start, end, this.view, this.length);
    this.length += end - start;
  }

  /** Keeps the last cell as text in a spreadsheet. A formula gets an apostrophe before it, and an id gets a tab after it. */
  private escapeCell(start: number, column: number): void {
    const { bytes, view, length: end } = this;
    if (this.isTrusted[column]) return;
    // Every search stops at this comma, so that none has to watch for the end.
    bytes[end] = COMMA;
    const digitsEnd = skipDigits(view, start);
    if (this.isFragileId(start, digitsEnd)) {
      bytes.copyWithin(start + 1, start, end);
      bytes[start] = QUOTE;
      bytes[end + 1] = TAB;
      bytes[end + 2] = QUOTE;
      this.length = end + 3;
    } else if (findSeparator(view, digitsEnd) < end || STARTS_FORMULA[bytes[start]!] === 1) {
      const text = bytes.toString('utf8', start, end);
      const isFormula = FORMULA.test(text) && !NEGATIVE_NUMBER.test(text);
      if (!isFormula && !SEPARATOR.test(text)) return;
      this.length = start;
      this.addString(`"${isFormula ? "'" : ''}${text.replaceAll('"', '""')}"`);
    }
  }

  /** Tells whether a spreadsheet would round the last cell's digits, strip their zeros or take them for an exponent. */
  private isFragileId(start: number, digitsEnd: number): boolean {
    const { bytes, view, length: end } = this;
    if (digitsEnd === end) return end - start >= FRAGILE_DIGITS || (end - start > 1 && bytes[start] === ZERO);
    const hasE = digitsEnd > start && (bytes[digitsEnd] === SMALL_E || bytes[digitsEnd] === CAPITAL_E);
    return hasE && digitsEnd + 1 < end && skipDigits(view, digitsEnd + 1) === end;
  }
}

/** Writes the rows of a table without its header. */
export function* writeCsvRows({ headings, listRows }: Sheet): Generator<Uint8Array> {
  const buffer = new CsvBuffer(headings);
  for (const row of listRows()) {
    buffer.addRow(row);
    if (buffer.isFull) yield buffer.take();
  }
  yield buffer.take();
}

/** Writes a table, in pieces, as CSV that is safe to open in a spreadsheet. */
export function* writeCsv(sheet: Sheet): Generator<Uint8Array> {
  const names = sheet.headings.map(({ name }) => name);
  yield Buffer.from('\uFEFF');
  yield* writeCsvRows({ headings: names.map((name) => ({ name })), listRows: () => [names] });
  yield* sheet.csvRows ?? writeCsvRows(sheet);
}
