import { addDays } from '../../../shared/calendar.ts';
import { type Html, html } from '../../../shared/html.ts';
import { OTHER_PAGES } from '../page.ts';
import type { Site } from '../sites.ts';
import type { Figures, Stats } from '../stats.ts';
import type { PageViews } from '../top-pages.ts';
import { chart, formatCount, SERIES } from './chart.ts';
import { STYLE } from './style.ts';

interface Dashboard {
  site: Site;
  page: string | undefined;
  today: string;
  stats: Stats;
  allTime: Figures;
  /** Undefined when the range has too many pages to rank. */
  topPages: PageViews[] | undefined;
}

type Range = { from: string; to: string };

/** The page runs no script and loads nothing. */
export const DASHBOARD_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'";

const QUICK_RANGES = [7, 30, 365];

const link = (range: Range, path?: string): string =>
  `?${new URLSearchParams({ ...range, ...(path && { path }) })}`;

function header({ site, page, today }: Dashboard, range: Range): Html {
  const subject = page ? html`${page} · <a href="${link(range)}">Whole site</a>` : 'Whole site';
  const quickLinks = QUICK_RANGES.map(
    (days) => html`<a href="${link({ from: addDays(today, 1 - days), to: today }, page)}">${days} days</a>`,
  );
  return html`<header>
    <div><h1>${site.name}</h1><p>${subject} · ${site.timeZone}</p></div>
    <form>${quickLinks}
      <input type="date" name="from" value="${range.from}" aria-label="From" required>
      <input type="date" name="to" value="${range.to}" aria-label="To" required>
      ${page ? html`<input type="hidden" name="path" value="${page}">` : ''}<button>Show</button>
    </form></header>`;
}

function figures({ stats, allTime }: Dashboard): Html[] {
  const error = `±${(stats.standardError * 100).toFixed(1)}%`;
  return SERIES.map(([figure, label]) => {
    const accuracy = figure === 'pv' || stats.exact ? 'Exact' : `Estimated, ${error}`;
    const about = figure === 'pv' ? '' : 'about ';
    const count = stats[figure];
    // An estimate of all time may fall just short of an exact part of it.
    const note =
      count === null
        ? 'Needs pageUniques on all these days'
        : `${accuracy} · ${about}${formatCount(Math.max(allTime[figure] ?? 0, count))} in all time`;
    return html`<div class="${figure}"><h2>${label}</h2><b>${formatCount(count)}</b><small>${note}</small></div>`;
  });
}

function ranking(pages: Dashboard['topPages'], range: Range): Html {
  if (!pages) return html`<p>These days have too many pages to rank. Choose fewer days.</p>`;
  const [top] = pages;
  if (!top) return html`<p>No views in these days.</p>`;
  const rows = pages.map(
    ({ path, pv }) =>
      html`<tr><td>${path === OTHER_PAGES ? path : html`<a href="${link(range, path)}">${path}</a>`}</td>
        <td><meter value="${pv}" max="${top.pv}"></meter></td><td>${formatCount(pv)}</td></tr>`,
  );
  return html`<table><tr><th>Page</th><th></th><th>Views</th></tr>${rows}</table>`;
}

export function renderDashboard(dashboard: Dashboard): string {
  const { days } = dashboard.stats;
  const range = { from: days[0]!.date, to: days.at(-1)!.date };
  return html`<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
    <title>${dashboard.site.name} · Traffic</title>${STYLE}
    ${header(dashboard, range)}
    <section><div class="figures">${figures(dashboard)}</div>${chart(days)}</section>
    <section><h2>Top pages</h2>${ranking(dashboard.topPages, range)}</section></html>`.markup;
}
