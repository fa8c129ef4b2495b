import { Fault } from '../../../shared/fault.ts';
import { describeError, record } from '../../../shared/telemetry.ts';
import { outboxKey, ownerKey, queueKey, reconciledKey, runKey, unfinishedKey } from '../keys.ts';
import { runPeriod } from '../period/period.ts';
import { readProfile } from '../profiles.ts';
import * as scripts from '../scripts.ts';
import type { JobServices } from '../services.ts';
import { reportPath } from '../storage/paths.ts';
import { runDay } from './day.ts';
import { findInputs } from './inputs.ts';
import { NO_NOTICE, noticeOf } from './notices.ts';
import { type Owner, takenOver } from './owner.ts';
import { isDue } from './schedule.ts';
import { type Failure, INTERRUPTED, type Outcome, parsed, type Report } from './state.ts';

type Request = { attempts: number; manual: boolean; forced: boolean; last: Outcome | undefined };

/** Empty when there was nothing to do after all. */
type Ending = { outcome?: Outcome; report?: Report<unknown> };

/** A run that has killed its job twice is given up, so that it cannot hold up the runs behind it. */
const MAX_ATTEMPTS = 2;

const UNEXPECTED: Failure = {
  code: 'internal_error',
  detail: 'The run failed. The job’s log has the cause.',
};

const subjectOf = (run: string): { date: string } | { from: string; to: string } => {
  const [from, to] = run.split('_');
  return to ? { from: from!, to } : { date: run };
};

async function attempt(services: JobServices, owner: Owner, run: string, request: Request): Promise<Ending> {
  const startedAt = performance.now();
  const tried: Outcome = {};
  try {
    if (request.attempts > MAX_ATTEMPTS) throw new Fault('internal', INTERRUPTED.code, INTERRUPTED.detail);
    const profile = await readProfile(services, owner.profile);
    if (!profile) throw new Fault('notFound', 'no_such_profile', 'The profile has been deleted.');
    const subject = subjectOf(run);
    let report: Report<unknown>;
    if ('date' in subject) {
      const inputs = await findInputs(services, profile, run);
      const wanted = request.manual
        ? request.forced || inputs.basis !== request.last?.basis
        : isDue(inputs, request.last);
      if (!wanted) return {};
      Object.assign(tried, { inputs: inputs.digest, basis: inputs.basis });
      report = await runDay(services, owner, profile, run, inputs);
    } else report = await runPeriod(services, profile, subject.from, subject.to);
    record('run', performance.now() - startedAt, false, { profile: owner.profile, run });
    return { outcome: tried, report };
  } catch (error) {
    record('run', performance.now() - startedAt, true, {
      profile: owner.profile,
      run,
      ...describeError(error),
    });
    if (!(error instanceof Fault) || error.code === 'redis_error') return { outcome: { error: UNEXPECTED } };
    const mayPass = error.kind === 'unavailable' || error.kind === 'internal';
    return { outcome: { ...(!mayPass && tried), error: { code: error.code, detail: error.message } } };
  }
}

function noticeFor(
  services: JobServices,
  profile: string,
  run: string,
  { outcome, report }: Ending,
  { manual, last }: Request,
): [string, string] {
  const subject = subjectOf(run);
  const topic = 'date' in subject ? 'run' : 'period';
  if (report) {
    const { id, summary, unrecorded } = report;
    return noticeOf(services, `reconcile.${topic}.done`, {
      profile,
      ...subject,
      summary,
      unrecorded,
      folder: reportPath(profile, run, id, ''),
    });
  }
  // The schedule tries every hour, and one notice of the same failure is enough.
  const isNews = outcome && (manual || JSON.stringify(outcome) !== JSON.stringify(last));
  return isNews
    ? noticeOf(services, `reconcile.${topic}.failed`, { profile, ...subject, error: outcome.error })
    : NO_NOTICE;
}

/** Takes one queued run to its end, which may be a failure. It throws only when it cannot record that end. */
export async function runQueued(services: JobServices, owner: Owner, run: string): Promise<void> {
  const { redis } = services;
  const { profile, token } = owner;
  const started = await scripts.startRun(redis, {
    keys: [ownerKey(redis, profile), runKey(redis, profile, run), unfinishedKey(redis, profile)],
    args: [token, run],
  });
  if (!started) throw takenOver();
  const [attempts, manual, forced, last] = started;
  const request = {
    attempts: Number(attempts),
    manual: manual === '1',
    forced: forced === '1',
    last: parsed<Outcome>(last),
  };

  const ending = await attempt(services, owner, run, request);
  const { outcome, report } = ending;
  const recorded = report && !report.unrecorded && 'date' in subjectOf(run);
  const finished = await scripts.finishRun(redis, {
    keys: [
      ownerKey(redis, profile),
      queueKey(redis, profile),
      runKey(redis, profile, run),
      reconciledKey(redis, profile),
      unfinishedKey(redis, profile),
      outboxKey(redis, profile),
    ],
    args: [
      token,
      run,
      JSON.stringify(outcome) ?? '',
      JSON.stringify(report) ?? '',
      recorded ? 1 : 0,
      ...noticeFor(services, profile, run, ending, request),
    ],
  });
  if (!finished) throw takenOver();
}
