import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { ALL_TIME, KINDS, PeriodKeys } from './keys.ts';
import { OTHER_PAGES } from './page.ts';
import { type Keys, readTotals, setStarts } from './scripts.ts';
import type { Site } from './sites.ts';
import type { Figures } from './stats.ts';

interface Start {
  /** Without one, the site's. */
  page?: string;
  pv: number;
  uv: number;
  ip: number;
}

/** All-time figures, starting totals included. `uv` and `ip` are estimates. */
export async function totalsOf(
  { redis }: Services,
  site: Site,
  pages: string[],
): Promise<{ site: Figures; pages: Figures[] }> {
  const distinct = [...new Set(pages)];
  const periods = [undefined, ...distinct].map((page) => new PeriodKeys(redis, site.name, ALL_TIME, page));
  const sketched = site.pageUniques ? periods : periods.slice(0, 1);
  const keys = [
    ...periods.flatMap(({ tally, start }) => [tally, start]),
    ...sketched.flatMap((period) => KINDS.map((kind) => period.sketch(kind))),
  ] as Keys;
  const replies = await readTotals(redis, { keys, args: [periods.length] });

  const [ofSite, ...ofPages] = replies.map(([start, views, uv, ip]): Figures => {
    const [startPv = 0, startUv = 0, startIp = 0] = start.split(',').map(Number);
    const pv = Number(views);
    return {
      pv: startPv + pv,
      uv: uv === undefined ? null : startUv + Math.min(uv, pv),
      ip: ip === undefined ? null : startIp + Math.min(ip, pv),
    };
  });
  return { site: ofSite!, pages: pages.map((page) => ofPages[distinct.indexOf(page)]!) };
}

/** Replaces what is added to the counted totals. */
export async function saveStarts(
  { redis }: Services,
  site: Site,
  starts: Start[],
  idempotency?: Idempotency,
): Promise<{ outcome: 'saved' } | { outcome: 'tooLong' | 'repeated'; index: number }> {
  const seen = new Set<string | undefined>();
  for (const [index, { page }] of starts.entries()) {
    if (page === OTHER_PAGES) return { outcome: 'tooLong', index };
    if (seen.has(page)) return { outcome: 'repeated', index };
    seen.add(page);
  }
  const keys = starts.map(({ page }) => new PeriodKeys(redis, site.name, ALL_TIME, page).start) as Keys;
  await setStarts(redis, { keys, args: starts.map(({ pv, uv, ip }) => [pv, uv, ip].join()), idempotency });
  return { outcome: 'saved' };
}
