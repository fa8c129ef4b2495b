import type { Fault } from '../../../../shared/fault.ts';
import { copyWords, LF, QUOTE, TAB } from '../../model/bytes.ts';
import { BATCH_RECORDS, bytesAt, type Cells, createCells, growCells, spanOf } from '../batch/cells.ts';
import { badRow } from '../faults.ts';
import { MAY_START_WRAPPING, mayEndWrapping, type Scanner } from './scanner.ts';

/** Gives a column's values for the rows that are now selected. */
export type Column<Values> = () => Values;

const isSpace = (byte: number): boolean => byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
// These are the bytes of a few short texts, read as one big-endian number.
const NO_BREAK_SPACE = 0xc2a0;
const NULL = 0x4e554c4c;
const BACKSLASH_N = 0x5c4e;
const EQUALS_QUOTE = 0x3d22;

/** The rows of a scanner's batch that are selected. Elsewhere, a `row` is an index into this selection. */
export class Rows {
  readonly scanner: Scanner;
  /** The scanner's row for each selected one. A row that gives several records is here several times. */
  readonly selected = new Int32Array(BATCH_RECORDS);
  count = 0;
  /** The index of each selected row's first cell. */
  private readonly firsts = new Int32Array(BATCH_RECORDS);
  /** Goes up with each new selection, so that a column knows when it is out of date. */
  private version = 0;
  private readonly prefix: number;
  private readonly columnsByIndexes = new Map<string, Column<Cells>>();

  constructor(scanner: Scanner, prefix = '') {
    this.scanner = scanner;
    this.prefix = prefix ? prefix.charCodeAt(0) : -1;
  }

  /** Call this after writing `count` rows to `selected`. */
  select(count: number): void {
    const { selected, firsts } = this;
    const all = this.scanner.firsts;
    for (let row = 0; row < count; row++) firsts[row] = all[selected[row]!]! >> 1;
    this.count = count;
    this.version++;
  }

  keep(wanted: (row: number) => boolean): void {
    let kept = 0;
    for (let row = 0; row < this.count; row++) if (wanted(row)) this.selected[kept++] = this.selected[row]!;
    if (kept < this.count) this.select(kept);
  }

  /** Makes a column that `fill` computes once for each selection, and only if it is asked for. */
  column<Values>(values: Values, fill: (values: Values) => void): Column<Values> {
    let version = -1;
    return () => {
      if (version !== this.version) fill(values);
      version = this.version;
      return values;
    };
  }

  /** In each row, the first of these columns that is not blank. */
  cells(indexes: number[]): Column<Cells> {
    if (this.columnsByIndexes.has(String(indexes))) return this.columnsByIndexes.get(String(indexes))!;
    const { scanner, firsts } = this;
    let copied: Cells | undefined;
    const column = this.column(createCells(0), (cells) => {
      // Most columns need nothing done, and are read where the scanner left them.
      const asScanned = indexes.length === 1 && scanner.wrapped[indexes[0]!] === 0;
      cells.bytes = scanner.bytes;
      cells.view = scanner.view;
      if (asScanned) {
        cells.spans = scanner.spans;
        cells.firsts = firsts;
        cells.column = indexes[0]!;
        return;
      }
      copied ??= createCells();
      cells.spans = copied.spans;
      cells.firsts = copied.firsts;
      cells.column = 0;
      for (const [at, index] of indexes.entries()) {
        const blanks = this.fillSpans(copied.spans, index, at === 0);
        if (blanks === 0) break;
      }
    });
    this.columnsByIndexes.set(String(indexes), column);
    return column;
  }

  text(cells: Cells, row: number): string {
    return this.scanner.decode(bytesAt(cells, row));
  }

  lineOf(row: number): number {
    return this.scanner.lines[this.selected[row]!]!;
  }

  fault(row: number, code: string, cause: string): Fault {
    return badRow(this.scanner.dialect, this.lineOf(row), code, cause);
  }

  /** Fills `out` from one column, everywhere or only where it is blank. Returns how many it left blank. */
  private fillSpans(out: Int32Array, column: number, everywhere: boolean): number {
    const { bytes, spans } = this.scanner;
    const { firsts, count, prefix } = this;
    let blanks = 0;
    for (let row = 0; row < count; row++) {
      const to = row << 1;
      if (!everywhere && out[to] !== out[to | 1]) continue;
      const span = spanOf(firsts, column, row);
      let start = spans[span]!;
      let end = spans[span | 1]!;
      // WeChat Pay puts a prefix before most cells and Alipay a tab after them, so those two skip the general case.
      if (start < end && bytes[start] === prefix) start++;
      if (start < end && bytes[end - 1] === TAB) end--;
      out[to] = start;
      out[to | 1] = end;
      if (start === end) blanks++;
      else if (MAY_START_WRAPPING[bytes[start]!] === 1 || mayEndWrapping(bytes[end - 1]!))
        blanks += this.unwrap(out, to);
    }
    return blanks;
  }

  /** Strips spaces, the prefix and `="…"` from a cell, and makes NULL or `\N` blank. Returns 1 if it is then blank. */
  private unwrap(out: Int32Array, at: number): number {
    const { bytes, view, dialect } = this.scanner;
    const space = dialect.nativeEncoding ? -1 : NO_BREAK_SPACE;
    let start = out[at]!;
    let end = out[at + 1]!;
    while (start < end) {
      const word = end - start < 2 ? 0 : view.getUint16(start);
      if (isSpace(bytes[start]!) || bytes[start] === this.prefix) start++;
      else if (isSpace(bytes[end - 1]!)) end--;
      else if (word === space) start += 2;
      else if (word !== 0 && view.getUint16(end - 2) === space) end -= 2;
      else if (word === EQUALS_QUOTE && end - start > 2 && bytes[end - 1] === QUOTE) {
        start += 2;
        end--;
      } else break;
    }
    if (end - start === 4 && view.getInt32(start) === NULL) end = start;
    if (end - start === 2 && view.getUint16(start) === BACKSLASH_N) end = start;
    out[at] = start;
    out[at + 1] = end;
    return start === end ? 1 : 0;
  }
}

/** Makes a column of copies: each row's cells of several columns, with a line feed after each. */
export function joinColumns(rows: Rows, parts: Column<Cells>[]): Column<Cells> {
  return rows.column(createCells(0), (out) => {
    if (out.spans.length === 0) out.spans = new Int32Array(2 * BATCH_RECORDS);
    const columns = parts.map((part) => part());
    let to = 0;
    for (let row = 0; row < rows.count; row++) {
      out.spans[2 * row] = to;
      for (const { view, spans, firsts, column } of columns) {
        const span = spanOf(firsts, column, row);
        const start = spans[span]!;
        const length = spans[span + 1]! - start;
        growCells(out, to + length + 1);
        copyWords(view, start, start + length, out.view, to);
        to += length;
        out.bytes[to++] = LF;
      }
      out.spans[2 * row + 1] = to;
    }
  });
}
