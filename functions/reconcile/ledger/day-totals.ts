import type { Redis } from '../../../shared/redis/redis.ts';
import { dayTotalsKey } from '../keys.ts';
import { Sums } from '../model/money.ts';
import { getExactAmount, readDayRows, type SearchRow, saveInCache } from './day-rows.ts';
import { findMoneyInQuestion, readDateFromId, toIdRange } from './difference.ts';
import { getDayRevision, type Revisions, readRevisions } from './revisions.ts';
import type { StoredDifference } from './schemas.ts';
import { type KeyChange, listWrites, readDifferences, selectIds } from './store.ts';
import { addSubtotals, computeSubtotal, type Subtotal, type Total } from './totals.ts';

/** What one day has that is neither cleared nor resolved, by state. `proposed` is a part of `open`. */
export type DayTotals = Record<'open' | 'waiting', Subtotal> & { proposed?: Subtotal };

function addUpRows(rows: SearchRow[]): Subtotal {
  const unpaired = new Sums();
  const halves = [];
  for (const row of rows) {
    const { id, pairedId, currency, amount } = row;
    if (pairedId) halves.push({ id, pairedWith: { id: pairedId }, inQuestion: { [currency]: amount } });
    else unpaired.add(currency, getExactAmount(row));
  }
  return { count: rows.length, unpaired: unpaired.totals(), paired: computeSubtotal(halves).paired };
}

function addUpDayRows(rows: SearchRow[]): DayTotals {
  const unresolved = rows.filter(({ state, decision }) => decision !== 'resolved' && state !== 'cleared');
  const add = (test: (row: SearchRow) => boolean): Subtotal => addUpRows(unresolved.filter(test));
  return {
    open: add(({ state, decision }) => state === 'open' || decision === 'proposed'),
    waiting: add(({ state, decision }) => state === 'waiting' && decision !== 'proposed'),
    proposed: add(({ decision }) => decision === 'proposed'),
  };
}

export function addUpDayDifferences(unresolved: StoredDifference[]): DayTotals {
  const addUpState = (wanted: keyof DayTotals): Subtotal =>
    computeSubtotal(
      unresolved
        .filter(({ state }) => state === wanted)
        .map((one) => ({ id: one.id, pairedWith: one.pairedWith, inQuestion: findMoneyInQuestion(one) })),
    );
  return { open: addUpState('open'), waiting: addUpState('waiting') };
}

export function addDayTotals(
  days: Map<string, DayTotals>,
  firstPendingDay: string,
): Record<'open' | 'pending', Total> {
  const open: Subtotal[] = [];
  const pending: Subtotal[] = [];
  for (const [date, totals] of days) {
    open.push(totals.open);
    (date >= firstPendingDay ? pending : open).push(totals.waiting);
  }
  return { open: addSubtotals(open), pending: addSubtotals(pending) };
}

/** The differences of a day that are neither cleared nor resolved. */
export async function readUnresolved(
  redis: Redis,
  profile: string,
  date: string,
): Promise<StoredDifference[]> {
  const range = toIdRange(date);
  const ids = await redis.pipeline<string[][]>([
    selectIds(redis, profile, 'open', range),
    selectIds(redis, profile, 'waiting', range),
  ]);
  return [...(await readDifferences(redis, profile, ids.flat())).values()];
}

/**
 * The totals of some days. They are cached with the day's revision, which every run and every decision
 * changes, so only the days that have changed since the last call are read.
 */
export async function readDayTotals(
  redis: Redis,
  profile: string,
  dates: string[],
  knownRevisions?: Revisions,
): Promise<Map<string, DayTotals>> {
  const days = new Map<string, DayTotals>();
  if (dates.length === 0) return days;
  const [revisions, cached] = await Promise.all([
    knownRevisions ?? readRevisions(redis, profile),
    redis.call<(string | null)[]>(['HMGET', dayTotalsKey(redis, profile), ...dates]),
  ]);

  const outdated: string[] = [];
  for (const [index, date] of dates.entries()) {
    const entry: { revision: string; totals: DayTotals } | null = JSON.parse(cached[index] ?? 'null');
    if (entry?.revision === getDayRevision(revisions, date)) days.set(date, entry.totals);
    else outdated.push(date);
  }
  for await (const [date, rows] of readDayRows(redis, profile, outdated, revisions)) {
    // The revision was read first. If the day changes now, this entry is already out of date when it is saved.
    const entry = { revision: getDayRevision(revisions, date), totals: addUpDayRows(rows) };
    await saveInCache(redis, dayTotalsKey(redis, profile), date, JSON.stringify(entry));
    days.set(date, entry.totals);
  }
  return days;
}

/** Works out the rows and totals of the days that a run has changed, so that the first person to look need not wait. */
export async function refreshCaches(redis: Redis, profile: string, changes: KeyChange[]): Promise<void> {
  const dates = new Set(changes.flatMap(listWrites).map(({ id }) => readDateFromId(id)));
  await readDayTotals(redis, profile, [...dates]);
}
