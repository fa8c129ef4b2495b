import { hash } from 'node:crypto';
import { DEFAULT_CAPACITY } from './limits.ts';
import type { Site } from './sites.ts';

// Everything here is part of the stored format.

/** Redis packs a set of up to 512 integers at 8 bytes each. A mean of 400 leaves five deviations of room. */
const PACKED_BUCKET = 400;
/** Most pages have few visitors, and would spend more on the keys of small buckets than packing saves. */
const PAGE_BUCKET = 10_000;
const VIEWS_PER_VISITOR = 4;

export const siteBuckets = ({ capacity }: Site): number => Math.ceil(capacity / PACKED_BUCKET);

export const pageBuckets = ({ capacity }: Site): number => Math.ceil(capacity / PAGE_BUCKET);

export const senderBuckets = ({ capacity }: Site): number =>
  Math.ceil(Math.max(capacity, DEFAULT_CAPACITY) / PACKED_BUCKET);

export const idBuckets = (site: Site): number => siteBuckets(site) * VIEWS_PER_VISITOR;

/** What is kept of a visitor, an address or an event's id. Two values are confused only if both parts agree. */
export interface Fingerprint {
  /** 56 bits, as an integer of 18 digits. */
  member: string;
  /** 28 other bits, which choose the bucket. */
  spread: number;
}

/** 28 bits of a digest whose bytes are its characters. */
const bitsAt = (digest: string, at: number): number =>
  (digest.charCodeAt(at) << 20) |
  (digest.charCodeAt(at + 1) << 12) |
  (digest.charCodeAt(at + 2) << 4) |
  (digest.charCodeAt(at + 3) >> 4);

export function fingerprint({ secret }: Site, value: string): Fingerprint {
  const digest = hash('sha256', secret + value, 'binary');
  // Two small integers are written far faster than one large one. The offset gives each nine digits.
  return { member: `${1e8 + bitsAt(digest, 0)}${1e8 + bitsAt(digest, 4)}`, spread: bitsAt(digest, 8) };
}
