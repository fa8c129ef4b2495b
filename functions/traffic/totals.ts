import { invalidRequest } from '../../shared/problems.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { ALL_TIME, PeriodKeys, UNIQUE_KINDS } from './keys.ts';
import { OTHER } from './limits.ts';
import { type Keys, readTotalsScript, setStartingTotalsScript } from './scripts.ts';
import type { Site } from './sites.ts';
import type { Figures } from './stats.ts';

interface StartingTotals {
  /** Without a page, the totals are those of the whole site. */
  page?: string;
  pv: number;
  uv: number;
  ip: number;
}

/** Reads the all-time figures of the site and of some pages, with their starting totals. `uv` and `ip` are estimates. */
export async function readTotals(
  { redis }: Services,
  site: Site,
  pages: string[],
): Promise<{ site: Figures; pages: Figures[] }> {
  const distinct = [...new Set(pages)];
  const periods = [undefined, ...distinct].map((page) => new PeriodKeys(redis, site, ALL_TIME, page));
  const withUniques = site.pageUniques ? periods : periods.slice(0, 1);
  const keys = [
    ...periods.flatMap(({ counts, startingTotals }) => [counts, startingTotals]),
    ...withUniques.flatMap((period) => UNIQUE_KINDS.map((kind) => period.hyperLogLog(kind))),
  ] as Keys;
  const replies = await readTotalsScript(redis, { keys, args: [periods.length] });

  const [ofSite, ...ofPages] = replies.map(([startingTotals, views, uv, ip]): Figures => {
    const [startPv = 0, startUv = 0, startIp = 0] = startingTotals.split(',').map(Number);
    const pv = Number(views);
    return {
      pv: startPv + pv,
      uv: uv === undefined ? null : startUv + Math.min(uv, pv),
      ip: ip === undefined ? null : startIp + Math.min(ip, pv),
    };
  });
  return { site: ofSite!, pages: pages.map((page) => ofPages[distinct.indexOf(page)]!) };
}

/** Replaces the figures that are added to the counted totals. */
export async function saveStartingTotals(
  { redis }: Services,
  site: Site,
  totals: StartingTotals[],
  idempotency?: Idempotency,
): Promise<void> {
  const seen = new Set<string | undefined>();
  for (const [index, { page }] of totals.entries()) {
    if (page === OTHER) throw invalidRequest({ detail: `body.totals.${index}: is too long to be a page` });
    if (seen.has(page))
      throw invalidRequest({ detail: `body.totals.${index}: names what an earlier item did` });
    seen.add(page);
  }
  const keys = totals.map(({ page }) => new PeriodKeys(redis, site, ALL_TIME, page).startingTotals);
  const args = totals.map(({ pv, uv, ip }) => [pv, uv, ip].join());
  await setStartingTotalsScript(redis, { keys: keys as Keys, args, idempotency });
}
