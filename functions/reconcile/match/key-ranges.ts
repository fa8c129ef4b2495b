import { range } from '../../../shared/lists.ts';
import type { RecordStore } from '../model/decoded-record.ts';
import { SORTED_PREFIX } from '../prefilter/presort.ts';

// The rules look at one key at a time, so the records of one range of keys can be matched apart from the rest.

const SAMPLES_PER_RANGE = 16;

/** For each block of a store, the index at which a range starts, and the one at which it ends. */
export type KeyRange = { starts: number[]; ends: number[] };

/** Chooses the keys that divide the ranges, from a sample of evenly spaced records. */
function chooseBoundaries(store: RecordStore, rangeRecords: number): string[] {
  const step = Math.ceil(rangeRecords / SAMPLES_PER_RANGE);
  const keys = range(Math.floor(store.count / step)).map((at) => store.decodeByNumber(at * step).key);
  const keysPerRange = Math.ceil(rangeRecords / step);
  const boundaries = keys.sort().filter((_, at) => at > 0 && at % keysPerRange === 0);
  return [...new Set(boundaries.map((key) => SORTED_PREFIX.exec(key)![0]))].sort();
}

/** Gives the index of the first record in a block whose key is not before the boundary. */
function findStart(store: RecordStore, block: number, boundary: string): number {
  let low = 0;
  for (let high = store.blocks[block]!.lines.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (store.decode(block, middle).key < boundary) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Cuts the records into ranges of about `rangeRecords`. Each block must have been through `presort`. */
export function splitByKey(store: RecordStore, rangeRecords: number): KeyRange[] {
  const { blocks } = store;
  const cuts = [
    blocks.map(() => 0),
    ...chooseBoundaries(store, rangeRecords).map((key) =>
      blocks.map((_, block) => findStart(store, block, key)),
    ),
    blocks.map(({ lines }) => lines.length),
  ];
  return cuts.slice(1).map((ends, at) => ({ starts: cuts[at]!, ends }));
}
