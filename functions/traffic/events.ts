import type { InferOutput } from 'valibot';
import { addDays, dateAt, MINUTE_MS } from '../../shared/calendar.ts';
import { chunks } from '../../shared/lists.ts';
import { forStep } from '../../shared/redis/idempotency.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { countIdBuckets, type Fingerprint, makeFingerprint } from './buckets.ts';
import { readDays } from './days.ts';
import { ALL_TIME, deletedKey, PeriodKeys } from './keys.ts';
import { toPage } from './page.ts';
import * as problems from './problems.ts';
import type { eventsBody, eventsReply } from './schemas.ts';
import { countEventsScript } from './scripts.ts';
import { fixSiteSettings, type Site } from './sites.ts';
import { addBuckets, addDay, type ScriptInput, type View } from './views.ts';
import { findVisitSource } from './visit-source.ts';

type Batch = InferOutput<typeof eventsBody>;
type BatchSummary = InferOutput<typeof eventsReply>;
type PartSummary = Omit<BatchSummary, 'repeated'>;

interface EventView extends View {
  date: string;
  id: Fingerprint | undefined;
}

/** One script writes the counts of at most this many days and pages, so that it stays far below Upstash's time limit. */
const MAX_COUNTS_PER_SCRIPT = 500;

/** Makes a view of each event, except those that repeat an id within the batch. */
function toViews(site: Site, events: Batch['events'], now: number): EventView[] {
  // Finding a date in a time zone is slow, and days begin on whole minutes.
  const dateOfMinute = new Map<number, string>();
  const ids = new Set<string>();
  const views: EventView[] = [];
  for (const { path, referrer, visitor, ip, at = now, id } of events) {
    const minute = Math.floor(at / MINUTE_MS);
    const date = dateOfMinute.get(minute) ?? dateAt(at, site.timeZone);
    dateOfMinute.set(minute, date);
    if (id !== undefined) {
      if (ids.has(date + id)) continue;
      ids.add(date + id);
    }
    const source = findVisitSource(path, referrer, site.origins);
    views.push({
      date,
      page: toPage(path, site),
      referrer: source.referrer,
      utmSource: source.utmSource,
      uv: makeFingerprint(site, visitor),
      ip: makeFingerprint(site, ip),
      id: id === undefined ? undefined : makeFingerprint(site, date + id),
    });
  }
  return views;
}

/** A batch that is spread over too many days and pages for one script is counted in parts. */
function splitIntoParts(site: Site, views: EventView[]): EventView[][] {
  const written = new Set(views.map(({ date }) => date));
  if (site.pageUniques) for (const { date, page } of views) written.add(date + page);
  return written.size > MAX_COUNTS_PER_SCRIPT ? chunks(views, MAX_COUNTS_PER_SCRIPT / 2) : [views];
}

function buildInput({ redis, now }: Services, site: Site, views: EventView[], closed: number): ScriptInput {
  const days = Map.groupBy(views, ({ date }) => date);
  // The script returns the summary, so that a repeat of the request gets it from the receipt.
  const summary: PartSummary = { counted: views.length, closed };
  const input: ScriptInput = {
    keys: [deletedKey(redis, site), new PeriodKeys(redis, site, ALL_TIME).counts],
    args: [now(), site.keepDays, Number(site.pageUniques), JSON.stringify(summary), days.size],
  };
  for (const [date, dayViews] of days) {
    addDay(input, redis, site, date, dayViews);
    const ids = dayViews.map(({ id }) => id).filter((id) => id !== undefined);
    addBuckets(input, new PeriodKeys(redis, site, date), 'id', countIdBuckets(site), ids);
  }
  return input;
}

function refuseClosedDays(dates: string[]): never {
  const detail = `${dates[0]} has closed, so its visitors can no longer be told apart. Nothing was counted. Set skipClosed to count the other days.`;
  throw problems.dayClosed({ detail, dates });
}

/** Counts views in one atomic step. If the script names views to leave out, it runs again without them. */
async function countPart(
  services: Services,
  site: Site,
  part: EventView[],
  skipClosed: boolean,
  idempotency: Idempotency | undefined,
): Promise<PartSummary | undefined> {
  let views = part;
  let closed = 0;
  while (true) {
    const reply = await countEventsScript(services.redis, {
      ...buildInput(services, site, views, closed),
      idempotency,
    });
    if (reply[0] === 'counted') return JSON.parse(reply[1]);
    if (reply[0] === 'deleted') return undefined;
    if (reply[0] === 'known') {
      const known = new Set(reply.slice(1));
      views = views.filter(({ id }) => !id || !known.has(id.member));
      continue;
    }
    const [, ...dayNumbers] = reply;
    const dates = dayNumbers.map((day) => addDays('1970-01-01', day)).sort();
    if (!skipClosed) refuseClosedDays(dates);
    const open = views.filter(({ date }) => !dates.includes(date));
    closed += views.length - open.length;
    views = open;
  }
}

async function requireOpenDays(services: Services, site: Site, views: EventView[]): Promise<void> {
  const days = await readDays(services, site, [...new Set(views.map(({ date }) => date))].sort());
  const closed = days.filter(({ closesAt }) => closesAt <= services.now());
  if (closed.length > 0) refuseClosedDays(closed.map(({ date }) => date));
}

/** Returns undefined if the site has been deleted since its settings were read. */
export async function recordEvents(
  services: Services,
  site: Site,
  { events, skipClosed }: Batch,
  idempotency?: Idempotency,
): Promise<BatchSummary | undefined> {
  const views = toViews(site, events, services.now());
  const parts = splitIntoParts(site, views);
  // If only a later part found a closed day, the batch would be refused after half of it had been counted.
  if (parts.length > 1 && !skipClosed) await requireOpenDays(services, site, views);

  if (views.length > 0) await fixSiteSettings(services, site);
  // New settings could split a repeated batch differently. It is then refused, and not counted again.
  const forParts = idempotency && { ...idempotency, fingerprint: idempotency.fingerprint + parts.length };
  let counted = 0;
  let closed = 0;
  for (const [index, part] of parts.entries()) {
    const summary = await countPart(services, site, part, skipClosed || index > 0, forStep(forParts, index));
    if (!summary) return undefined;
    counted += summary.counted;
    closed += summary.closed;
  }
  return { counted, repeated: events.length - counted - closed, closed };
}
