import { closeSync, openSync, readSync } from 'node:fs';
import { copyWords, PADDING, viewOf } from '../../model/bytes.ts';
import type { SecondPass } from '../batch/batch-reader.ts';
import { BATCH_ROWS } from '../batch/cells.ts';
import type { Chunks } from '../files/bytes.ts';
import type { Rows } from './rows.ts';
import { findPlainPath, readRowText, type TableFile } from './table-file.ts';

/** Where some rows are within the text that `readRowText` gives, in order. */
export type RowPositions = { starts: Float64Array; ends: Float64Array; lines: Uint32Array };

/** The rows of one batch. */
type Page = {
  start: number;
  end: number;
  /** The low 16 bits of each row's position. A batch is small enough for these to give its distance from `start`. */
  starts: Uint16Array;
  /** Zero for a row that gave no record. */
  hashes: Int32Array;
  /** The line of each row, or only that of the first when no row spans several lines. */
  lines: Int32Array | number;
};

/** Finds rows again by the hashes of their keys, and takes six bytes a row. */
export class RowIndex {
  private readonly pages: Page[] = [];

  add({ scanner, selected, count }: Rows, recordHashes: Int32Array): void {
    if (count === 0) return;
    const { starts, lines, offset, count: length } = scanner;
    const buffer = new ArrayBuffer(6 * length);
    const page = {
      start: offset + starts[0]!,
      end: offset + starts[length]!,
      hashes: new Int32Array(buffer, 0, length),
      starts: new Uint16Array(buffer, 4 * length),
      lines: lines[length]! - lines[0]! === length ? lines[0]! : lines.slice(0, length),
    };
    for (let record = 0; record < count; record++) page.hashes[selected[record]!] = recordHashes[record]!;
    page.starts.set(starts.subarray(0, length));
    this.pages.push(page);
  }

  find(select: SecondPass['select']): RowPositions {
    const indexes = new Int32Array(BATCH_ROWS);
    const rowsByPage = this.pages.map(({ hashes }) => indexes.slice(0, select(hashes, indexes)));
    const count = rowsByPage.reduce((total, rows) => total + rows.length, 0);
    const positions = {
      starts: new Float64Array(count),
      ends: new Float64Array(count),
      lines: new Uint32Array(count),
    };
    let next = 0;
    for (const [at, rows] of rowsByPage.entries()) {
      locateRows(this.pages[at]!, rows, positions, next);
      next += rows.length;
    }
    return positions;
  }
}

/** Writes the positions of some rows of a page, from the index `from` on. */
function locateRows(
  { start, end, starts, lines }: Page,
  rows: Int32Array,
  out: RowPositions,
  from: number,
): void {
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    out.starts[from + at] = start + ((starts[row]! - starts[0]!) & 0xffff);
    out.ends[from + at] = row + 1 < starts.length ? start + ((starts[row + 1]! - starts[0]!) & 0xffff) : end;
    out.lines[from + at] = typeof lines === 'number' ? lines + row : lines[row]!;
  }
}

const PIECE_BYTES = 65_536;
/** One read by position costs about as much as streaming this many bytes. */
const BYTES_PER_READ = 4096;

/** Gives the text of these rows alone, in pieces that are valid until the next is asked for. */
export function readRowsAt(table: TableFile, positions: RowPositions, keptText?: Uint8Array[]): Chunks {
  const path = findPlainPath(table);
  const areFew = positions.ends.at(-1)! > BYTES_PER_READ * positions.ends.length;
  if (path && areFew) return readByPosition(positions, path, table.range?.start ?? table.layout.start);
  return cutFromStream(positions, keptText ?? readRowText(table));
}

function* readByPosition(
  { starts, ends }: RowPositions,
  path: string,
  offset: number,
): Generator<Uint8Array> {
  const file = openSync(path, 'r');
  try {
    let piece = Buffer.allocUnsafe(PIECE_BYTES);
    let length = 0;
    for (let row = 0; row < starts.length; row++) {
      const size = ends[row]! - starts[row]!;
      if (length + size > piece.length) {
        yield piece.subarray(0, length);
        length = 0;
        if (size > piece.length) piece = Buffer.allocUnsafe(size);
      }
      length += readSync(file, piece, length, size, offset + starts[row]!);
    }
    yield piece.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** Cuts rows out of a text that comes in chunks, and joins them. */
class RowCutter {
  private readonly positions: RowPositions;
  private piece = Buffer.allocUnsafe(0);
  private length = 0;
  private row = 0;
  private chunkStart = 0;

  constructor(positions: RowPositions) {
    this.positions = positions;
  }

  get isDone(): boolean {
    return this.row === this.positions.starts.length;
  }

  get isFull(): boolean {
    return this.length >= PIECE_BYTES;
  }

  write(chunk: Uint8Array): void {
    const { starts, ends } = this.positions;
    const { chunkStart } = this;
    const chunkEnd = chunkStart + chunk.length;
    if (this.length + chunk.length > this.piece.length)
      this.piece = Buffer.concat([this.piece], PIECE_BYTES + chunk.length);
    const from = viewOf(chunk);
    const to = viewOf(this.piece);
    this.chunkStart = chunkEnd;
    for (; this.row < starts.length && starts[this.row]! < chunkEnd; this.row++) {
      const start = Math.max(starts[this.row]! - chunkStart, 0) | 0;
      const end = Math.min(ends[this.row]! - chunkStart, chunk.length) | 0;
      // A chunk has no padding, so its last row cannot be copied by words.
      if (end + PADDING <= chunk.length) copyWords(from, start, end, to, this.length);
      else this.piece.set(chunk.subarray(start, end), this.length);
      this.length += end - start;
      // The rest of this row is in the next chunk.
      if (ends[this.row]! > chunkEnd) break;
    }
  }

  take(): Uint8Array {
    const piece = this.piece.subarray(0, this.length);
    this.length = 0;
    return piece;
  }
}

async function* cutFromStream(positions: RowPositions, text: Chunks): AsyncGenerator<Uint8Array> {
  const cutter = new RowCutter(positions);
  for await (const chunk of text) {
    cutter.write(chunk);
    if (cutter.isFull || cutter.isDone) yield cutter.take();
    if (cutter.isDone) return;
  }
}
