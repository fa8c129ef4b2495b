import { crc32 } from 'node:zlib';
import { range } from '../../../../shared/lists.ts';
import type { Redis } from '../../../../shared/redis/redis.ts';
import { BUCKET_PARTS, type BucketPart, type BucketSet, bucketKey } from '../../keys.ts';
import { type Generations, type Keys, measureBucket } from '../../scripts.ts';

/** This number and the hash below are part of the stored format. */
const BUCKETS = 128;

/** Records that could be equal, or duplicates of each other, share a key and amount (their identity) and so a bucket. */
export const chooseBucket = (identity: string): number => crc32(identity) % BUCKETS;

export const bucketKeys = (redis: Redis, bucketSet: BucketSet, bucket: number): Keys =>
  BUCKET_PARTS.map((part) => bucketKey(redis, bucketSet, bucket, part)) as Keys;

export type Sizes = Record<BucketPart, number>;

/** Measures each bucket's sets, after dropping any records of an earlier generation. */
export async function measureBuckets(
  redis: Redis,
  bucketSet: BucketSet,
  generations: Generations,
): Promise<Sizes[]> {
  const calls = range(BUCKETS).map((bucket) => ({
    keys: bucketKeys(redis, bucketSet, bucket),
    args: generations,
  }));
  // The script gives no size for the first part, `meta`, and none at all for a bucket that was never written.
  return (await measureBucket.many(redis, calls)).map(
    (sizes) => Object.fromEntries(BUCKET_PARTS.map((part, at) => [part, sizes[at - 1] ?? 0])) as Sizes,
  );
}
