import { chunks } from '../../shared/lists.ts';
import type { Services } from '../../shared/services.ts';
import { PeriodKeys, type SiteIdentity, type UniqueKind } from './keys.ts';

/** A day's counts, as scripts/include/counts.lua writes them. */
export interface Day extends Record<UniqueKind, number> {
  date: string;
  keys: PeriodKeys;
  pv: number;
  /** How many pages have been added to the day's ranking. */
  pages: number;
  /** The day's buckets exist until this time. Only the site's own counts have it, and a page's do not. */
  closesAt: number;
  /** These members have not been added to the day's HyperLogLogs yet. */
  pending: Record<UniqueKind, string[]>;
}

const KEYS_PER_READ = 500;

function parseDay(date: string, keys: PeriodKeys, counts: string): Day {
  const [pv, uv, ip, pages, , closesAt, pendingUv = '', pendingIp = ''] = counts.split(',');
  return {
    date,
    keys,
    pv: Number(pv),
    uv: Number(uv),
    ip: Number(ip),
    pages: Number(pages),
    closesAt: Number(closesAt),
    pending: { uv: pendingUv.split(' ').slice(1), ip: pendingIp.split(' ').slice(1) },
  };
}

/** Reads the counts of the site, or of one page. A date that has none is left out. */
export async function readDays(
  { redis }: Services,
  site: SiteIdentity,
  dates: string[],
  page?: string,
): Promise<Day[]> {
  const keys = dates.map((date) => new PeriodKeys(redis, site, date, page));
  const replies = await redis.pipeline<(string | null)[][]>(
    chunks(keys, KEYS_PER_READ).map((some) => ['MGET', ...some.map(({ counts }) => counts)]),
  );
  return replies
    .flat()
    .flatMap((counts, index) => (counts ? parseDay(dates[index]!, keys[index]!, counts) : []));
}

/** Reads a page's views on each of the site's days. */
export async function readPageViews({ redis }: Services, days: Day[], page: string): Promise<number[]> {
  const scores = await redis.pipeline<(string | null)[]>(
    days.map(({ keys }) => ['ZSCORE', keys.ranking('pages'), page]),
  );
  return scores.map(Number);
}
