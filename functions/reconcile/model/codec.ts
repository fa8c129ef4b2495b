import { findStop, PADDING, TAB } from './bytes.ts';
import { formatDecimal } from './money.ts';
import type { MoneyRecord } from './record.ts';

// An encoded record is one line of cells, which are escaped and joined as the parts of a key are:
//   key parts, amount, currency, fields, shown columns, and `absent` or nothing
// Pushed records are stored in this form, so it must not change.

export const ABSENT = 'absent';

/** What a decoder must know about the records of one source. */
export type Encoding = { source: string; keyParts: number; fields: string[]; shown?: string[] };

/** Some encoded records as UTF-8, each ended by a line feed. Bytes can be shared between threads, and take no heap. */
export type EncodedRecords = {
  encoding: Encoding;
  /** Its buffer has `PADDING` after it. */
  bytes: Uint8Array;
  /** Where each record starts in `bytes`, and once more for the end. */
  starts: Uint32Array;
  /** The line of each record in its file. */
  lines: Uint32Array;
};

/** Makes room for records. With `isShared`, they can go to another thread without being copied. */
export function allocateRecords(
  encoding: Encoding,
  count: number,
  size: number,
  isShared: boolean,
): EncodedRecords {
  const memory = new (isShared ? SharedArrayBuffer : ArrayBuffer)(8 * count + 4 + size + PADDING);
  const starts = new Uint32Array(memory, 4 * count, count + 1);
  starts[count] = size;
  return {
    encoding,
    bytes: new Uint8Array(memory, 8 * count + 4, size),
    starts,
    lines: new Uint32Array(memory, 0, count),
  };
}

export function copyRecords(
  { encoding, bytes, starts, lines }: EncodedRecords,
  isShared: boolean,
): EncodedRecords {
  const copy = allocateRecords(encoding, lines.length, bytes.length, isShared);
  copy.bytes.set(bytes);
  copy.starts.set(starts);
  copy.lines.set(lines);
  return copy;
}

/** Gives a view from which any word of the records can be read. */
export const viewOfRecords = ({ bytes }: EncodedRecords): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length + PADDING);

/** Gives the position of the tab that ends `count` cells, of which the first starts at `start`. */
export function findEndOfCells(view: DataView, start: number, count: number): number {
  let at = start - 1;
  for (let left = count; left > 0; ) {
    at = findStop(view, at + 1, 0);
    if (view.getUint8(at) === TAB) left--;
  }
  return at;
}

export const isAbsent = ({ bytes, starts }: EncodedRecords, index: number): boolean =>
  bytes[starts[index + 1]! - 2] !== TAB;

/** Counts the records that moved money. */
export function countMoved(records: EncodedRecords): number {
  let count = 0;
  for (let index = 0; index < records.lines.length; index++) if (!isAbsent(records, index)) count++;
  return count;
}

/** Encodes a record's key and amount. Records that share this identity are duplicates of each other. */
export const encodeIdentity = ({ key, amount }: MoneyRecord): string => `${key}\t${formatDecimal(amount)}\t`;

/** Cuts the identity out of an encoded record. */
export const sliceIdentity = (text: string, keyParts: number): string =>
  `${text.split('\t', keyParts + 1).join('\t')}\t`;
