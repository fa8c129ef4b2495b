import { isUtf8 } from 'node:buffer';
import { badRow, NAME_THE_ENCODING, type Place } from './faults.ts';
import { MAX_COLUMNS, MAX_ROW_BYTES, MIB } from './limits.ts';

export type Dialect = Place & {
  delimiter: string;
  /** A quote is an ordinary character. */
  unquoted?: boolean;
  /** The encoding of text that is scanned as it is, without first becoming UTF-8. */
  nativeEncoding?: string | undefined;
};

export const BATCH_ROWS = 1024;
/** The rows of a batch start within this many bytes, so they stay in cache and their offsets fit 16 bits. */
const BATCH_BYTES = 0xffff;
const FEED_BYTES = 256 * 1024;
/** Words are read past the end of the text. */
export const PADDING = 16;

const LF = 0x0a;
const CR = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The position of the next byte that is a control character up to CR, or the one repeated in `wanted`. */
function seek(view: DataView, from: number, wanted: number): number {
  for (let at = from; ; at += 4) {
    const word = view.getInt32(at, true);
    const hits = (((word ^ wanted) - 0x01010101) | (word - 0x0e0e0e0e)) & ~word & 0x80808080;
    if (hits !== 0) return at + ((31 - Math.clz32(hits & -hits)) >> 3);
  }
}

/** Cuts delimited text into batches of rows. A cell is a span of `bytes`: nothing is allocated for it. */
export class Scanner {
  bytes = Buffer.alloc(0);
  view = viewOf(this.bytes);
  /** The start and end of each cell. */
  readonly spans = new Int32Array(2 * (BATCH_BYTES + MAX_COLUMNS + 2));
  /** For each row, and once more for the end: its first index in `spans`, its position in `bytes` and its line. */
  readonly firsts = new Int32Array(BATCH_ROWS + 1);
  readonly starts = new Int32Array(BATCH_ROWS + 1);
  readonly lines = new Int32Array(BATCH_ROWS + 1);
  count = 0;
  /** How much text came before `bytes`. */
  offset = 0;
  readonly dialect: Dialect;
  private length = 0;
  private readonly escaped: number[] = [];

  constructor(dialect: Dialect, line = 1) {
    this.dialect = dialect;
    this.lines[0] = line;
  }

  /** Takes more text, and calls `onBatch` for the rows that it completes. */
  write(chunk: Uint8Array, onBatch: () => void): void {
    for (let at = 0; at < chunk.length; at += FEED_BYTES) {
      this.append(chunk.subarray(at, at + FEED_BYTES));
      while (this.next(false)) onBatch();
    }
  }

  end(onBatch: () => void): void {
    while (this.next(true)) onBatch();
  }

  /** The cells of one row of the batch, as text. */
  row(row: number): string[] {
    const cells = [];
    for (let cell = this.firsts[row]!; cell < this.firsts[row + 1]!; cell += 2) {
      cells.push(this.decode(this.bytes, this.spans[cell]!, this.spans[cell + 1]!));
    }
    return cells;
  }

  decode(bytes: Buffer, start: number, end: number): string {
    const { nativeEncoding } = this.dialect;
    if (!nativeEncoding) return bytes.toString('utf8', start, end);
    return new TextDecoder(nativeEncoding).decode(bytes.subarray(start, end));
  }

  private append(chunk: Uint8Array): void {
    const done = this.starts[this.count]!;
    const rest = this.bytes.subarray(done, this.length);
    if (rest.length > MAX_ROW_BYTES) {
      const cause = `longer than the limit of ${MAX_ROW_BYTES / MIB} MiB. Is a quote left open, or is this not text?`;
      throw badRow(this.dialect, this.lines[this.count]!, 'row_too_long', cause);
    }
    this.length = rest.length + chunk.length;
    if (this.length + PADDING > this.bytes.length) {
      this.bytes = Buffer.alloc(2 * this.length + PADDING);
      this.view = viewOf(this.bytes);
    }
    this.bytes.set(rest);
    this.bytes.set(chunk, rest.length);
    // Every search stops at this line feed, so that none has to watch for the end.
    this.bytes[this.length] = LF;
    this.offset += done;
    this.starts[this.count] = 0;
  }

