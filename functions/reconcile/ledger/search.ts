import type { Page, PageRequest } from '../../../shared/paging.ts';
import type { Services } from '../../../shared/services.ts';
import type { Kind } from '../model/difference.ts';
import { parseDecimal, Sums } from '../model/money.ts';
import type { StoredProfile } from '../profiles.ts';
import { getExactAmount, readDayRows, type SearchRow } from './day-rows.ts';
import { readDayTotals } from './day-totals.ts';
import { AFTER_ALL, resolveStatus } from './difference.ts';
import { type LedgerState, readLedgerState } from './list.ts';
import { readRevisions } from './revisions.ts';
import type { Status } from './schemas.ts';
import type { Total } from './totals.ts';

export const SORTS = ['amount', 'date', 'key'] as const;

export type Search = {
  status: Status[];
  kind?: Kind[];
  currency?: string;
  from?: string;
  to?: string;
  /** Of the money in question, both included. */
  min?: string;
  max?: string;
  q?: string;
  sort: (typeof SORTS)[number];
  order?: 'asc' | 'desc';
};

/** A row's place in the order: the value that is sorted by, then its id. */
export type Position = [value: string | number, id: string];

/** `count` is of differences, and `rows` counts the two halves of a pair once. */
export type SearchResult = Page<string, Position> &
  LedgerState & { total: Total & { rows: number }; decidedDays: Set<string> };

const SORT_VALUES: Record<Search['sort'], (row: SearchRow) => string | number> = {
  amount: ({ amount }) => Number(amount),
  // An id begins with its date.
  date: ({ id }) => id,
  key: ({ key }) => key,
};

function resolveRowStatus({ decision, state }: SearchRow, date: string, firstPendingDay: string): Status {
  if (decision === 'resolved' || (decision === 'proposed' && state !== 'cleared')) return decision;
  return resolveStatus({ state, date }, firstPendingDay);
}

/** People paste amounts as pages show them, with commas between the thousands. */
function createTextTest(q: string): (row: SearchRow) => boolean {
  const text = q.trim().toLowerCase();
  const plain = /^-?\d{1,3}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(',', '') : text;
  return (row) => row.id === text || row.text.includes(plain) || row.key.toLowerCase().includes(text);
}

function createFilter({ kind, currency, min, max, q }: Search): (row: SearchRow) => boolean {
  const [least, most] = [min, max].map((bound) => (bound === undefined ? undefined : parseDecimal(bound)));
  const hasText = q === undefined ? undefined : createTextTest(q);
  return (row) =>
    (kind === undefined || kind.includes(row.kind)) &&
    (currency === undefined || row.currency === currency) &&
    (least === undefined || getExactAmount(row) >= least) &&
    (most === undefined || getExactAmount(row) <= most) &&
    (hasText === undefined || hasText(row));
}

/** Keeps the first `limit` positions after the cursor, without sorting all that it is given. */
class PageCollector {
  private positions: Position[] = [];
  /** Nothing after this can be on the page. */
  private cutoff: Position | undefined;
  private readonly direction: number;
  private readonly request: PageRequest<Position>;

  constructor(order: 'asc' | 'desc', request: PageRequest<Position>) {
    this.direction = order === 'asc' ? 1 : -1;
    this.request = request;
  }

  add(value: Position[0], id: string): void {
    const { cursor, limit } = this.request;
    if (cursor && this.compare(value, id, cursor) <= 0) return;
    if (this.cutoff && this.compare(value, id, this.cutoff) > 0) return;
    this.positions.push([value, id]);
    if (this.positions.length > 4 * limit) this.trim();
  }

  finish(): Page<string, Position> {
    this.trim();
    const page = this.positions.slice(0, this.request.limit);
    return { items: page.map(([, id]) => id), next: this.cutoff ? page.at(-1)! : null };
  }

  private compare(value: Position[0], id: string, other: Position): number {
    if (value !== other[0]) return value < other[0] ? -this.direction : this.direction;
    return id < other[1] ? -1 : Number(id > other[1]);
  }

  /** One position more than a page is kept, to tell whether another page follows. */
  private trim(): void {
    const { limit } = this.request;
    this.positions = this.positions.sort((a, b) => this.compare(a[0], a[1], b)).slice(0, limit + 1);
    this.cutoff = this.positions[limit];
  }
}

/** Finds the ids of one page of rows, and the total of all that fit. A pair is one row, under its earlier half. */
export async function searchLedger(
  services: Services,
  profile: StoredProfile,
  search: Search,
  request: PageRequest<Position>,
): Promise<SearchResult> {
  const { redis } = services;
  const { status, from = '', to = AFTER_ALL, sort, order = sort === 'key' ? 'asc' : 'desc' } = search;
  const [state, revisions] = await Promise.all([
    readLedgerState(services, profile),
    readRevisions(redis, profile.name),
  ]);
  let dates = state.days.filter((date) => date >= from && date <= to);
  if (!status.includes('cleared') && !status.includes('resolved')) {
    // Most days have nothing left to do, and their rows need not be read.
    const totals = await readDayTotals(redis, profile.name, dates, revisions);
    dates = dates.filter((date) => totals.get(date)!.open.count + totals.get(date)!.waiting.count > 0);
  }

  const fits = createFilter(search);
  const collector = new PageCollector(order, request);
  const otherHalves = new Set<string>();
  const decidedDays = new Set<string>();
  const sums = new Sums();
  const counts = { count: 0, rows: 0 };
  for await (const [date, rows] of readDayRows(redis, profile.name, dates, revisions)) {
    for (const row of rows) {
      if (!status.includes(resolveRowStatus(row, date, state.firstPendingDay)) || !fits(row)) continue;
      counts.count++;
      if (row.pairedId) {
        if (otherHalves.has(row.id)) continue;
        otherHalves.add(row.pairedId);
      }
      counts.rows++;
      if (row.decision) decidedDays.add(date);
      sums.add(row.currency, getExactAmount(row));
      collector.add(SORT_VALUES[sort](row), row.id);
    }
  }
  return { ...collector.finish(), ...state, decidedDays, total: { ...counts, inQuestion: sums.totals() } };
}
