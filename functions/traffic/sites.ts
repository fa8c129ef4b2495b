import type { Idempotency } from '../../shared/redis/script.ts';
import { SettingsStore } from '../../shared/redis/settings.ts';
import type { Services } from '../../shared/services.ts';
import { secretKey, settingsKey } from './keys.ts';

export interface Settings {
  timeZone: string;
  capacity: number;
  origins: string[];
  pageUniques: boolean;
  publicTotals: boolean;
  keepParams: string[];
  keepDays: number;
  trustedProxies: string[];
  hitsPerMinute: number;
  hitsPerDay: number;
}

export interface Site extends Settings {
  name: string;
  /** Keys the site's hashes. It never changes, and no route returns it. */
  secret: string;
}

const store = new SettingsStore<Site>(['timeZone', 'capacity']);

export async function saveSite(
  services: Services,
  name: string,
  settings: Settings,
  idempotency?: Idempotency,
): Promise<void> {
  const { redis, randomId } = services;
  const [, secret] = await redis.pipeline<[unknown, string]>([
    ['SET', secretKey(redis, name), randomId(), 'NX'],
    ['GET', secretKey(redis, name)],
  ]);
  await store.save(services, settingsKey(redis, name), { ...settings, name, secret }, idempotency);
}

export const readSite = (services: Services, name: string): Promise<Site | undefined> =>
  store.read(services, settingsKey(services.redis, name));

/** Call before counting anything for the site. */
export const fixShape = (services: Services, site: Site): Promise<void> =>
  store.fix(services, settingsKey(services.redis, site.name), site);
