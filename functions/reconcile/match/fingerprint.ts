import { Amounts } from '../read/amounts.ts';
import type { FieldColumn } from '../read/records.ts';
import { viewOf } from '../read/scanner.ts';
import { BATCH_RECORDS, type Cells } from '../read/table.ts';

export const SEED_WORDS = 3;

/**
 * A 96-bit running hash of each record of a batch. A word enters one of three lanes and is stirred into the
 * other two, so later words cannot undo a difference. Every step can be reversed, so none loses one.
 */
export class Fingerprints {
  private readonly lanes = new Int32Array(3 * BATCH_RECORDS);
  private readonly seed: Int32Array;
  /** Amounts are hashed as the eight bytes of their doubles. */
  private readonly doubles = Int32Array.from({ length: 2 * BATCH_RECORDS }, (_, at) => 8 * ((at + 1) >> 1));
  private count = 0;

  constructor(seed: Int32Array) {
    this.seed = seed;
  }

  start(count: number): void {
    const { lanes } = this;
    this.count = count;
    lanes.set(this.seed);
    for (let filled = 3; filled < 3 * count; filled *= 2)
      lanes.copyWithin(filled, 0, Math.min(filled, 3 * count - filled));
  }

  add(column: FieldColumn): void {
    const values = column();
    if (!(values instanceof Amounts)) {
      absorb(this.lanes, values.view, values.spans, 0, this.count);
      return;
    }
    const view = new DataView(values.micros.buffer);
    let from = 0;
    for (const row of values.largeRows(this.count)) {
      absorb(this.lanes, view, this.doubles, from, row);
      // Longer than any double, so never equal to one.
      const text = values.text(row).padEnd(12);
      const spans = new Int32Array(2 * row + 2).fill(text.length, -1);
      absorb(this.lanes, viewOf(Buffer.from(`${text}    `)), spans, row, row + 1);
      from = row + 1;
    }
    absorb(this.lanes, view, this.doubles, from, this.count);
  }

  /** A hash of what was added so far, never zero, for each record. */
  tags(out: Int32Array): void {
    const { lanes, count } = this;
    for (let row = 0; row < count; row++)
      out[row] = finish(lanes[3 * row]!, lanes[3 * row + 1]!, lanes[3 * row + 2]!) || 1;
  }

  /** Appends the tag and a 64-bit fingerprint of each record not flagged in `except`, and returns the new end. */
  write(out: Int32Array, from: number, tags: Int32Array, except: Uint8Array): number {
    const { lanes, count } = this;
    let to = from;
    for (let row = 0; row < count; row++) {
      if (except[row] === 1) continue;
      const a = lanes[3 * row]!;
      const b = lanes[3 * row + 1]!;
      const c = lanes[3 * row + 2]!;
      out[to] = tags[row]!;
      out[to + 1] = finish(a, b, c);
      out[to + 2] = finish(c, a, b);
      to += 3;
    }
    return to;
  }
}

function absorb(lanes: Int32Array, view: DataView, spans: Cells['spans'], from: number, to: number): void {
  for (let row = from; row < to; row++) {
    let a = lanes[3 * row]!;
    let b = lanes[3 * row + 1]!;
    let c = lanes[3 * row + 2]!;
    let at = spans[2 * row]!;
    // The length goes in first, which keeps `a,b` + `c` apart from `a` + `b,c`.
    let left = (spans[2 * row + 1]! - at) | 0;
    b ^= left;
    do {
      let word = left > 0 ? view.getInt32(at, true) : 0;
      if (left < 4) word &= (1 << (left << 3)) - 1;
      a = Math.imul(a ^ word, 0x85ebca6b);
      a ^= a >>> 15;
      b = Math.imul((b + a) | 0, 0x2c1b3c6d);
      b ^= b >>> 13;
      c = Math.imul(c ^ b, 0x297a2d39);
      a = (a + (c ^ (c >>> 16))) | 0;
      at = (at + 4) | 0;
      left = (left - 4) | 0;
    } while (left > 0);
    lanes[3 * row] = a;
    lanes[3 * row + 1] = b;
    lanes[3 * row + 2] = c;
  }
}

function finish(a: number, b: number, c: number): number {
  let hash = Math.imul(a ^ (a >>> 16), 0x7feb352d) ^ b;
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b) ^ c;
  return hash ^ (hash >>> 16);
}
