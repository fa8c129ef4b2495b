import { chunks } from '../../shared/lists.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import { decodeBytes, isSupported, makeEntry, makeLargeEntry, makeUnsupportedEntry } from './entry.ts';
import { continueRead, type LargeValueRead } from './large-values.ts';
import { MAX_VALUE_BYTES, MAX_VALUE_MEMBERS, PAGE_BYTES, PAGE_KEYS } from './limits.ts';
import { type RawValue, readSnapshotScript, readValuesScript, type SomeKeys } from './scripts.ts';
import type { WatchServices } from './services.ts';

/** A key's entry in the snapshot, and as it is now. Null stands for no key. */
export interface Comparison {
  key: string;
  old: string | null;
  current: string | null;
}

interface Compared {
  comparisons: Comparison[];
  /** How many of them could be compared only by type and size. */
  unreadable: number;
  /** How far the next key's value has been read, if time ran out in the middle of it. */
  reading?: LargeValueRead;
}

/** On a cluster each key has its own script and budget, so only their number bounds a reply. */
const CLUSTER_PAGE_KEYS = 250;
const EXISTS_KEYS = 200;
/** Keeps a step's commit well under a request's limit. */
const MAX_CHANGED_CHARACTERS = 2 * PAGE_BYTES;

const isCluster = (redis: Redis): boolean => redis.transport.kind === 'cluster';

/** On a cluster, a command cannot cross slots. */
const groupKeys = (redis: Redis, keys: string[], size: number): SomeKeys[] =>
  chunks(keys, isCluster(redis) ? 1 : size) as SomeKeys[];

/** EXISTS only counts, so one missing key makes this return its whole group. */
export async function findMaybeMissing({ watched }: WatchServices, keys: string[]): Promise<string[]> {
  const groups = groupKeys(watched, keys, EXISTS_KEYS);
  const counts = await watched.pipeline<number[]>(groups.map((group) => ['EXISTS', ...group]));
  return groups.filter((group, index) => counts[index]! < group.length).flat();
}

/** Returns a key's entry, or the start of a read in pieces if its value was too large to come whole. */
function toEntryOrRead(key: string, raw: RawValue): string | null | LargeValueRead {
  if (raw === null) return null;
  if (typeof raw === 'string') return makeEntry('string', Buffer.byteLength(raw, 'base64'), [raw]);
  const [encodedType, size, contents] = raw;
  const type = decodeBytes(encodedType).toString();
  if (type === 'stream') return makeUnsupportedEntry(type, size, decodeBytes(contents![0]!).toString());
  if (contents) return makeEntry(type, size, contents);
  return isSupported(type) ? { key, type, size, cursor: '0', digest: 0 } : makeUnsupportedEntry(type);
}

/** Compares as many of the first keys as a step's memory and time allow. It always makes some progress. */
export async function compareKeys(
  services: WatchServices,
  snapshotPrefix: string,
  queue: string[],
  paused: LargeValueRead | undefined,
  hasTime: () => boolean,
): Promise<Compared> {
  if (queue.length === 0) return { comparisons: [], unreadable: 0 };
  const { redis, watched } = services;
  const keys = isCluster(watched) ? queue.slice(0, CLUSTER_PAGE_KEYS) : queue;
  const args: [number, number, number] = [PAGE_BYTES, MAX_VALUE_BYTES, MAX_VALUE_MEMBERS];
  const [entries, groups] = await Promise.all([
    readSnapshotScript(redis, {
      keys: keys.map((key) => snapshotPrefix + key) as SomeKeys,
      args: [PAGE_BYTES],
    }),
    readValuesScript.many(
      watched,
      groupKeys(watched, keys, PAGE_KEYS).map((group) => ({ keys: group, args })),
    ),
  ]);

  const comparisons: Comparison[] = [];
  let [changedCharacters, unreadable] = [0, 0];
  for (const [index, raw] of groups.flat().slice(0, entries.length).entries()) {
    const [key, old] = [keys[index]!, entries[index] as string | null];
    const found = toEntryOrRead(key, raw);
    let current: string | null;
    if (found === null || typeof found === 'string') current = found;
    else {
      // The read goes on even if the size has changed, or a busy value would never be finished.
      const from = paused?.key === key && paused.type === found.type ? paused : found;
      const reading = await continueRead(watched, from, hasTime);
      if (reading && reading.cursor !== null) return { comparisons, unreadable, reading };
      if (!reading) unreadable++;
      current = makeLargeEntry(from.type, from.size, reading?.digest, old);
    }
    comparisons.push({ key, old, current });
    if (old !== current) changedCharacters += key.length + (old?.length ?? 0) + (current?.length ?? 0);
    const wasReadInPieces = current !== found;
    if (changedCharacters > MAX_CHANGED_CHARACTERS || (wasReadInPieces && !hasTime())) break;
  }
  return { comparisons, unreadable };
}
