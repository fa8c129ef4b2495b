import { addDays, dateAt, datesBetween, HOUR_MS, startOfDay } from '../../../shared/calendar.ts';
import { chunks } from '../../../shared/lists.ts';
import { outboxKey, runKey } from '../keys.ts';
import { profileNames, type StoredProfile } from '../profiles.ts';
import { noteOverdue } from '../scripts.ts';
import type { JobServices } from '../services.ts';
import { findInputs, type Inputs } from './inputs.ts';
import { noticeOf } from './notices.ts';
import { enqueue, type Outcome, parsed } from './state.ts';

const DEFAULT_CATCH_UP_DAYS = 7;
/** Providers have a day's statement ready by the next noon. */
const DEFAULT_OVERDUE_HOURS = 14;
const STARTS_AT_ONCE = 25;

/** Starts a job for each profile, so that they run side by side and none can hold up another. */
export async function fanOut(services: JobServices, scheduledTime: string): Promise<void> {
  const failures: unknown[] = [];
  for (const some of chunks(await profileNames(services), STARTS_AT_ONCE)) {
    await Promise.all(
      some.map((profile) =>
        services.startJob({ profile, scheduledTime }).catch((error) => failures.push(error)),
      ),
    );
  }
  if (failures.length > 0) throw failures[0];
}

/** A day that is done runs again for new input. A failure or a flood does so for a new profile too, or if its fault may pass. */
export function isDue({ awaited, digest, basis }: Inputs, last: Outcome | undefined): boolean {
  if (awaited.length > 0) return false;
  return last?.inputs ? last.inputs !== digest : last?.basis !== basis;
}

function isOverdue({ settings, createdAt }: StoredProfile, date: string, instant: number): boolean {
  const end = startOfDay(addDays(date, 1), settings.timeZone);
  return end > createdAt && instant >= end + (settings.overdueHours ?? DEFAULT_OVERDUE_HOURS) * HOUR_MS;
}

/** Queues the recent days that are ready to run, and tells of those that should have been. */
export async function catchUp(services: JobServices, profile: StoredProfile, instant: number): Promise<void> {
  const { redis, sendWebhook } = services;
  const { name, settings } = profile;
  const today = dateAt(instant, settings.timeZone);
  const dates = datesBetween(
    addDays(today, -(settings.catchUpDays ?? DEFAULT_CATCH_UP_DAYS)),
    addDays(today, -1),
  );
  const [found, runs] = await Promise.all([
    Promise.all(dates.map((date) => findInputs(services, profile, date))),
    redis.pipeline<(string | null)[][]>(
      dates.map((date) => ['HMGET', runKey(redis, name, date), 'outcome', 'overdue']),
    ),
  ]);
  for (const [at, date] of dates.entries()) {
    const [inputs, [outcome, told] = []] = [found[at]!, runs[at]];
    const last = parsed<Outcome>(outcome);
    if (isDue(inputs, last)) await enqueue(services, name, date, 'schedule');
    const isDone = last && !last.error;
    if (!sendWebhook || told || isDone || inputs.awaited.length === 0 || !isOverdue(profile, date, instant))
      continue;
    await noteOverdue(redis, {
      keys: [runKey(redis, name, date), outboxKey(redis, name)],
      args: noticeOf(services, 'reconcile.statement.overdue', {
        profile: name,
        date,
        awaited: inputs.awaited,
      }),
    });
  }
}
