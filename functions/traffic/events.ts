import { dateAt, MINUTE_MS } from '../../shared/calendar.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { type Fingerprint, fingerprint, idBuckets } from './buckets.ts';
import { PeriodKeys } from './keys.ts';
import { pageOf } from './page.ts';
import { addBuckets, type Plan, planViews, type View } from './plan.ts';
import { countEvents } from './scripts.ts';
import { fixShape, type Site } from './sites.ts';

export interface TrafficEvent {
  path: string;
  visitor: string;
  ip: string;
  at?: number;
  id?: string;
}

/** How many events were counted, were left out for an id already counted, and were left out for a closed day. */
export interface BatchSummary {
  counted: number;
  repeated: number;
  closed: number;
}

type BatchResult = ({ outcome: 'counted' } & BatchSummary) | { outcome: 'closed'; dates: string[] };

interface EventView extends View {
  id: Fingerprint | undefined;
}

/** One view for each event, but for those that repeat an id within the batch. */
function viewsOf(site: Site, events: readonly TrafficEvent[], now: number): EventView[] {
  // Asking for a zone's offset is slow, and days begin on whole minutes.
  const dates = new Map<number, string>();
  const ids = new Set<string>();
  const views: EventView[] = [];
  for (const { path, visitor, ip, at = now, id } of events) {
    const minute = Math.floor(at / MINUTE_MS);
    const date = dates.get(minute) ?? dateAt(at, site.timeZone);
    dates.set(minute, date);
    if (id !== undefined) {
      if (ids.has(date + id)) continue;
      ids.add(date + id);
    }
    views.push({
      date,
      page: pageOf(path, site.keepParams),
      uv: fingerprint(site, visitor),
      ip: fingerprint(site, ip),
      id: id === undefined ? undefined : fingerprint(site, date + id),
    });
  }
  return views;
}

function planEvents(services: Services, site: Site, views: EventView[], summary: BatchSummary): Plan {
  const days = Map.groupBy(views, ({ date }) => date);
  const plan = planViews(services, site, days);
  for (const [date, dayViews] of days) {
    const ids = dayViews.map(({ id }) => id).filter((id) => id !== undefined);
    addBuckets(plan, new PeriodKeys(services.redis, site.name, date), 'id', idBuckets(site), ids);
  }
  plan.args.push(JSON.stringify(summary));
  return plan;
}

/** Counts a batch in one atomic step. An attempt that meets events to leave out writes nothing, and names them. */
export async function recordEvents(
  services: Services,
  site: Site,
  { events, skipClosed }: { events: TrafficEvent[]; skipClosed: boolean },
  idempotency?: Idempotency,
): Promise<BatchResult> {
  let views = viewsOf(site, events, services.now());
  let closed = 0;
  if (views.length > 0) await fixShape(services, site);
  for (;;) {
    const summary = { counted: views.length, repeated: events.length - views.length - closed, closed };
    const plan = planEvents(services, site, views, summary);
    const [outcome, ...named] = await countEvents(services.redis, { ...plan, idempotency });
    if (outcome === 'counted') return { outcome, ...JSON.parse(named[0]!) };
    if (outcome === 'closed' && !skipClosed) return { outcome, dates: named.sort() };

    const leftOut = new Set<string | undefined>(named);
    views = views.filter(({ date, id }) => !leftOut.has(outcome === 'closed' ? date : id?.member));
    if (outcome === 'closed') closed += summary.counted - views.length;
  }
}