  private next(final: boolean): boolean {
    this.starts[0] = this.starts[this.count]!;
    this.lines[0] = this.lines[this.count]!;
    this.count = this.scan(
      final ? this.length + 2 : this.length,
      this.length,
      this.dialect.delimiter.charCodeAt(0),
    );
    if (this.count === 0) return false;
    if (this.starts[this.count]! > this.length) this.starts[this.count] = this.length;
    if (!this.dialect.nativeEncoding) this.checkEncoding();
    for (const cell of this.escaped) if (cell < this.firsts[this.count]!) this.undouble(cell);
    return true;
  }

  /** Finds whole rows, which are those that end before `horizon`, and returns how many. */
  private scan(horizon: number, length: number, delimiter: number): number {
    const { bytes, view, spans, firsts, starts, lines } = this;
    const delimiters = Math.imul(delimiter, 0x01010101);
    const quote = this.dialect.unquoted ? -1 : QUOTE;
    const lineStep = this.dialect.unit === 'line' ? 1 : 0;
    const stop = Math.min(length, starts[0]! + BATCH_BYTES);
    let at = starts[0]!;
    let line = lines[0]!;
    let cell = 0;
    let row = 0;
    this.escaped.length = 0;
    while (at < stop && row < BATCH_ROWS) {
      let byte = 0;
      do {
        let start = at;
        byte = bytes[at]!;
        while (byte === SPACE) byte = bytes[++at]!;
        if (byte === quote) {
          start = at + 1;
          for (;;) {
            at = seek(view, at + 1, 0x22222222);
            byte = bytes[at]!;
            if (byte === QUOTE) {
              if (bytes[at + 1] !== QUOTE) break;
              if (this.escaped.at(-1) !== cell) this.escaped.push(cell);
              at++;
            } else if (at >= length) {
              return horizon > length ? this.refuse(row, 'a quote is never closed.') : row;
            } else if (byte === LF || (byte === CR && bytes[at + 1] !== LF)) line += lineStep;
          }
          spans[cell + 1] = at;
          do byte = bytes[++at]!;
          while (byte !== delimiter && (byte === SPACE || byte === 9));
          if (byte !== delimiter && byte !== LF && byte !== CR) {
            return this.refuse(
              row,
              'text follows a closing quote. A quote within a quoted cell must be doubled.',
            );
          }
        } else {
          for (; ; at++) {
            at = seek(view, at, delimiters);
            byte = bytes[at]!;
            if (byte === delimiter || byte === LF || byte === CR) break;
          }
          spans[cell + 1] = at;
        }
        spans[cell] = start;
        cell += 2;
        at++;
      } while (byte === delimiter);
      if (byte === CR && bytes[at] === LF) at++;
      if (at > horizon) break;
      if (cell - firsts[row]! > 2 * MAX_COLUMNS)
        return this.refuse(row, `more than the limit of ${MAX_COLUMNS} cells.`);
      firsts[++row] = cell;
      starts[row] = at;
      lines[row] = ++line;
    }
    return row;
  }

  /** Rows before a malformed one are delivered first, so that the earliest fault is the one reported. */
  private refuse(row: number, cause: string): number {
    if (row > 0) return row;
    throw badRow(this.dialect, this.lines[0]!, 'malformed_row', cause);
  }

  private undouble(cell: number): void {
    const { bytes, spans } = this;
    let to = spans[cell]!;
    for (let from = to; from < spans[cell + 1]!; from += bytes[to++] === QUOTE ? 2 : 1)
      bytes[to] = bytes[from]!;
    spans[cell + 1] = to;
  }

  private checkEncoding(): void {
    const isText = (from: number, to: number): boolean =>
      isUtf8(this.bytes.subarray(this.starts[from], this.starts[to]));
    if (isText(0, this.count)) return;
    const line = this.lines.find((_, row) => !isText(row, row + 1))!;
    throw badRow(this.dialect, line, 'bad_encoding', `the text is not UTF-8. ${NAME_THE_ENCODING}`);
  }
}
