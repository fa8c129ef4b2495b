import { type Html, html } from '../../../shared/html.ts';
import { range } from '../../../shared/lists.ts';
import type { Stats } from '../stats.ts';

export const SERIES = [
  ['pv', 'Page views'],
  ['uv', 'Visitors'],
  ['ip', 'Addresses'],
] as const;

const [WIDTH, HEIGHT] = [960, 280];
const [LEFT, TOP, BOTTOM] = [64, 10, 252];
const MAX_DATE_LABELS = 6;
const MAX_DOTTED_DAYS = 45;

let grouping: Intl.NumberFormat | undefined;

export function formatCount(count: number | null): string {
  // Made on first use: loading the locale would slow every cold start.
  grouping ??= new Intl.NumberFormat('en-US');
  return count === null ? '–' : grouping.format(count);
}

/** 1, 2 or 5 times a power of ten, so that at most five steps reach `highest`. */
function gridStep(highest: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(highest / 5)));
  return [1, 2, 5, 10].find((factor) => 5 * factor * power >= highest)! * power;
}

/** A line for each figure. Pointing at a day shows its numbers. */
export function chart(days: Stats['days']): Html {
  const highest = Math.max(1, ...days.map(({ pv }) => pv));
  const step = gridStep(highest);
  const steps = Math.ceil(highest / step);
  const column = (WIDTH - LEFT) / days.length;
  const x = (index: number): string => (LEFT + (index + 0.5) * column).toFixed(1);
  const y = (count: number): string => (BOTTOM - (count / (steps * step)) * (BOTTOM - TOP)).toFixed(1);

  const grid = range(steps + 1).map((index) => {
    const level = y(index * step);
    return html`<line x1="${LEFT}" x2="${WIDTH}" y1="${level}" y2="${level}"/>
      <text x="${LEFT - 8}" y="${level}" dy="4" text-anchor="end">${formatCount(index * step)}</text>`;
  });

  const lines = SERIES.map(([figure]) => {
    const points = days.flatMap((day, index) => {
      const count = day[figure];
      const joined = typeof days[index - 1]?.[figure] === 'number';
      return count === null ? [] : { x: x(index), y: y(count), pen: joined ? 'L' : 'M' };
    });
    const dots = days.length <= MAX_DOTTED_DAYS ? points : [];
    return html`<g class="${figure}"><path d="${points.map(({ x, y, pen }) => `${pen}${x} ${y}`)}"/>
      ${dots.map(({ x, y }) => html`<circle cx="${x}" cy="${y}" r="2.5"/>`)}</g>`;
  });

  const labelEvery = Math.ceil(days.length / MAX_DATE_LABELS);
  const columns = days.map((day, index) => {
    const figures = SERIES.map(([figure, label]) => `\n${label}: ${formatCount(day[figure])}`);
    const labelled = index % labelEvery === 0 && Number(x(index)) < WIDTH - 40;
    return html`${labelled ? html`<text x="${x(index)}" y="${HEIGHT - 6}" text-anchor="middle">${day.date}</text>` : ''}
      <rect x="${x(index - 0.5)}" width="${column.toFixed(1)}" height="${BOTTOM}"><title>${day.date}${figures}</title></rect>`;
  });

  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The figures of each day">${grid}${lines}${columns}</svg>`;
}
