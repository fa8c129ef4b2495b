import { ANY, hashForKey, key, keyPattern } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';

/** Visitors and addresses are the two things that count once, however often they come. */
export const UNIQUE_KINDS = ['uv', 'ip'] as const;
export type UniqueKind = (typeof UNIQUE_KINDS)[number];

/** Each day ranks these by their views. */
export type Ranking = 'pages' | 'referrers' | 'sources';

export const ALL_TIME = 'all';

export interface SiteIdentity {
  name: string;
  /** Keeps a site's data apart from that of a deleted site of the same name. Sites of release 1.0.0 have none. */
  id?: string;
}

/** A site has one hash tag, because a hit writes its day and its totals together, and a range unites days. */
const dataTag = ({ name, id }: SiteIdentity): string[] => ['traffic', id ? `${name}/${id}` : name];

export const settingsKey = (redis: Redis, name: string): string => key(redis, ['traffic', name], 'settings');

export const allSettingsPattern = (redis: Redis): string => keyPattern(redis, ['traffic', ANY], 'settings');

export const dataPattern = (redis: Redis, site: SiteIdentity): string =>
  keyPattern(redis, dataTag(site), ANY);

export const deletedKey = (redis: Redis, site: SiteIdentity): string => key(redis, dataTag(site), 'deleted');

export const rateKey = (redis: Redis, site: SiteIdentity, bucket: number): string =>
  key(redis, dataTag(site), 'rate', bucket);

export const scratchKey = (redis: Redis, site: SiteIdentity, id: string): string =>
  key(redis, dataTag(site), 'scratch', id);

/** The keys of a site, or of one of its pages, for a date or for all time. A page's keys hold a hash of its path. */
export class PeriodKeys {
  readonly counts: string;

  constructor(redis: Redis, site: SiteIdentity, period: string, page?: string) {
    this.counts =
      page === undefined
        ? key(redis, dataTag(site), period)
        : key(redis, dataTag(site), period, 'page', hashForKey(page));
  }

  hyperLogLog(kind: UniqueKind): string {
    return `${this.counts}:${kind}`;
  }

  bucket(kind: UniqueKind | 'id', bucket: number): string {
    return `${this.counts}:${kind}:${bucket}`;
  }

  ranking(ranking: Ranking): string {
    return `${this.counts}:${ranking}`;
  }

  get startingTotals(): string {
    return `${this.counts}:start`;
  }
}
