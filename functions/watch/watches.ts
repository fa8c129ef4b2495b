import { pairs } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { eraseWatch } from './erase.ts';
import { deletedKey, watchesKey } from './keys.ts';
import { MAX_WATCHES } from './limits.ts';
import * as scripts from './scripts.ts';
import type { WatchServices } from './services.ts';

export interface Settings {
  prefix: string;
  intervalSeconds: number;
  retainBytes: number;
}

export interface Watch extends Settings {
  name: string;
  id: string;
  createdAt: number;
}

export type PrefixRefusal = 'reachesSuite' | 'notAllowed';

type SaveResult = { outcome: 'saved' | 'otherPrefix'; watch: Watch } | { outcome: 'tooMany' };

/** How long a DELETE spends erasing. The job does the rest. */
const ERASE_MS = 1000;

const parseWatch = (name: string, json: string): Watch => ({ name, ...JSON.parse(json) });

/** Asked before every pass as well, since a deployment can narrow what it allows. */
export function refusalOf(
  { redis, allowedPrefixes }: WatchServices,
  prefix: string,
): PrefixRefusal | undefined {
  const own = `${redis.namespace}:`;
  if (prefix.startsWith(own) || own.startsWith(prefix)) return 'reachesSuite';
  return allowedPrefixes.some((allowed) => prefix.startsWith(allowed)) ? undefined : 'notAllowed';
}

export async function saveWatch(
  { redis, now, randomId }: Services,
  name: string,
  { prefix, intervalSeconds, retainBytes }: Settings,
  idempotency?: Idempotency,
): Promise<SaveResult> {
  // It is in the name of every snapshot entry, so it is short: 48 random bits.
  const id = randomId().slice(-12);
  const result = await scripts.saveWatch(redis, {
    keys: [watchesKey(redis)],
    args: [
      name,
      MAX_WATCHES,
      `{"id":"${id}","createdAt":${now()},`,
      `"prefix":${JSON.stringify(prefix)},`,
      `"intervalSeconds":${intervalSeconds},"retainBytes":${retainBytes}}`,
    ],
    idempotency,
  });
  return result[0] === 'tooMany'
    ? { outcome: result[0] }
    : { outcome: result[0], watch: parseWatch(name, result[1]) };
}

export async function findWatch({ redis }: Services, name: string): Promise<Watch | undefined> {
  const json = await redis.call<string | null>(['HGET', watchesKey(redis), name]);
  return json === null ? undefined : parseWatch(name, json);
}

/** In order of name. */
export async function listWatches({ redis }: Services): Promise<Watch[]> {
  const stored = pairs(await redis.call<string[]>(['HGETALL', watchesKey(redis)]));
  return stored.map(([name, json]) => parseWatch(name, json)).sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function deleteWatch(
  services: Services,
  name: string,
  idempotency?: Idempotency,
): Promise<void> {
  const { redis, now } = services;
  const keys: [string, string] = [watchesKey(redis), deletedKey(redis)];
  const id = await scripts.deleteWatch(redis, { keys, args: [name], idempotency });
  if (id !== null) await eraseWatch(services, id, now() + ERASE_MS);
}

const lastSeen = new Map<string, Watch>();

/** Reads a watch's data. A warm function guesses the id, and checks its guess in the same round trip. */
export async function withWatch<T>(
  services: Services,
  name: string,
  read: (watch: Watch) => Promise<T>,
): Promise<{ watch: Watch; data: T } | undefined> {
  const cacheKey = `${services.redis.namespace}:${name}`;
  const guess = lastSeen.get(cacheKey);
  const [watch, guessed] = await Promise.all([findWatch(services, name), guess && read(guess)]);
  if (!watch) return undefined;
  if (watch.id === guess?.id) return { watch, data: guessed as T };
  if (lastSeen.size >= MAX_WATCHES) lastSeen.clear();
  lastSeen.set(cacheKey, watch);
  return { watch, data: await read(watch) };
}
