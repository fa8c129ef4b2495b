// The loops that run for every row work on UTF-8 bytes, and most of them take a word of four bytes at a time.

export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const POINT = 0x2e;
export const ZERO = 0x30;
export const BACKSLASH = 0x5c;

// Each of these words holds one byte four times.
export const QUOTES = 0x22222222;
export const COMMAS = 0x2c2c2c2c;
export const ZEROS = 0x30303030;
export const SEMICOLONS = 0x3b3b3b3b;
export const BACKSLASHES = 0x5c5c5c5c;

/** A word may start at the last byte of a text, so a buffer has this much room after it. */
export const PADDING = 16;

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * Tests four bytes at once for a control character up to CR, or for the byte that `wanted` holds four times. Subtracting
 * from each byte sets its top bit if it was smaller. Only the lowest such bit is sure to be a hit.
 */
export const findHits = (word: number, wanted: number): number =>
  (((word ^ wanted) - 0x01010101) | (word - 0x0e0e0e0e)) & ~word & 0x80808080;

/** Gives the position, within its four bytes, of the first hit. */
export const findFirstHit = (hits: number): number => (Math.clz32(hits & -hits) >> 3) ^ 3;

/** Finds the next byte that is a control character up to CR, or the one in `wanted`. The text must have such a byte. */
export function findStop(view: DataView, from: number, wanted: number): number {
  for (let at = from; ; at = (at + 4) | 0) {
    const hits = findHits(view.getInt32(at, true), wanted);
    if (hits !== 0) return (at + findFirstHit(hits)) | 0;
  }
}

/** Copies a short text, several times as fast as `set` does. It may copy three bytes more, so both buffers need padding. */
export function copyWords(from: DataView, start: number, end: number, to: DataView, at: number): void {
  const shift = (at - start) | 0;
  for (let word = start; word < end; word = (word + 4) | 0)
    to.setInt32((word + shift) | 0, from.getInt32(word, true), true);
}

/** Joins lists of words, in memory that other threads can read too. */
export function concatWords(parts: Int32Array[]): Int32Array {
  const words = new Int32Array(
    new SharedArrayBuffer(parts.reduce((size, part) => size + part.byteLength, 0)),
  );
  let end = 0;
  for (const part of parts) {
    words.set(part, end);
    end += part.length;
  }
  return words;
}
