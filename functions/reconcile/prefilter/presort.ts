import { copyWords } from '../model/bytes.ts';
import { allocateRecords, type EncodedRecords, findEndOfCells, viewOfRecords } from '../model/codec.ts';

// The matcher sorts records by key, and the report then reads each in that order. With millions of records, nearly every
// step of that would miss the cache. So each thread first lays out what it has found in order of key, and the matcher's
// sort only has to merge those lists.

/** One step sorts 64-bit integers, each of which has this many bytes of a key and then 24 bits for a record's index. */
const STEP_BYTES = 5;
const INDEX_BITS = 24;
const INDEX_MASK = 2 ** INDEX_BITS - 1;
/** Keys that agree for longer than this are left to the matcher. */
const MAX_DEPTH = 200;

/**
 * The start of a key for which this sort is exact, so that a binary search for it is safe. The sort cannot tell a zero
 * byte from the end of a key, stops at `MAX_DEPTH`, and orders characters past U+D7FF differently from JavaScript.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: only the zero byte is left out
export const SORTED_PREFIX = /^[\x01-\ud7ff]{0,60}/;

/** Sorts records by a few bytes of their keys, natively, and then sorts those that tie by the next few. */
class KeySorter {
  private readonly bytes: Uint8Array;
  private readonly starts: Uint32Array;
  private readonly keyEnds: Uint32Array;
  private readonly entries: BigUint64Array;
  /** The same memory as `entries`. The second word of each is the more significant. */
  private readonly words: Uint32Array;

  constructor(records: EncodedRecords) {
    const { bytes, starts, lines, encoding } = records;
    const view = viewOfRecords(records);
    this.bytes = bytes;
    this.starts = starts;
    this.keyEnds = new Uint32Array(lines.length);
    this.entries = new BigUint64Array(lines.length);
    this.words = new Uint32Array(this.entries.buffer);
    for (let index = 0; index < lines.length; index++) {
      this.keyEnds[index] = findEndOfCells(view, starts[index]!, encoding.keyParts);
      this.words[2 * index] = index;
    }
  }

  indexAt(entry: number): number {
    return this.words[2 * entry]! & INDEX_MASK;
  }

  /** Sorts the entries `from` up to `to`, whose keys agree in their first `depth` bytes. */
  sort(from: number, to: number, depth: number): void {
    if (depth > MAX_DEPTH) return;
    const start = depth + this.countSharedBytes(from, to, depth);
    const isAnyLonger = this.fillEntries(from, to, start);
    this.entries.subarray(from, to).sort();
    if (!isAnyLonger) return;
    for (let first = from, next = from + 1; first < to; first = next++) {
      while (next < to && this.ties(first, next)) next++;
      if (next - first > 1) this.sort(first, next, start + STEP_BYTES);
    }
  }

  private ties(a: number, b: number): boolean {
    const { words } = this;
    return words[2 * a + 1] === words[2 * b + 1] && (words[2 * a]! ^ words[2 * b]!) >>> INDEX_BITS === 0;
  }

  private countSharedBytes(from: number, to: number, depth: number): number {
    const { bytes, starts, keyEnds } = this;
    const firstStart = starts[this.indexAt(from)]! + depth;
    let shared = Math.max(keyEnds[this.indexAt(from)]! - firstStart, 0);
    for (let entry = from + 1; entry < to && shared > 0; entry++) {
      const index = this.indexAt(entry);
      const start = starts[index]! + depth;
      const most = Math.min(shared, keyEnds[index]! - start);
      for (shared = 0; shared < most && bytes[start + shared] === bytes[firstStart + shared]; ) shared++;
    }
    return shared;
  }

  /** Puts the next bytes of each key into its entry. Tells whether any key goes on after them. */
  private fillEntries(from: number, to: number, depth: number): boolean {
    const { bytes, starts, keyEnds, words } = this;
    let isAnyLonger = false;
    for (let entry = from; entry < to; entry++) {
      const index = this.indexAt(entry);
      const end = keyEnds[index]!;
      let at = starts[index]! + depth;
      let high = 0;
      for (const stop = at + 4; at < stop; at++) high = (high << 8) | (at < end ? bytes[at]! : 0);
      words[2 * entry + 1] = high;
      words[2 * entry] = ((at < end ? bytes[at]! : 0) << INDEX_BITS) | index;
      if (at + 1 < end) isAnyLonger = true;
    }
    return isAnyLonger;
  }
}

/** Gives each record its place among the sorted ones, and returns the position of each. */
function layOut({ starts, lines }: EncodedRecords, sorted: EncodedRecords, sorter: KeySorter): Uint32Array {
  const targets = new Uint32Array(lines.length);
  for (let entry = 0, end = 0; entry < lines.length; entry++) {
    const index = sorter.indexAt(entry);
    targets[index] = end;
    sorted.starts[entry] = end;
    sorted.lines[entry] = lines[index]!;
    end += starts[index + 1]! - starts[index]!;
  }
  return targets;
}

/** Copies each record to its position. Reading in order and writing at random waits less for memory than the reverse. */
function scatter(records: EncodedRecords, sorted: EncodedRecords, targets: Uint32Array): void {
  const { starts } = records;
  const from = viewOfRecords(records);
  const to = viewOfRecords(sorted);
  for (let index = 0; index < targets.length; index++) {
    // A record has at least four bytes. Its last word is copied exactly, so that it cannot run into the next record.
    const start = starts[index]!;
    const last = starts[index + 1]! - 4;
    copyWords(from, start, last, to, targets[index]!);
    to.setInt32(targets[index]! + last - start, from.getInt32(last, true), true);
  }
}

/** Copies records into shared memory, in order of key. Those of one key keep their order. */
export function presort(records: EncodedRecords): EncodedRecords {
  const { encoding, bytes, lines } = records;
  const sorter = new KeySorter(records);
  if (lines.length > 1) sorter.sort(0, lines.length, 0);
  const sorted = allocateRecords(encoding, lines.length, bytes.length, true);
  scatter(records, sorted, layOut(records, sorted, sorter));
  return sorted;
}
