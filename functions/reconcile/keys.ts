import { key } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';

export const profilesKey = (redis: Redis): string => key(redis, ['reconcile'], 'profiles');

// Stored names never change, so a few differ from what the code now calls them, such as `woken` and `remainder`.

const ofProfile =
  <Parts extends string[] = []>(name: string) =>
  (redis: Redis, profile: string, ...parts: Parts): string =>
    key(redis, ['reconcile', profile], name, ...parts);

export const leaseKey = ofProfile('lease');
export const ownerKey = ofProfile('owner');
/** The time by which a job that was asked for must have started. */
export const jobDeadlineKey = ofProfile('woken');
export const queueKey = ofProfile('queue');
/** A run is named by its date, or by `from_to` for a period. */
export const runKey = ofProfile<[run: string]>('run');
export const outboxKey = ofProfile('outbox');
/** Says that a source's connection refused one date, or `all`. */
export const refusalKey = ofProfile<[source: string, date: string]>('refusal');

export const reconciledKey = ofProfile('reconciled');
export const unfinishedKey = ofProfile('unfinished');
export const differencesKey = ofProfile<[date: string]>('remainder');
export const resolutionsKey = ofProfile<[date: string]>('resolutions');
export const historyKey = ofProfile<[date: string]>('history');
export const revisionsKey = ofProfile('revisions');
export const dayTotalsKey = ofProfile('day-totals');
export const dayRowsKey = ofProfile('day-rows');
export const byKeyKey = ofProfile('by-key');
export const statementsKey = ofProfile('statements');
export const countedLinesKey = ofProfile<[date: string]>('counted-lines');
export const referencesKey = ofProfile<[date: string]>('references');
export const transfersKey = ofProfile<[date: string]>('transfers');
export const unarchivedKey = ofProfile('unarchived');

export const closingsKey = ofProfile('closings');
export const closedKey = ofProfile('closed');

export const INDEXES = ['waiting', 'open', 'cleared', 'resolved'] as const;
export type IndexName = (typeof INDEXES)[number];
/** A difference is in one of `INDEXES`. One that waits for approval is in `proposed` as well. */
export const indexKey = ofProfile<[index: IndexName | 'proposed']>('index');

/** The name that each uploaded file had for its sender, by its label. */
export const fileNamesKey = ofProfile<[date: string]>('file-names');
export const manifestKey = ofProfile<[date: string]>('pushed');
export const batchesKey = ofProfile<[date: string]>('batches');

/** The buckets that the two sides' sources of one name share. A new `epoch` begins when a day's records expire. */
export type BucketSet = { profile: string; date: string; epoch: string; name: string };

export const BUCKET_PARTS = [
  'meta',
  'ours',
  'theirs',
  'both',
  'paired',
  'ours-repeats',
  'theirs-repeats',
] as const;
export type BucketPart = (typeof BUCKET_PARTS)[number];

export const bucketKey = (redis: Redis, bucketSet: BucketSet, bucket: number, part: BucketPart): string =>
  key(redis, ['reconcile', bucketSet.profile, bucketSet.date, bucketSet.name, bucket], bucketSet.epoch, part);
