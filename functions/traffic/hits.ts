import { isbot } from 'isbot';
import { addDays, dateAt, MINUTE_MS, startOfDay } from '../../shared/calendar.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { subscriberOf } from './address.ts';
import { fingerprint, senderBuckets } from './buckets.ts';
import { rateKey } from './keys.ts';
import { pageOf } from './page.ts';
import { planViews } from './plan.ts';
import { countHit } from './scripts.ts';
import { fixShape, type Site } from './sites.ts';

interface Hit {
  path: string;
  /** Where a single-page application was before. */
  previous?: string;
  visitor?: string;
  address: string;
  userAgent: string;
}

type HitResult = { outcome: 'counted' | 'ignored' } | { outcome: 'tooFast' | 'dayFull'; waitMs: number };

/** Enough to tell apart one minute's senders in one bucket, and too little to name any. */
const MARK_DIGITS = 6;

export async function recordHit(
  services: Services,
  site: Site,
  { path, previous, visitor, address, userAgent }: Hit,
  idempotency?: Idempotency,
): Promise<HitResult> {
  const page = pageOf(path, site.keepParams);
  const stayed = previous !== undefined && pageOf(previous, site.keepParams) === page;
  if (stayed || !userAgent || isbot(userAgent)) return { outcome: 'ignored' };

  const now = services.now();
  const date = dateAt(now, site.timeZone);
  // A browser that keeps no cookie is known by what it cannot help sending.
  const uv = fingerprint(site, visitor ?? `${address} ${userAgent}`);
  const view = { date, page, uv, ip: fingerprint(site, address) };
  const { keys, args } = planViews(services, site, new Map([[date, [view]]]));

  const sender = fingerprint(site, subscriberOf(address));
  const mark = sender.member.slice(-MARK_DIGITS);
  keys.push(rateKey(services.redis, site.name, sender.spread % senderBuckets(site)));
  args.push(Math.floor(now / MINUTE_MS), mark, site.hitsPerMinute, site.hitsPerDay);

  await fixShape(services, site);
  const outcome = await countHit(services.redis, { keys, args, idempotency });
  if (outcome === 'counted') return { outcome };
  if (outcome === 'tooFast') return { outcome, waitMs: MINUTE_MS - (now % MINUTE_MS) };
  return { outcome, waitMs: startOfDay(addDays(date, 1), site.timeZone) - now };
}
