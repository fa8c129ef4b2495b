import * as v from 'valibot';
import { batch, date, instant, integer, name, text, timeZone } from '../../shared/http/fields.ts';
import { canonicalAddress, isNetwork } from './address.ts';
import { DEFAULT_CAPACITY, END_OF_TIME, MAX_EVENTS, MAX_SHOWN_PAGES, MAX_TARGET_LENGTH } from './limits.ts';

const MAX_CAPACITY = 10_000_000;
const MAX_START = 10 ** 15;

export const siteParams = v.object({ site: name });

const target = v.pipe(
  text(MAX_TARGET_LENGTH),
  v.regex(/^(\/|[hH][tT][tT][pP][sS]?:\/\/)/, 'must be a path that starts with /, or a URL'),
);

const visitor = text(500);

const address = v.pipe(text(100), v.transform(canonicalAddress), v.string('must be an IPv4 or IPv6 address'));

const origin = v.pipe(
  text(300),
  v.check(
    (value) => /^https?:\/\/[^/?#*@]+\/?$/i.test(value) && URL.canParse(value),
    'must be an origin, such as https://example.com',
  ),
  v.transform((value) => new URL(value).origin),
);

const network = v.pipe(v.string(), v.check(isNetwork, 'must be an address or a range, such as 10.0.0.0/8'));

export const settingsBody = v.strictObject({
  timeZone,
  capacity: v.optional(integer(1, MAX_CAPACITY), DEFAULT_CAPACITY),
  origins: v.optional(batch(origin, 100), []),
  pageUniques: v.optional(v.boolean(), false),
  publicTotals: v.optional(v.boolean(), false),
  keepParams: v.optional(batch(text(100), 20), []),
  keepDays: v.optional(integer(1, 400), 35),
  trustedProxies: v.optional(batch(network, 500), []),
  hitsPerMinute: v.optional(integer(1, 10_000), 120),
  hitsPerDay: v.optional(integer(1, 10 ** 10)),
});

const count = integer(0);

export const settingsReply = v.object({
  timeZone: v.string(),
  capacity: count,
  origins: v.array(v.string()),
  pageUniques: v.boolean(),
  publicTotals: v.boolean(),
  keepParams: v.array(v.string()),
  keepDays: count,
  trustedProxies: v.array(v.string()),
  hitsPerMinute: count,
  hitsPerDay: count,
});

const at = v.pipe(
  instant,
  v.check((value) => value >= 0 && value < END_OF_TIME, 'must be in the years 1970 to 2099'),
);

export const eventsBody = v.strictObject({
  events: batch(
    v.strictObject({ path: target, visitor, ip: address, at: v.optional(at), id: v.optional(text(200)) }),
    MAX_EVENTS,
  ),
  skipClosed: v.optional(v.boolean(), false),
});

export const eventsReply = v.object({ counted: count, repeated: count, closed: count });

export const hitBody = v.strictObject({
  path: target,
  previous: v.optional(target),
  visitor: v.optional(visitor),
  totals: v.optional(batch(target, MAX_SHOWN_PAGES), []),
});

const figures = { pv: count, uv: v.nullable(count), ip: v.nullable(count) };

export const hitReply = v.object({
  counted: v.boolean(),
  site: v.optional(v.object(figures)),
  pages: v.optional(v.array(v.object(figures))),
});

const rangeEnd = v.optional(
  v.pipe(
    date,
    v.check((value) => value >= '1900', 'must be in 1900 or later'),
  ),
);

export const rangeQuery = { from: rangeEnd, to: rangeEnd };

export const pathQuery = { path: v.optional(target) };

export const totalsReply = v.object({ ...figures, exact: v.boolean(), standardError: v.number() });

export const statsReply = v.object({ ...totalsReply.entries, days: v.array(v.object({ date, ...figures })) });

export const pageViews = v.object({ path: v.string(), pv: count });

const start = v.optional(integer(0, MAX_START), 0);

export const startsBody = v.strictObject({
  totals: v.pipe(
    batch(v.strictObject({ ...pathQuery, pv: start, uv: start, ip: start }), MAX_EVENTS),
    v.minLength(1, 'must not be empty'),
  ),
});
