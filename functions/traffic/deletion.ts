import { addDays, DAY_MS } from '../../shared/calendar.ts';
import { range, sum } from '../../shared/lists.ts';
import { sendInBatches } from '../../shared/redis/batch.ts';
import { Deletion } from '../../shared/redis/deletion.ts';
import { parseKey } from '../../shared/redis/key.ts';
import { type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import { STALE_WRITES_MS } from '../../shared/redis/settings.ts';
import type { Services } from '../../shared/services.ts';
import { countPageBuckets } from './buckets.ts';
import { type Day, readDays, readPageViews } from './days.ts';
import { ALL_TIME, dataPattern, deletedKey, PeriodKeys, type SiteIdentity, UNIQUE_KINDS } from './keys.ts';
import { END_OF_TIME, OTHER } from './limits.ts';
import { deletePageDayScript, type Keys } from './scripts.ts';
import { deleteSettings, type Site } from './sites.ts';

type SiteTarget = { site: SiteIdentity };

interface PageTarget extends SiteTarget {
  page: string;
  bucketCount: number;
  /** The search for the page's days starts at this index of the calendar, and goes back. */
  latestDay: number;
  /** The page's views on all days together. */
  views: number;
}

type PageProgress = { searchedDays: number; removedViews: number };

/** The calendar has every date that an event can fall on. A time zone adds one day at each end. */
const FIRST_DATE = '1969-12-31';
const CALENDAR_DAYS = END_OF_TIME / DAY_MS + 2;
const DAYS_PER_STEP = 4000;
const KEYS_PER_BATCH = 10_000;

async function hideSite(services: Services, { site }: SiteTarget): Promise<void> {
  await deleteSettings(services, site);
  // A batch of events that finds this marker reads the settings again, so none is counted for a deleted site.
  await services.redis.call(['SET', deletedKey(services.redis, site), 1, 'PX', STALE_WRITES_MS]);
}

function removeSiteKeys(
  { redis }: Services,
  { site }: SiteTarget,
  from?: KeyScanPosition,
): Promise<KeyScanPosition | null> {
  // A site without an id shares its hash tag with the settings of a later site of that name, and their receipts.
  const isShared = (key: string): boolean =>
    !site.id && ['settings', 'receipt'].includes(parseKey(key).parts[0]!);
  return new Keyspace(redis, dataPattern(redis, site)).removeSome(from, isShared);
}

const listCountKeys = (period: PeriodKeys): string[] => [
  period.counts,
  ...UNIQUE_KINDS.map((kind) => period.hyperLogLog(kind)),
];

async function removePageTotals({ redis }: Services, { site, page }: PageTarget): Promise<void> {
  const total = new PeriodKeys(redis, site, ALL_TIME, page);
  await redis.call(['UNLINK', total.startingTotals, ...listCountKeys(total)]);
}

function listPageDayKeys({ redis, now }: Services, { site, page, bucketCount }: PageTarget, day: Day): Keys {
  const pageDay = new PeriodKeys(redis, site, day.date, page);
  // The buckets of a closed day are not read again, and expire within the hour.
  const buckets = range(now() < day.closesAt ? bucketCount : 0);
  const bucketKeys = buckets.flatMap((bucket) => UNIQUE_KINDS.map((kind) => pageDay.bucket(kind, bucket)));
  return [day.keys.ranking('pages'), ...listCountKeys(pageDay), ...bucketKeys];
}

/**
 * No index says which days have a page, so the calendar is searched: from today back to its start,
 * and then back from its end. The search stops early once all the page's views have been found.
 */
async function removePageDays(
  services: Services,
  target: PageTarget,
  { searchedDays, removedViews }: PageProgress = { searchedDays: 0, removedViews: 0 },
): Promise<PageProgress | null> {
  const count = Math.min(DAYS_PER_STEP, CALENDAR_DAYS - searchedDays);
  const dates = range(count).map((offset) =>
    addDays(FIRST_DATE, (target.latestDay - searchedDays - offset + CALENDAR_DAYS) % CALENDAR_DAYS),
  );
  const days = await readDays(services, target.site, dates);
  const views = await readPageViews(services, days, target.page);
  const calls = days
    .filter((_, index) => views[index]! > 0)
    .map((day) => ({
      keys: listPageDayKeys(services, target, day),
      args: { page: target.page, other: OTHER },
    }));
  await sendInBatches(calls, { limit: KEYS_PER_BATCH, weigh: ({ keys }) => keys.length }, (batch) =>
    deletePageDayScript.many(services.redis, batch),
  );
  const progress = { searchedDays: searchedDays + count, removedViews: removedViews + sum(views) };
  return progress.searchedDays < CALENDAR_DAYS && progress.removedViews < target.views ? progress : null;
}

export const deletions = new Deletion<SiteTarget | PageTarget, KeyScanPosition | PageProgress>({
  owner: 'traffic',
  hide: (services, target) =>
    'page' in target ? removePageTotals(services, target) : hideSite(services, target),
  removeSome: (services, target, cursor) =>
    'page' in target
      ? removePageDays(services, target, cursor as PageProgress | undefined)
      : removeSiteKeys(services, target, cursor as KeyScanPosition | undefined),
  waitMs: (target) => ('page' in target ? 0 : STALE_WRITES_MS),
});

const toIdentity = ({ name, id }: Site): SiteIdentity => ({ name, id });

export const deleteSite = (
  services: Services,
  site: Site | undefined,
  idempotency?: Idempotency,
): Promise<void> => deletions.start(services, site && { site: toIdentity(site) }, idempotency);

export async function deletePage(
  services: Services,
  site: Site,
  page: string,
  idempotency?: Idempotency,
): Promise<void> {
  // The site's time zone may be a day ahead of UTC.
  const latestDay = Math.ceil((services.now() - Date.parse(FIRST_DATE)) / DAY_MS);
  const [allTime] = await readDays(services, site, [ALL_TIME], page);
  const target = {
    site: toIdentity(site),
    page,
    bucketCount: countPageBuckets(site),
    latestDay,
    views: allTime?.pv ?? 0,
  };
  await deletions.start(services, target, idempotency);
}
