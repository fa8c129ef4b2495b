import { chunks } from '../../shared/lists.ts';
import type { Services } from '../../shared/services.ts';
import { type Kind, PeriodKeys } from './keys.ts';
import type { Site } from './sites.ts';

/** A day's tally, as scripts/include/tally.lua writes it. */
export interface Day extends Record<Kind, number> {
  date: string;
  keys: PeriodKeys;
  pv: number;
  pages: number;
  /** Until then the day's sets exist. A page's day leaves this to the site's. */
  closesAt: number;
  /** Members that the day's sketches still lack. */
  waiting: Record<Kind, string[]>;
}

const KEYS_PER_READ = 500;

function parseDay(date: string, keys: PeriodKeys, tally: string): Day {
  const [pv, uv, ip, pages, , closesAt, waitingUv = '', waitingIp = ''] = tally.split(',');
  return {
    date,
    keys,
    pv: Number(pv),
    uv: Number(uv),
    ip: Number(ip),
    pages: Number(pages),
    closesAt: Number(closesAt),
    waiting: { uv: waitingUv.split(' ').slice(1), ip: waitingIp.split(' ').slice(1) },
  };
}

/** Those of `dates` that have a tally, for the site or for one page. */
export async function readDays(
  { redis }: Services,
  site: Site,
  dates: string[],
  page?: string,
): Promise<Day[]> {
  const keys = dates.map((date) => new PeriodKeys(redis, site.name, date, page));
  const replies = await redis.pipeline<(string | null)[][]>(
    chunks(keys, KEYS_PER_READ).map((some) => ['MGET', ...some.map(({ tally }) => tally)]),
  );
  return replies
    .flat()
    .flatMap((tally, index) => (tally ? parseDay(dates[index]!, keys[index]!, tally) : []));
}
