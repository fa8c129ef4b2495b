import { MINUTE_MS } from '../../../shared/calendar.ts';
import type { Idempotency } from '../../../shared/redis/script.ts';
import type { Services } from '../../../shared/services.ts';
import { leaseKey, queueKey, runKey, wokenKey } from '../keys.ts';
import { MAX_QUEUED_RUNS } from '../limits.ts';
import * as scripts from '../scripts.ts';
import type { Starter } from '../services.ts';

export type Failure = { code: string; detail: string };

/** How a run last ended. */
export type Outcome = {
  error?: Failure;
  /** A digest of its input, if the day reached the ledger. */
  inputs?: string;
  /** A digest of its input and profile. Left out when another try might end differently. */
  basis?: string;
};

/** A run's latest whole report. */
export type Report<Summary> = {
  id: string;
  finishedAt: string;
  files: string[];
  summary: Summary;
  /** Why the ledger was left alone, if it was. */
  unrecorded?: string;
};

export type RunState<Summary> = {
  status: 'collecting' | 'running' | 'done' | 'failed';
  error?: Failure;
  report?: Report<Summary>;
};

export const INTERRUPTED: Failure = {
  code: 'interrupted',
  detail: 'The job died or never started. If this happens again, it may be short of memory or time.',
};

/** A period's run. A day's run is named by its date. */
export const periodName = (from: string, to: string): string => `${from}_${to}`;

/** How long a job that has been asked for counts as about to start. */
const START_MS = MINUTE_MS;

/** False if the profile's queue is full. */
export async function enqueue(
  { redis, now }: Services,
  profile: string,
  run: string,
  asker: 'person' | 'schedule',
  idempotency?: Idempotency,
): Promise<boolean> {
  const queued = await scripts.requestRun(redis, {
    keys: [queueKey(redis, profile), runKey(redis, profile, run), wokenKey(redis, profile)],
    args: [run, asker === 'person' ? 1 : 0, now() + START_MS, MAX_QUEUED_RUNS],
    idempotency,
  });
  return queued === 1;
}

/** A repeat starts a job too, since the first request may have failed to. A job with nothing queued does nothing. */
export async function requestRun(
  services: Starter,
  profile: string,
  run: string,
  idempotency?: Idempotency,
): Promise<boolean> {
  const queued = await enqueue(services, profile, run, 'person', idempotency);
  if (queued) await services.startJob({ profile });
  return queued;
}

/** Keeps the queue's runs `running` between one job and the next. */
export async function expectJob({ redis, now }: Services, profile: string): Promise<void> {
  await redis.call(['SET', wokenKey(redis, profile), now() + START_MS, 'PX', START_MS]);
}

export const parsed = <Value>(json: string | null | undefined): Value | undefined =>
  json ? JSON.parse(json) : undefined;

export async function readRun<Summary>(
  { redis, now }: Services,
  profile: string,
  run: string,
): Promise<RunState<Summary>> {
  const [activity, outcomeJson, reportJson] = await scripts.readRun(redis, {
    keys: [
      queueKey(redis, profile),
      runKey(redis, profile, run),
      wokenKey(redis, profile),
      leaseKey(redis, profile),
    ],
    args: [run, now()],
  });
  const [outcome, report] = [parsed<Outcome>(outcomeJson), parsed<Report<Summary>>(reportJson)];
  if (activity === 'running') return { status: 'running', report };
  const error = activity === 'abandoned' ? INTERRUPTED : outcome?.error;
  return { status: error ? 'failed' : outcome ? 'done' : 'collecting', error, report };
}
