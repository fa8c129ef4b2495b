import { defineCache } from '../../shared/redis/cache.ts';
import { Deletion } from '../../shared/redis/deletion.ts';
import { prefixPattern } from '../../shared/redis/key.ts';
import { type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import { pairs } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import { SettingsStore } from '../../shared/redis/settings.ts';
import type { Command } from '../../shared/redis/transport.ts';
import type { Services } from '../../shared/services.ts';
import {
  deliveryKey,
  deliveryLeaseKey,
  logKey,
  progressKey,
  scanLeaseKey,
  snapshotPrefix,
  watchesKey,
} from './keys.ts';
import { MAX_WATCHES } from './limits.ts';
import type { Settings } from './schemas.ts';
import type { WatchServices } from './services.ts';

export interface Watch extends Settings {
  name: string;
  id: string;
  createdAt: number;
}

export type PrefixRefusal = 'reachesSuite' | 'notAllowed';

type SaveResult = { outcome: 'saved' | 'otherPrefix'; watch: Watch } | { outcome: 'tooMany' };

/** Outlasts any invocation that read the watch before it was deleted. */
const DELETED_LEASE_MS = 15 * 60_000;

const store = new SettingsStore<Omit<Watch, 'name'>>({
  locate: (redis, name) => [watchesKey(redis), name],
  maxNames: MAX_WATCHES,
});

/** This is also checked before every pass, since a deployment can narrow what it allows. */
export function checkPrefix(
  { redis, allowedPrefixes }: WatchServices,
  prefix: string,
): PrefixRefusal | undefined {
  const own = `${redis.namespace}:`;
  if (prefix.startsWith(own) || own.startsWith(prefix)) return 'reachesSuite';
  return allowedPrefixes.some((allowed) => prefix.startsWith(allowed)) ? undefined : 'notAllowed';
}

export async function saveWatch(
  services: Services,
  name: string,
  settings: Settings,
  idempotency?: Idempotency,
): Promise<SaveResult> {
  // The id is in the name of every snapshot entry, so it is short: 48 random bits.
  const created = { id: services.randomId().slice(-12), createdAt: services.now(), ...settings };
  const saved = await store.save(
    services,
    name,
    (stored = created) => (stored.prefix === settings.prefix ? { ...stored, ...settings } : stored),
    idempotency,
  );
  if (!saved) return { outcome: 'tooMany' };
  return { outcome: saved.prefix === settings.prefix ? 'saved' : 'otherPrefix', watch: { name, ...saved } };
}

export async function findWatch(services: Services, name: string): Promise<Watch | undefined> {
  const stored = await store.read(services, name);
  return stored && { name, ...stored };
}

/** Returns the watches in order of name. */
export async function listWatches({ redis }: Services): Promise<Watch[]> {
  const stored = pairs(await redis.call<string[]>(['HGETALL', watchesKey(redis)]));
  return stored
    .map(([name, json]) => ({ name, ...JSON.parse(json) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

export const deletions = new Deletion<{ name: string; id: string }, KeyScanPosition>({
  owner: 'watch',
  async hide(services, { name, id }) {
    const { redis, now } = services;
    await store.delete(services, name, { only: (stored) => stored.id === id });
    // Taking both leases keeps whoever is still at work on the watch from writing again.
    const take = (lease: string): Command => [
      'SET',
      lease,
      `deleted ${now() + DELETED_LEASE_MS}`,
      'PX',
      DELETED_LEASE_MS,
    ];
    await redis.pipeline([
      take(scanLeaseKey(redis, id)),
      take(deliveryLeaseKey(redis, id)),
      ['UNLINK', progressKey(redis, id), logKey(redis, id), deliveryKey(redis, id)],
    ]);
  },
  removeSome: ({ redis }, { id }, cursor) =>
    new Keyspace(redis, prefixPattern(snapshotPrefix(redis, id))).removeSome(cursor),
});

export async function deleteWatch(
  services: Services,
  name: string,
  idempotency?: Idempotency,
): Promise<void> {
  const watch = await findWatch(services, name);
  await deletions.start(services, watch && { name, id: watch.id }, idempotency);
}

const lastSeen = defineCache<Watch>(MAX_WATCHES);

/** Reads a watch's data. A warm function guesses the id, and checks its guess in the same round trip. */
export async function readWatchData<T>(
  services: Services,
  name: string,
  read: (watch: Watch) => Promise<T>,
): Promise<{ watch: Watch; data: T } | undefined> {
  const guess = lastSeen(services.redis).get(name);
  const [watch, guessed] = await Promise.all([findWatch(services, name), guess && read(guess)]);
  if (!watch) return undefined;
  if (watch.id === guess?.id) return { watch, data: guessed as T };
  lastSeen(services.redis).set(name, watch);
  return { watch, data: await read(watch) };
}
