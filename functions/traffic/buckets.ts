import { hash } from 'node:crypto';
import type { Site } from './sites.ts';

// Everything here is part of the stored format.

/** Redis packs a set of up to 512 integers at 8 bytes each. A mean of 400 leaves five deviations of room. */
const PACKED_BUCKET = 400;
/** Most pages have few visitors, and would spend more on the keys of small buckets than packing saves. */
const PAGE_BUCKET = 10_000;
const VIEWS_PER_VISITOR = 4;

export const siteBuckets = ({ capacity }: Site): number => Math.ceil(capacity / PACKED_BUCKET);

export const pageBuckets = ({ capacity }: Site): number => Math.ceil(capacity / PAGE_BUCKET);

export const idBuckets = (site: Site): number => siteBuckets(site) * VIEWS_PER_VISITOR;

/** What is kept of a visitor, an address or an event's id. Two values are confused only if both parts agree. */
export interface Fingerprint {
  /** 52 bits in decimal. Never 0, which marks a bucket. */
  member: string;
  /** 28 other bits, which choose the bucket. */
  spread: number;
}

export function fingerprint({ secret }: Site, value: string): Fingerprint {
  const hex = hash('sha256', secret + value);
  return {
    member: String(Number.parseInt(hex.slice(0, 13), 16) + 1),
    spread: Number.parseInt(hex.slice(13, 20), 16),
  };
}
