import { Fault } from '../../../shared/fault.ts';
import { describeError, logWithMetrics } from '../../../shared/telemetry.ts';
import { readClosedDays } from '../ledger/closings.ts';
import type { Owner } from '../ledger/store.ts';
import type { DateRange } from '../model/time.ts';
import { readProfile, type StoredProfile } from '../profiles.ts';
import type { StoredSummary, Summary } from '../report/day/schema.ts';
import type { PeriodSummary } from '../report/period/schema.ts';
import { judgeDay, judgePeriod } from '../report/verdict.ts';
import type { JobServices } from '../services.ts';
import { reportPath } from '../storage/paths.ts';
import { closePeriod } from './closing.ts';
import { runDay } from './day.ts';
import { fetchForRun } from './fetching.ts';
import { findInputs, type Inputs } from './inputs.ts';
import { type ChatNews, prepareNotice } from './notices.ts';
import { runPeriod } from './period.ts';
import {
  type Attempt,
  type Failure,
  finishAttempt,
  INTERRUPTED,
  isClosing,
  namePeriod,
  parseRunName,
  type RunResult,
  readDayRuns,
  type StoredReport,
  startAttempt,
} from './queue.ts';
import { isDue } from './schedule.ts';

type Run = { services: JobServices; owner: Owner; name: string; attempt: Attempt };

/** A run that has killed its job twice is given up, so that it cannot hold up the runs behind it. */
const MAX_ATTEMPTS = 2;

const UNEXPECTED: Failure = {
  code: 'internal_error',
  detail: 'The run failed. The job’s log has the cause.',
};

function isNeeded({ isManual, isForced, lastOutcome }: Attempt, inputs: Inputs): boolean {
  if (!isManual) return isDue(inputs, lastOutcome);
  return isForced || inputs.digestWithProfile !== lastOutcome?.basis;
}

/** The schedule has fetched before it queued the day. A run by hand fetches now. */
async function gatherInputs({ services, name: date, attempt }: Run, profile: StoredProfile): Promise<Inputs> {
  const found = await findInputs(services, profile, date);
  const hasFetched = attempt.isManual && (await fetchForRun(services, profile, date, found));
  return hasFetched ? findInputs(services, profile, date) : found;
}

/** When the schedule runs a day again, the chat is told only if the result has changed. */
async function classifyNews(
  { services, name: date, attempt }: Run,
  profile: StoredProfile,
  summary: Summary,
): Promise<ChatNews> {
  const { lastOutcome, isManual } = attempt;
  if (!profile.settings.notify?.length || !lastOutcome || lastOutcome.error) return 'first';
  if (isManual || summary.aged > 0) return 'update';
  const [earlier] = await readDayRuns<StoredSummary>(services.redis, profile.name, [date]);
  const describeResult = (given?: StoredSummary): string =>
    JSON.stringify([
      given?.differences,
      given?.inQuestion,
      given?.pending,
      given?.notCompared?.map(({ message }) => message),
    ]);
  return describeResult(earlier?.report?.summary) === describeResult(summary) ? 'none' : 'update';
}

async function attemptDay(run: Run, profile: StoredProfile, inputs: Inputs): Promise<RunResult> {
  const { services, owner, name: date } = run;
  const { report, isInLedger } = await runDay(services, owner, profile, date, inputs);
  const { id, summary, unrecorded } = report;
  const folder = reportPath(profile.name, date, id, '');
  const data = {
    profile: profile.name,
    date,
    headline: judgeDay(summary).headline,
    summary,
    unrecorded,
    folder,
  };
  const news = await classifyNews(run, profile, summary);
  return {
    outcome: { inputs: unrecorded ? undefined : inputs.digest, basis: inputs.digestWithProfile },
    isInLedger,
    report,
    notice: prepareNotice(services, profile, { type: 'reconcile.run.done', data }, news),
  };
}

