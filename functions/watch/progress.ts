import type { KeyScanPosition } from '../../shared/redis/keyspace.ts';
import type { Services } from '../../shared/services.ts';
import { addHash, HASH_MODULUS, shortHash } from './entry.ts';
import { progressKey } from './keys.ts';
import type { LargeValueRead } from './large-values.ts';
import type { Watch } from './watches.ts';

/** A pass under way. It scans the watched keys, then sweeps the snapshot for any that it did not find. */
export interface Pass {
  phase: 'scan' | 'sweep';
  /** It is null once the phase has listed all its keys. */
  position: KeyScanPosition | null;
  /** The keys that have been listed and not yet compared. */
  queue: string[];
  /** How far the queue's first value has been read, if a turn ended in the middle of it. */
  reading?: LargeValueRead;
  /** The sum of the name hashes of the keys that the scan has found. When it equals `checksum`, no key was deleted and no sweep is needed. */
  met: number;
  skipped: number;
}

export interface Progress {
  /** How many passes have ended. The first is the baseline. */
  passes: number;
  pass?: Pass;
  /** When the latest pass began, and when the last one ended. */
  startedAt?: number;
  endedAt?: number;
  /** How many keys the snapshot holds, and the sum of their names' hashes. */
  keys: number;
  checksum: number;
  /** How many keys the last pass could not name or read. */
  skipped: number;
  /** The id of the newest change. */
  logEnd: number;
}

/** Counts a key that the pass under way has compared. With a plain count, a key found twice could hide a deleted one. */
export function countKey(progress: Progress, key: string, existed: boolean, exists: boolean): void {
  const hash = shortHash(key);
  if (exists) progress.pass!.met = addHash(progress.pass!.met, hash);
  if (exists === existed) return;
  progress.checksum = addHash(progress.checksum, exists ? hash : HASH_MODULUS - hash);
  progress.keys += exists ? 1 : -1;
}

/** Ids start from the clock, so that an id from an earlier watch of this name is recognised as too old. */
export const firstLogId = ({ createdAt }: Watch): number => createdAt * 1000;

export const parseProgress = (watch: Watch, json: string | null): Progress =>
  json ? JSON.parse(json) : { passes: 0, keys: 0, checksum: 0, skipped: 0, logEnd: firstLogId(watch) };

export const readProgress = async ({ redis }: Services, watch: Watch): Promise<Progress> =>
  parseProgress(watch, await redis.call(['GET', progressKey(redis, watch.id)]));
