import { dayNumber } from '../../shared/calendar.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import { countPageBuckets, countSiteBuckets, type Fingerprint } from './buckets.ts';
import { ALL_TIME, PeriodKeys, UNIQUE_KINDS, type UniqueKind } from './keys.ts';
import { OTHER } from './limits.ts';
import type { Keys } from './scripts.ts';
import type { Site } from './sites.ts';
import type { VisitSource } from './visit-source.ts';

/** A page view, with nothing left in it that names a person. */
export interface View extends Record<UniqueKind, Fingerprint>, VisitSource {
  page: string;
}

/** Keys are in the order that scripts/include/input.lua describes, and arguments in that of count-events.lua. */
export interface ScriptInput {
  keys: Keys;
  args: (string | number)[];
}

export function addBuckets(
  { keys, args }: ScriptInput,
  period: PeriodKeys,
  kind: UniqueKind | 'id',
  bucketCount: number,
  fingerprints: readonly Fingerprint[],
): void {
  const buckets = new Map<number, Set<string>>();
  for (const { member, bucketHash } of fingerprints) {
    const bucket = bucketHash % bucketCount;
    const members = buckets.get(bucket);
    if (members) members.add(member);
    else buckets.set(bucket, new Set<string>().add(member));
  }
  args.push(buckets.size);
  for (const [bucket, members] of buckets) {
    keys.push(period.bucket(kind, bucket));
    args.push(members.size, ...members);
  }
}

function addUniques(
  input: ScriptInput,
  day: PeriodKeys,
  total: PeriodKeys,
  bucketCount: number,
  views: View[],
): void {
  for (const kind of UNIQUE_KINDS) {
    const fingerprints = views.map((view) => view[kind]);
    input.keys.push(day.hyperLogLog(kind), total.hyperLogLog(kind));
    addBuckets(input, day, kind, bucketCount, fingerprints);
  }
}

function addSources({ keys, args }: ScriptInput, rankingKey: string, names: (string | undefined)[]): void {
  const viewsByName = new Map<string, number>();
  for (const name of names) if (name) viewsByName.set(name, (viewsByName.get(name) ?? 0) + 1);
  if (viewsByName.size > 0) keys.push(rankingKey);
  args.push(viewsByName.size);
  for (const [name, views] of viewsByName) args.push(name, views);
}

/** Adds one day's views to a script's input. They are grouped, so that each key takes one command. */
export function addDay(input: ScriptInput, redis: Redis, site: Site, date: string, views: View[]): void {
  const day = new PeriodKeys(redis, site, date);
  input.args.push(dayNumber(date), views.length);
  input.keys.push(day.counts, day.ranking('pages'));
  addUniques(input, day, new PeriodKeys(redis, site, ALL_TIME), countSiteBuckets(site), views);

  const pages = Map.groupBy(views, ({ page }) => page);
  // The script counts every view that no page has taken as OTHER.
  pages.delete(OTHER);
  input.args.push(pages.size);
  for (const [page, pageViews] of pages) {
    const pageTotal = new PeriodKeys(redis, site, ALL_TIME, page);
    input.args.push(page, pageViews.length);
    input.keys.push(pageTotal.counts);
    if (!site.pageUniques) continue;
    const pageDay = new PeriodKeys(redis, site, date, page);
    input.keys.push(pageDay.counts);
    addUniques(input, pageDay, pageTotal, countPageBuckets(site), pageViews);
  }

  const referrers = views.map(({ referrer }) => referrer);
  const utmSources = views.map(({ utmSource }) => utmSource);
  addSources(input, day.ranking('referrers'), referrers);
  addSources(input, day.ranking('sources'), utmSources);
}