function announcePeriod(
  services: JobServices,
  profile: StoredProfile,
  { id, summary }: StoredReport<PeriodSummary>,
  type: 'reconcile.period.done' | 'reconcile.period.closed',
): RunResult['notice'] {
  const { from, to } = summary;
  const folder = reportPath(profile.name, namePeriod(from, to), id, '');
  const data = { profile: profile.name, from, to, headline: judgePeriod(summary).headline, summary, folder };
  return prepareNotice(services, profile, { type, data });
}

async function attemptPeriod(
  { services }: Run,
  profile: StoredProfile,
  { from, to }: DateRange,
): Promise<RunResult> {
  const report = await runPeriod(services, profile, from, to);
  return { outcome: {}, report, notice: announcePeriod(services, profile, report, 'reconcile.period.done') };
}

async function attemptClosing(
  { services, name }: Run,
  profile: StoredProfile,
  range: DateRange,
): Promise<RunResult> {
  const result = await closePeriod(services, profile, name, range);
  if ('carriedForward' in result) return { outcome: result };
  return { outcome: {}, notice: announcePeriod(services, profile, result, 'reconcile.period.closed') };
}

function describeFailure(
  { services, owner, name, attempt }: Run,
  cause: unknown,
  profile: StoredProfile | undefined,
  inputs: Inputs | undefined,
): RunResult {
  const isExpected = cause instanceof Fault && cause.code !== 'redis_error';
  const error = isExpected ? { code: cause.code, detail: cause.message } : UNEXPECTED;
  // Without the digest, the schedule tries again in an hour even though nothing has changed.
  const mayBeTemporary = !isExpected || cause.kind === 'unavailable' || cause.kind === 'internal';
  const outcome = { basis: mayBeTemporary ? undefined : inputs?.digestWithProfile, error };

  // One notice is enough for a failure that the schedule meets every hour.
  const isRepeat = !attempt.isManual && JSON.stringify(outcome) === JSON.stringify(attempt.lastOutcome);
  // Whoever closes a period is waiting for the answer, so nobody else need be told.
  if (isRepeat || isClosing(name)) return { outcome };
  const subject = parseRunName(name);
  const type = 'date' in subject ? 'reconcile.run.failed' : 'reconcile.period.failed';
  return {
    outcome,
    notice: prepareNotice(services, profile, { type, data: { profile: owner.profile, ...subject, error } }),
  };
}

async function attemptRun(run: Run): Promise<RunResult> {
  const { services, owner, name, attempt } = run;
  const startedAt = performance.now();
  const log = (failure?: object): void =>
    logWithMetrics('run', performance.now() - startedAt, Boolean(failure), {
      profile: owner.profile,
      run: name,
      ...failure,
    });

  let profile: StoredProfile | undefined;
  let inputs: Inputs | undefined;
  try {
    profile = await readProfile(services, owner.profile);
    if (attempt.number > MAX_ATTEMPTS) throw new Fault('internal', INTERRUPTED.code, INTERRUPTED.detail);
    if (!profile) throw new Fault('notFound', 'no_such_profile', 'The profile has been deleted.');

    const subject = parseRunName(name);
    let result: RunResult;
    if ('date' in subject) {
      // It may have been queued just before its period was closed.
      if ((await readClosedDays(services.redis, profile.name, [name])).size > 0) return {};
      inputs = await gatherInputs(run, profile);
      if (!isNeeded(attempt, inputs)) return {};
      result = await attemptDay(run, profile, inputs);
    } else if (isClosing(name)) {
      result = await attemptClosing(run, profile, subject);
    } else {
      result = await attemptPeriod(run, profile, subject);
    }
    log();
    return result;
  } catch (error) {
    log(describeError(error));
    return describeFailure(run, error, profile, inputs);
  }
}

/** Takes one queued run to its end, which may be a failure. It throws only when it cannot record that end. */
export async function performRun(services: JobServices, owner: Owner, name: string): Promise<void> {
  const attempt = await startAttempt(services.redis, owner, name);
  const result = await attemptRun({ services, owner, name, attempt });
  await finishAttempt(services.redis, owner, name, result);
}
