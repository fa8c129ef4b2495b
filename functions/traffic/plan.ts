import { DAY_MS } from '../../shared/calendar.ts';
import type { Services } from '../../shared/services.ts';
import { type Fingerprint, pageBuckets, siteBuckets } from './buckets.ts';
import { ALL_TIME, KINDS, type Kind, PeriodKeys } from './keys.ts';
import { PAGES_PER_DAY } from './limits.ts';
import { OTHER_PAGES } from './page.ts';
import type { Keys } from './scripts.ts';
import type { Site } from './sites.ts';

/** A page view, with nothing left in it that names a person. */
export interface View extends Record<Kind, Fingerprint> {
  date: string;
  page: string;
}

/** A script's input, in the order in which scripts/include/plan.lua reads it. */
export interface Plan {
  keys: Keys;
  args: (string | number)[];
}

export function addBuckets(
  { keys, args }: Plan,
  period: PeriodKeys,
  kind: Kind | 'id',
  buckets: number,
  fingerprints: readonly Fingerprint[],
): void {
  const groups = new Map<number, Set<string>>();
  for (const { member, spread } of fingerprints) {
    const members = groups.get(spread % buckets);
    if (members) members.add(member);
    else groups.set(spread % buckets, new Set<string>().add(member));
  }
  args.push(groups.size);
  for (const [bucket, members] of groups) {
    keys.push(period.bucket(kind, bucket));
    args.push(members.size, ...members);
  }
}

function addUniques(plan: Plan, day: PeriodKeys, total: PeriodKeys, buckets: number, views: View[]): void {
  for (const kind of KINDS) {
    const fingerprints = views.map((view) => view[kind]);
    plan.keys.push(day.sketch(kind), total.sketch(kind));
    addBuckets(plan, day, kind, buckets, fingerprints);
  }
}

/** Groups views so that each key takes one command, however many views touch it. */
export function planViews({ redis, now }: Services, site: Site, days: Map<string, View[]>): Plan {
  const instant = now();
  const total = new PeriodKeys(redis, site.name, ALL_TIME);
  const plan: Plan = {
    keys: [total.tally],
    args: [instant, PAGES_PER_DAY, OTHER_PAGES, Number(site.pageUniques), days.size],
  };

  function addPage(date: string, page: string, views: View[]): void {
    const pageTotal = new PeriodKeys(redis, site.name, ALL_TIME, page);
    plan.args.push(page, views.length);
    plan.keys.push(pageTotal.tally);
    if (!site.pageUniques) return;
    const pageDay = new PeriodKeys(redis, site.name, date, page);
    plan.keys.push(pageDay.tally);
    addUniques(plan, pageDay, pageTotal, pageBuckets(site), views);
  }

  for (const [date, views] of days) {
    const day = new PeriodKeys(redis, site.name, date);
    // Counted from the first write, so that a day from an old log gets the same time to be completed.
    const closesAt = Math.max(instant, Date.parse(date)) + (site.keepDays + 1) * DAY_MS;
    plan.args.push(date, closesAt, views.length);
    plan.keys.push(day.tally, day.pages);
    addUniques(plan, day, total, siteBuckets(site), views);

    const pages = Map.groupBy(views, ({ page }) => page);
    pages.delete(OTHER_PAGES);
    plan.args.push(pages.size);
    for (const [page, pageViews] of pages) addPage(date, page, pageViews);
  }
  return plan;
}
