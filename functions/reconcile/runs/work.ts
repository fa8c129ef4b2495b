import type { ScheduledEvent } from 'aws-lambda';
import { dateAt, MINUTE_MS } from '../../../shared/calendar.ts';
import { releaseLease, takeLease } from '../../../shared/redis/lease.ts';
import { leaseKey, ownerKey, queueKey } from '../keys.ts';
import { archiveBacklog } from '../ledger/decisions.ts';
import { prune } from '../ledger/prune.ts';
import { readProfile } from '../profiles.ts';
import { ownQueue } from '../scripts.ts';
import type { JobServices, Task } from '../services.ts';
import { sendNotices } from './notices.ts';
import type { Owner } from './owner.ts';
import { runQueued } from './run.ts';
import { catchUp, fanOut } from './schedule.ts';
import { expectJob } from './state.ts';

export type JobEvent = Task | Pick<ScheduledEvent, 'time'>;

/** Lapses before Lambda's first retry, a minute after a crash, so that the retry takes over. */
const LEASE_MS = 55_000;
const RENEW_MS = 10_000;
/** With less time left than this, the next run gets an invocation of its own. */
const TIME_FOR_A_RUN_MS = 14 * MINUTE_MS;

/** Does `work` under the profile's lease. False if another job holds it. */
async function underLease(
  services: JobServices,
  profile: string,
  work: (owner: Owner) => Promise<void>,
): Promise<boolean> {
  const lease = await takeLease(services, leaseKey(services.redis, profile), LEASE_MS);
  if (!lease) return false;
  let renewal: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    renewal = takeLease(services, lease.key, LEASE_MS, lease.token).catch(() => {});
  }, RENEW_MS);
  try {
    await work({ profile, token: lease.token });
    return true;
  } finally {
    clearInterval(timer);
    await renewal;
    await releaseLease(services, lease);
  }
}

/** Days come in date order, so that each report knows the days before it. Periods come after the days that they sum. */
async function nextRun({ redis }: JobServices, { profile, token }: Owner): Promise<string | undefined> {
  const queued = await ownQueue(redis, {
    keys: [leaseKey(redis, profile), ownerKey(redis, profile), queueKey(redis, profile)],
    args: [token],
  });
  return queued?.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))[0];
}

async function workOffQueue(
  services: JobServices,
  { profile, scheduledTime }: Task,
  remainingMs: () => number,
): Promise<void> {
  const { redis } = services;
  let ran = false;
  const hasTime = (): boolean => !ran || remainingMs() > TIME_FOR_A_RUN_MS;
  const work = async (owner: Owner): Promise<void> => {
    for (let run = await nextRun(services, owner); run; run = await nextRun(services, owner)) {
      if (!hasTime()) return expectJob(services, profile);
      await runQueued(services, owner, run);
      await sendNotices(services, profile);
      ran = true;
    }
    if (!scheduledTime) return;
    if (!ran) await sendNotices(services, profile);
    await archiveBacklog(services, profile);
    await prune(redis, owner, dateAt(Date.parse(scheduledTime), 'UTC'));
  };
  // A job that found the lease held has left its run to the holder, who therefore looks once more after letting go.
  while (
    (await underLease(services, profile, work)) &&
    (await redis.call<number>(['SCARD', queueKey(redis, profile)])) > 0
  ) {
    if (!hasTime()) return services.startJob({ profile });
  }
}

/** The job. Any event may come twice, late, or while another is being worked on. */
export async function runJob(
  services: JobServices,
  event: JobEvent,
  remainingMs: () => number,
): Promise<void> {
  if (!('profile' in event)) return fanOut(services, event.time);
  if (event.scheduledTime) {
    const profile = await readProfile(services, event.profile);
    if (profile) await catchUp(services, profile, Date.parse(event.scheduledTime));
  }
  await workOffQueue(services, event, remainingMs);
}
