import { prefixPattern } from '../../shared/redis/key.ts';
import { KEY_SCAN_START, type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import { type Lease, releaseLease, takeLease } from '../../shared/redis/lease.ts';
import { type Comparison, compareKeys, findMaybeMissing } from './compare.ts';
import { decodeBytes, decodeText, describeChange, isFirstDigest } from './entry.ts';
import { logKey, progressKey, scanLeaseKey, snapshotPrefix } from './keys.ts';
import { LEASE_MS, MAX_KEY_BYTES, PAGE_KEYS, TURN_MS } from './limits.ts';
import { toBatches } from './log.ts';
import { countKey, type Pass, type Progress, readProgress } from './progress.ts';
import { commitStepScript } from './scripts.ts';
import type { WatchServices } from './services.ts';
import type { Watch } from './watches.ts';

/** A few seconds of work on one watch's pass, under its lease. */
interface Turn {
  services: WatchServices;
  watch: Watch;
  lease: Lease;
  /** The turn changes this in place, and each commit stores it. */
  progress: Progress;
  watchedKeys: Keyspace;
  snapshot: Keyspace;
  /** The start of the key of each snapshot entry. */
  entryPrefix: string;
  /** How many keys a step tries to compare. It shrinks while values are large, because fewer of them then fit one step. */
  pageKeys: number;
  hasTime: () => boolean;
}

type Listing = Pick<Pass, 'position' | 'queue' | 'skipped'>;

async function listWatched({ watchedKeys, hasTime }: Turn, from: KeyScanPosition): Promise<Listing> {
  const { keys, next } = await watchedKeys.page(from, hasTime);
  // A request is JSON, so there is no way to ask for a key whose name is not text.
  const queue = keys
    .map((key) => (Buffer.byteLength(key, 'base64') <= MAX_KEY_BYTES ? decodeText(key) : undefined))
    .filter((key) => key !== undefined);
  return { position: next, queue, skipped: keys.length - queue.length };
}

async function listMissing(
  { services, snapshot, entryPrefix, hasTime }: Turn,
  from: KeyScanPosition,
): Promise<Listing> {
  const { keys, next } = await snapshot.page(from, hasTime);
  const known = keys.map((key) => key.slice(entryPrefix.length));
  return { position: next, queue: await findMaybeMissing(services, known), skipped: 0 };
}

/** Compares one page while it lists the next. Returns the keys that differ. */
async function comparePage(turn: Turn, pass: Pass): Promise<Comparison[]> {
  const { services, entryPrefix, progress, hasTime } = turn;
  const offered = pass.queue.slice(0, turn.pageKeys);
  const list = pass.phase === 'scan' ? listWatched : listMissing;
  const [{ comparisons, unreadable, reading }, listing] = await Promise.all([
    compareKeys(services, entryPrefix, offered, pass.reading, hasTime),
    pass.position && pass.queue.length <= PAGE_KEYS ? list(turn, pass.position) : undefined,
  ]);

  const tookAll = comparisons.length === offered.length;
  turn.pageKeys = Math.min(PAGE_KEYS, 2 * (tookAll ? turn.pageKeys : comparisons.length || 1));
  pass.queue = pass.queue.slice(comparisons.length);
  pass.reading = reading;
  pass.skipped += unreadable;
  if (listing) {
    pass.queue = [...new Set(pass.queue.concat(listing.queue))];
    pass.position = listing.position;
    pass.skipped += listing.skipped;
  }
  for (const { key, old, current } of comparisons) countKey(progress, key, old !== null, current !== null);
  return comparisons.filter(({ old, current }) => old !== current);
}

/** At the end of a phase, moves on to the sweep or ends the pass. */
function advancePhase({ services, progress }: Turn, pass: Pass): void {
  if (pass.position || pass.queue.length > 0) return;
  if (pass.phase === 'scan' && pass.met !== progress.checksum) {
    pass.phase = 'sweep';
    pass.position = KEY_SCAN_START;
    return;
  }
  progress.pass = undefined;
  progress.passes++;
  progress.endedAt = services.now();
  progress.skipped = pass.skipped;
}

/** Stores the progress, the changes and the new entries together. Returns false if the lease is lost. */
async function commit(turn: Turn, differing: Comparison[], isBaseline: boolean): Promise<boolean> {
  const { services, watch, lease, progress } = turn;
  const { redis } = services;
  const at = new Date(services.now()).toISOString();
  const changes = differing
    .filter(({ old, current }) => !isBaseline && !isFirstDigest(old, current))
    .map(({ key, old, current }) => describeChange(key, at, old, current));
  const batches = toBatches(changes, progress.logEnd);
  progress.logEnd = batches.at(-1)?.id ?? progress.logEnd;
  const stored = await commitStepScript(redis, {
    keys: [
      lease.key,
      progressKey(redis, watch.id),
      logKey(redis, watch.id),
      ...differing.map(({ key }) => turn.entryPrefix + key),
    ],
    args: {
      token: lease.token,
      progress: JSON.stringify(progress),
      oldestKeptId: Math.max(0, progress.logEnd - watch.retainBytes),
      entries: differing.map(({ current }) => current ?? ''),
      batches: batches.flatMap(({ id, from, json }) => [`${id}-0`, from, json]),
    },
  });
  return stored === 1;
}

async function continuePass(turn: Turn, pass: Pass): Promise<Progress | undefined> {
  const isBaseline = turn.progress.passes === 0;
  while (true) {
    const differing = await comparePage(turn, pass);
    advancePhase(turn, pass);
    const isLast = !turn.progress.pass || !turn.hasTime();
    if ((isLast || differing.length > 0) && !(await commit(turn, differing, isBaseline))) return undefined;
    if (isLast) return turn.progress;
  }
}

/**
 * Works on the pass under way, or on a new one if `isWanted`, and never on more than one.
 * Returns undefined while another invocation has the watch.
 */
export async function takeTurn(
  services: WatchServices,
  watch: Watch,
  isWanted: (progress: Progress) => boolean,
): Promise<Progress | undefined> {
  const { redis, watched, now } = services;
  const startedAt = now();
  const lease = await takeLease(services, scanLeaseKey(redis, watch.id), LEASE_MS);
  if (!lease) return undefined;
  let failed = false;
  try {
    const progress = await readProgress(services, watch);
    if (!isWanted(progress)) return progress;
    if (!progress.pass) {
      progress.pass = { phase: 'scan', position: KEY_SCAN_START, queue: [], met: 0, skipped: 0 };
      progress.startedAt = startedAt;
    }
    const entryPrefix = snapshotPrefix(redis, watch.id);
    const turn: Turn = {
      services,
      watch,
      lease,
      progress,
      watchedKeys: new Keyspace(watched, prefixPattern(watch.prefix), (cursor) =>
        decodeBytes(cursor).toString(),
      ),
      snapshot: new Keyspace(redis, prefixPattern(entryPrefix)),
      entryPrefix,
      pageKeys: PAGE_KEYS,
      hasTime: () => now() < startedAt + TURN_MS,
    };
    return await continuePass(turn, progress.pass);
  } catch (error) {
    failed = true;
    throw error;
  } finally {
    const released = releaseLease(services, lease);
    // If Redis has stalled, the caller must not wait out a second time-out. The lease lapses by itself.
    if (failed) released.catch(() => {});
    else await released;
  }
}
