import { sum } from '../../shared/lists.ts';
import type { Services } from '../../shared/services.ts';
import { pageBuckets, siteBuckets } from './buckets.ts';
import { type Day, readDays } from './days.ts';
import { countDistinct, STANDARD_ERROR } from './distinct.ts';
import type { Site } from './sites.ts';

/** `uv` and `ip` are null for a page whose visitors were not all recorded. */
export interface Figures {
  pv: number;
  uv: number | null;
  ip: number | null;
}

export interface Stats extends Figures {
  exact: boolean;
  standardError: number;
  days: (Figures & { date: string })[];
}

type DayFigures = Day | (Figures & { date: string });

const hasUniques = (day: DayFigures): day is Day => day.uv !== null;

async function readPageDays(
  services: Services,
  site: Site,
  siteDays: Day[],
  page: string,
): Promise<DayFigures[]> {
  const dates = siteDays.map(({ date }) => date);
  const views = await services.redis.pipeline<(string | null)[]>(
    siteDays.map(({ keys }) => ['ZSCORE', keys.pages, page]),
  );
  const tallies = new Map((await readDays(services, site, dates, page)).map((day) => [day.date, day]));
  return siteDays.flatMap(({ date, closesAt }, index): DayFigures[] => {
    const pv = Number(views[index]);
    const tally = tallies.get(date);
    if (pv === 0) return [];
    // Read last, the tally lacks views only if `pageUniques` was off for some of the day.
    return [tally && tally.pv >= pv ? { ...tally, closesAt } : { date, pv, uv: null, ip: null }];
  });
}

/** The figures of each date and of all together, for the site or for one page. */
export async function readStats(
  services: Services,
  site: Site,
  dates: string[],
  page?: string,
): Promise<Stats> {
  const siteDays = await readDays(services, site, dates);
  const days = page === undefined ? siteDays : await readPageDays(services, site, siteDays, page);
  const none = page === undefined || site.pageUniques ? 0 : null;
  const { uv, ip, exact } =
    days.every(hasUniques) && (days.length > 0 || none === 0)
      ? await countDistinct(services, site, days, page === undefined ? siteBuckets(site) : pageBuckets(site))
      : { uv: null, ip: null, exact: true };

  const byDate = new Map(days.map(({ date, pv, uv, ip }) => [date, { date, pv, uv, ip }]));
  return {
    pv: sum(days.map(({ pv }) => pv)),
    uv,
    ip,
    exact,
    standardError: exact ? 0 : STANDARD_ERROR,
    days: dates.map((date) => byDate.get(date) ?? { date, pv: 0, uv: none, ip: none }),
  };
}
