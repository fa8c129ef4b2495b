import type { Fault } from '../../../shared/fault.ts';
import { badRow } from './faults.ts';
import { BATCH_ROWS, PADDING, type Scanner, viewOf } from './scanner.ts';

// Rows are read a batch and a column at a time. Short loops over typed arrays allocate nothing,
// keep the processor's branch predictor right, and are compiled within the first few batches.

/** A row may stand for two records. */
export const BATCH_RECORDS = 2 * BATCH_ROWS;

/** One text cell for each selected row, as a start and an end in `bytes`. */
export type Cells = { bytes: Buffer; view: DataView; spans: Int32Array };

/** Gives a column of the rows that are now selected. */
export type Column<Values> = () => Values;

export function newCells(): Cells {
  const bytes = Buffer.alloc(PADDING);
  return { bytes, view: viewOf(bytes), spans: new Int32Array(2 * BATCH_RECORDS) };
}

/** Makes room for `size` bytes, keeping those that are there. */
export function reserve(cells: Cells, size: number): void {
  if (size + PADDING <= cells.bytes.length) return;
  cells.bytes = Buffer.concat([cells.bytes], 2 * size + PADDING);
  cells.view = viewOf(cells.bytes);
}

const EDGE = new Uint8Array(256);
for (const char of ' \t\r\n') EDGE[char.charCodeAt(0)] = 3;
for (const char of '=N\\`\xc2') EDGE[char.charCodeAt(0)] = 1;
EDGE[0xa0] = 2;
const NO_BREAK_SPACE = 0xc2a0;
const NULL = 0x4e554c4c;
const BACKSLASH_N = 0x5c4e;
const EQUALS_QUOTE = 0x3d22;

/** The selected rows of a scanner's batch. */
export class Table {
  readonly scanner: Scanner;
  /** The scanner's row for each selected one. */
  readonly rows = new Int32Array(BATCH_RECORDS);
  count = 0;
  private version = 0;
  private readonly prefix: number;
  private readonly known = new Map<string, Column<Cells>>();

  constructor(scanner: Scanner, prefix = '') {
    this.scanner = scanner;
    this.prefix = prefix ? prefix.charCodeAt(0) : -1;
  }

  /** Declares that `rows` has changed. */
  select(count: number): void {
    this.count = count;
    this.version++;
  }

  keep(wanted: (row: number) => boolean): void {
    let kept = 0;
    for (let row = 0; row < this.count; row++) if (wanted(row)) this.rows[kept++] = this.rows[row]!;
    if (kept < this.count) this.select(kept);
  }

  /** A column that `fill` computes once for each selection, and only if it is asked for. */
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
    const column =
      this.known.get(String(indexes)) ??
      this.column(newCells(), (cells) => {
        cells.bytes = this.scanner.bytes;
        cells.view = this.scanner.view;
        for (const index of indexes)
          if (this.gather(cells.spans, 2 * index, index === indexes[0]) === 0) break;
      });
    this.known.set(String(indexes), column);
    return column;
  }

  text(cells: Cells, row: number): string {
    return this.scanner.decode(cells.bytes, cells.spans[2 * row]!, cells.spans[2 * row + 1]!);
  }

  fault(row: number, code: string, cause: string): Fault {
    return badRow(this.scanner.dialect, this.scanner.lines[this.rows[row]!]!, code, cause);
  }

  /** Fills `out` from one column, everywhere or only where it is blank. Returns how many it left blank. */
  private gather(out: Int32Array, column: number, everywhere: boolean): number {
    const { bytes, spans, firsts } = this.scanner;
    const { rows, count } = this;
    let blanks = 0;
    for (let row = 0; row < count; row++) {
      if (!everywhere && out[2 * row] !== out[2 * row + 1]) continue;
      const cell = firsts[rows[row]!]! + column;
      const start = spans[cell]!;
      const end = spans[cell + 1]!;
      out[2 * row] = start;
      out[2 * row + 1] = end;
      if (start === end) blanks++;
      else if ((EDGE[bytes[start]!]! & 1) | (EDGE[bytes[end - 1]!]! & 2)) blanks += this.unwrap(out, 2 * row);
    }
    return blanks;
  }

  /** Narrows a cell to its content: no spaces, prefix or `="…"`, and nothing for NULL or `\N`. Returns 1 if blank. */
  private unwrap(out: Int32Array, at: number): number {
    const { bytes, view, dialect } = this.scanner;
    const space = dialect.nativeEncoding ? -1 : NO_BREAK_SPACE;
    let start = out[at]!;
    let end = out[at + 1]!;
    if (bytes[start] === this.prefix) start++;
    if (end - start >= 3 && view.getUint16(start) === EQUALS_QUOTE && bytes[end - 1] === 0x22) {
      start += 2;
      end--;
    }
    while (start < end) {
      if (EDGE[bytes[start]!] === 3) start++;
      else if (EDGE[bytes[end - 1]!] === 3) end--;
      else if (end - start < 2) break;
      else if (view.getUint16(start) === space) start += 2;
      else if (view.getUint16(end - 2) === space) end -= 2;
      else break;
    }
    if (end - start === 4 && view.getInt32(start) === NULL) end = start;
    if (end - start === 2 && view.getUint16(start) === BACKSLASH_N) end = start;
    out[at] = start;
    out[at + 1] = end;
    return start === end ? 1 : 0;
  }
}

/** Each row's cells of several columns as one, with a line feed after each. */
export function joined(table: Table, parts: Column<Cells>[]): Column<Cells> {
  return table.column(newCells(), (out) => {
    const columns = parts.map((part) => part());
    let to = 0;
    for (let row = 0; row < table.count; row++) {
      out.spans[2 * row] = to;
      for (const { view, spans } of columns) {
        const start = spans[2 * row]!;
        const length = spans[2 * row + 1]! - start;
        reserve(out, to + length + 1);
        for (let at = 0; at < length; at += 4)
          out.view.setInt32(to + at, view.getInt32(start + at, true), true);
        to += length;
        out.bytes[to++] = 0x0a;
      }
      out.spans[2 * row + 1] = to;
    }
  });
}
