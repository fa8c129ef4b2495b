import { HOUR_MS } from '../../../../shared/calendar.ts';
import type { Idempotency } from '../../../../shared/redis/script.ts';
import type { Services } from '../../../../shared/services.ts';
import { batchesKey, manifestKey } from '../../keys.ts';
import { MAX_BATCHES, MAX_PUSHED_RECORDS, MAX_RECORD_CHARACTERS, PUSHED_LIFETIME_MS } from '../../limits.ts';
import { sliceIdentity } from '../../model/codec.ts';
import { resolveFieldNames } from '../../model/settings.ts';
import type { DaySource } from '../../model/sides.ts';
import * as scripts from '../../scripts.ts';
import { bucketKeys, chooseBucket, measureBuckets } from './buckets.ts';
import { digestSettings, toManifestName } from './manifest.ts';

export type PushOutcome = 'pushed' | 'tooLong' | scripts.BatchRefusal;

/** Buckets expire later than their manifest, so that a day's records never seem to vanish one bucket at a time. */
const BUCKET_MARGIN_MS = HOUR_MS;

const createEpoch = ({ randomId }: Services): string => randomId().slice(0, 8);

/** Stores a batch. Equal records of the two sides cancel as they arrive, so a run reads only what is left. */
export async function pushRecords(
  services: Services,
  { profile, date, sourceId }: DaySource,
  objects: Record<string, string>[],
  { id, fingerprint, onReplay }: Idempotency,
): Promise<{ outcome: PushOutcome }> {
  const { redis } = services;
  const { settings } = profile;
  // Loaded on first use, so that a cold start does not pay for the reader.
  const { encodePushedRecords } = await import('./encode.ts');
  const { records, tally, ...signs } = encodePushedRecords(
    objects,
    settings,
    sourceId.side,
    date,
    sourceId.name,
  );
  const longest = records.reduce((most, record) => Math.max(most, record.length), 0);
  if (longest > MAX_RECORD_CHARACTERS) return { outcome: 'tooLong' };

  const begun = await scripts.beginBatch(redis, {
    keys: [manifestKey(redis, profile.name, date), batchesKey(redis, profile.name, date)],
    args: {
      side: sourceId.side,
      name: sourceId.name,
      id,
      fingerprint,
      reading: digestSettings(settings, sourceId),
      received: objects.length,
      stored: records.length,
      longest,
      tally: JSON.stringify({ ...tally, ...signs }),
      newEpoch: createEpoch(services),
      lifetimeMs: PUSHED_LIFETIME_MS,
      maxBatches: MAX_BATCHES,
      maxRecords: MAX_PUSHED_RECORDS,
    },
  });
  if (begun[0] !== 'begun') return { outcome: begun[0] };

  const [, isRepeat, epoch, leftMs, ...generations] = begun;
  if (isRepeat) onReplay?.();
  const bucketSet = { profile: profile.name, date, epoch, name: sourceId.name };
  const names = resolveFieldNames(settings);
  const buckets = Map.groupBy(records, (record) => chooseBucket(sliceIdentity(record, names.key.length)));
  const added = await scripts.addRecords.many(
    redis,
    [...buckets].map(([bucket, members]) => ({
      keys: bucketKeys(redis, bucketSet, bucket),
      args: [...generations, sourceId.side, id, leftMs + BUCKET_MARGIN_MS, names.key.length + 1, ...members],
    })),
  );
  return { outcome: added.includes(0) ? 'emptied' : 'pushed' };
}

export async function sealSource(
  services: Services,
  { profile, date, sourceId }: DaySource,
  expected: number,
  idempotency?: Idempotency,
): Promise<{ outcome: 'sealed' | 'wrongCount'; received: number }> {
  const { redis } = services;
  const received = await scripts.sealSource(redis, {
    keys: [manifestKey(redis, profile.name, date), batchesKey(redis, profile.name, date)],
    args: [toManifestName(sourceId), expected, createEpoch(services), PUSHED_LIFETIME_MS],
    idempotency,
  });
  return { outcome: received === expected ? 'sealed' : 'wrongCount', received };
}

export async function emptySource(
  { redis }: Services,
  { profile, date, sourceId }: DaySource,
  idempotency?: Idempotency,
): Promise<void> {
  const emptied = await scripts.emptySource(redis, {
    keys: [manifestKey(redis, profile.name, date)],
    args: [sourceId.side, sourceId.name],
    idempotency,
  });
  if (emptied.length === 0) return;
  const [epoch, ...generations] = emptied;
  // The sizes are not needed. Measuring is what deletes the emptied records from the buckets.
  await measureBuckets(redis, { profile: profile.name, date, epoch, name: sourceId.name }, generations);
}
