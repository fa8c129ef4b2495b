import * as v from 'valibot';
import { datesBetween } from '../../../shared/calendar.ts';
import { pairs, type Redis } from '../../../shared/redis/redis.ts';
import type { Idempotency } from '../../../shared/redis/script.ts';
import type { Services } from '../../../shared/services.ts';
import { closedKey, closingsKey, revisionsKey, unarchivedKey } from '../keys.ts';
import type { DateRange } from '../model/time.ts';
import * as problems from '../problems.ts';
import * as scripts from '../scripts.ts';
import { createStampedId } from '../storage/ids.ts';
import { type Archive, archiveDecision } from './archive.ts';
import { type Revisions, readRevisions } from './revisions.ts';
import { type Author, authorSchema, totalSchema } from './schemas.ts';

export const closingSchema = v.object({
  id: v.string(),
  from: v.string(),
  to: v.string(),
  ...authorSchema.entries,
  /** What was still open, and the days that were not reconciled. The `reason` is for these. */
  carriedForward: v.object({ open: totalSchema, days: v.array(v.string()) }),
  reopened: v.optional(authorSchema),
});

export type Closing = v.InferOutput<typeof closingSchema>;

export type StoredClosing = Closing & {
  report: { id: string; finishedAt: string; files: string[]; summary: unknown };
};

/** A closed day names its closing, and has the version of each source's input as it was last seen. */
export type ClosedDay = Pick<Closing, 'id' | 'from' | 'to' | 'at'> & {
  versions: Record<string, string>;
  changed?: true;
};

/** Those of these days that are closed. */
export async function readClosedDays(
  redis: Redis,
  profile: string,
  dates: string[],
): Promise<Map<string, ClosedDay>> {
  if (dates.length === 0) return new Map();
  const values = await redis.call<(string | null)[]>(['HMGET', closedKey(redis, profile), ...dates]);
  return new Map(dates.flatMap((date, index) => (values[index] ? [[date, JSON.parse(values[index])]] : [])));
}

export async function readAllClosedDays(redis: Redis, profile: string): Promise<Map<string, ClosedDay>> {
  const fields = pairs(await redis.call<string[]>(['HGETALL', closedKey(redis, profile)]));
  return new Map(fields.map(([date, json]) => [date, JSON.parse(json)]));
}

export async function readClosing(
  redis: Redis,
  profile: string,
  id: string,
): Promise<StoredClosing | undefined> {
  const json = await redis.call<string | null>(['HGET', closingsKey(redis, profile), id]);
  return json === null ? undefined : JSON.parse(json);
}

/** The closing of exactly this period, unless it has been reopened. */
export async function findClosing(
  redis: Redis,
  profile: string,
  from: string,
  to: string,
): Promise<StoredClosing | undefined> {
  const day = (await readClosedDays(redis, profile, [from])).get(from);
  return day?.from === from && day.to === to ? readClosing(redis, profile, day.id) : undefined;
}

/** Every closing, reopened ones too, newest first. */
export async function listClosings(redis: Redis, profile: string): Promise<StoredClosing[]> {
  const documents = await redis.call<string[]>(['HVALS', closingsKey(redis, profile)]);
  const toSortKey = ({ at, reopened, id }: StoredClosing): string => `${at} ${reopened?.at ?? '~'} ${id}`;
  return documents
    .map((json): StoredClosing => JSON.parse(json))
    .sort((a, b) => (toSortKey(a) < toSortKey(b) ? 1 : -1));
}

export async function requireNoneClosed(
  redis: Redis,
  profile: string,
  from: string,
  to: string,
): Promise<void> {
  const [day] = (await readClosedDays(redis, profile, datesBetween(from, to))).values();
  if (day)
    throw problems.periodClosed({ detail: `The period from ${day.from} to ${day.to} is already closed.` });
}

type Change = {
  /** Undefined if there is nothing to change. A repeated request still gets its first answer. */
  closing: StoredClosing | undefined;
  /** The days to close, in order. Without them the closing's days are reopened. */
  closedDays?: ClosedDay[];
  /** The fields of `revisions` that must still be as the caller read them. */
  unchanged: [field: string, value: string | undefined][];
};

async function applyChange(
  services: Services & Archive,
  profile: string,
  { closing, closedDays, unchanged }: Change,
  idempotency?: Idempotency,
): Promise<StoredClosing | 'changed' | 'refused'> {
  const { redis, now, randomId } = services;
  const { report, reopened, ...closed } = closing ?? {};
  const action = closedDays ? 'close-period' : 'reopen-period';
  const [outcome, decisionId, json] = await scripts.changeClosing(redis, {
    keys: [
      closingsKey(redis, profile),
      closedKey(redis, profile),
      revisionsKey(redis, profile),
      unarchivedKey(redis, profile),
    ],
    args: {
      closingId: closing?.id ?? '',
      closing: JSON.stringify(closing ?? null),
      decisionId: createStampedId(now(), randomId()),
      decision: JSON.stringify({
        version: 1,
        profile,
        action,
        ...reopened,
        closing: closed,
        report: report?.id,
      }),
      revisionFields: unchanged.map(([field]) => field),
      revisionsRead: unchanged.map(([, value]) => value ?? ''),
      dates: closing ? datesBetween(closing.from, closing.to) : [],
      closedDays: closedDays?.map((day) => JSON.stringify(day)) ?? [],
    },
    idempotency,
  });
  if (outcome !== 'done') return outcome;
  await archiveDecision(services, profile, decisionId);
  return JSON.parse(json);
}

/** False if a run or a decision has changed any day up to the period's last since `revisions` were read. */
export async function saveClosing(
  services: Services & Archive,
  profile: string,
  closing: StoredClosing,
  closedDays: ClosedDay[],
  revisions: Revisions,
): Promise<boolean> {
  const dates = [...revisions.keys()].filter((field) => /^[\d-]+$/.test(field) && field <= closing.to);
  const fields = new Set(
    [...dates, ...datesBetween(closing.from, closing.to)].flatMap((date) => [date, `${date} decision`]),
  );
  const unchanged = ['closings', ...fields].map((field): Change['unchanged'][number] => [
    field,
    revisions.get(field),
  ]);
  return (await applyChange(services, profile, { closing, closedDays, unchanged })) !== 'changed';
}

/** The closing and its report are kept. Undefined if that period is not closed. */
export async function reopenPeriod(
  services: Services & Archive,
  profile: string,
  { from, to }: DateRange,
  reopened: Author,
  idempotency?: Idempotency,
): Promise<StoredClosing | undefined> {
  for (;;) {
    const revisions = await readRevisions(services.redis, profile);
    const closing = await findClosing(services.redis, profile, from, to);
    const change: Change = {
      closing: closing && { ...closing, reopened },
      unchanged: [['closings', revisions.get('closings')]],
    };
    const result = await applyChange(services, profile, change, idempotency);
    if (result !== 'changed') return result === 'refused' ? undefined : result;
  }
}
