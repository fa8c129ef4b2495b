import pLimit from 'p-limit';
import { datesBetween } from '../../../shared/calendar.ts';
import { type Closing, readClosing, requireNoneClosed, saveClosing } from '../ledger/closings.ts';
import { isOpen } from '../ledger/difference.ts';
import { readRevisions } from '../ledger/revisions.ts';
import { computeTotal } from '../ledger/totals.ts';
import { formatSourceId } from '../model/sides.ts';
import type { DateRange } from '../model/time.ts';
import * as problems from '../problems.ts';
import type { StoredProfile } from '../profiles.ts';
import { writePeriodReport } from '../report/period/report.ts';
import type { PeriodSummary } from '../report/period/schema.ts';
import type { Period } from '../report/period/summary.ts';
import type { JobServices } from '../services.ts';
import { reportPath } from '../storage/paths.ts';
import { readClosingRequest } from './closing-request.ts';
import { checksumFile, type DayAndInputs as Day, hasChanged, listVersions } from './input-versions.ts';
import { findInputs } from './inputs.ts';
import { readPeriod, toReportOptions } from './period.ts';
import { namePeriod, readDayRuns, type StoredReport } from './queue.ts';
import { publishReport } from './reports.ts';

// The job's part of closing a period. It holds the profile's lease, so no day is run meanwhile.

const DAYS_AT_ONCE = 4;
const MAX_ATTEMPTS = 3;

async function readDays(services: JobServices, profile: StoredProfile, dates: string[]): Promise<Day[]> {
  const runs = await readDayRuns(services.redis, profile.name, dates);
  return pLimit(DAYS_AT_ONCE).map(runs, async (run) => ({
    ...run,
    inputs: await findInputs(services, profile, run.date),
  }));
}

function findCarriedForward(period: Period, days: Day[]): Closing['carriedForward'] {
  const open = period.days.flatMap(({ differences }) => differences).filter(({ status }) => isOpen(status));
  const unreconciled = [
    ...period.days.filter(({ status }) => status !== 'reconciled'),
    ...days.filter(hasChanged),
  ];
  // A missing bank statement is named by the day of the one after it.
  const afterGaps = (period.gaps ?? []).map(({ after }) => after.date);
  return {
    open: computeTotal([...period.broughtForward, ...open]),
    days: [...new Set([...unreconciled.map(({ date }) => date), ...afterGaps])].sort(),
  };
}

/** One day in `closing.json`. It names its profile only if that was another than the period's. */
async function describeDay(services: JobServices, profile: StoredProfile, day: Day): Promise<object> {
  const { date, inputs, report } = day;
  const described: object[] = [];
  for (const { id, files, noTrades } of inputs.sources) {
    const source = formatSourceId(id);
    if (files.length === 0 && noTrades) described.push({ source, noTrades });
    for (const file of files)
      described.push({
        source,
        file: file.path,
        bytes: file.size,
        sha256: await checksumFile(services.storage, file),
      });
  }
  for (const { source, pushed } of report?.used?.sources ?? [])
    if (pushed) described.push({ source, ...pushed });

  const used = report?.used?.profile;
  return {
    date,
    report: report ? reportPath(profile.name, date, report.id, '') : null,
    profile: JSON.stringify(used) === JSON.stringify(profile.settings) ? undefined : used,
    changedSinceRun: hasChanged(day) || undefined,
    inputs: described,
  };
}

/** Gives the report that is now kept for good, or what stands in the way if the request gave no reason. */
export async function closePeriod(
  services: JobServices,
  profile: StoredProfile,
  id: string,
  { from, to }: DateRange,
): Promise<StoredReport<PeriodSummary> | Pick<Closing, 'carriedForward'>> {
  const { redis, now } = services;
  const { name } = profile;
  // An earlier attempt may have closed the period and then died.
  const earlier = await readClosing(redis, name, id);
  if (earlier) return earlier.report as StoredReport<PeriodSummary>;
  const requester = await readClosingRequest(redis, name, id);
  const days = await readDays(services, profile, datesBetween(from, to));
  let describedDays: object[] | undefined;

  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const revisions = await readRevisions(redis, name);
    await requireNoneClosed(redis, name, from, to);
    const period = await readPeriod(services, profile, from, to);
    const carriedForward = findCarriedForward(period, days);
    if (!requester.reason && carriedForward.open.count + carriedForward.days.length > 0)
      return { carriedForward };

    describedDays ??= await pLimit(DAYS_AT_ONCE).map(days, (day) => describeDay(services, profile, day));
    const closedBy = { ...requester, at: new Date(now()).toISOString() };
    const closing: Closing = { id, from, to, ...closedBy, carriedForward };
    const record = { version: 1, ...closing, profile: profile.settings, days: describedDays };
    const report = await publishReport(services, name, namePeriod(from, to), async (writeFile) => {
      await writeFile('closing.json', 'application/json', [`${JSON.stringify(record, null, 2)}\n`]);
      return writePeriodReport({ ...period, closedBy }, writeFile, toReportOptions(profile));
    });
    const closedDays = days.map(({ inputs }) => ({
      id,
      from,
      to,
      at: closing.at,
      versions: listVersions(inputs),
    }));
    if (await saveClosing(services, name, { ...closing, report }, closedDays, revisions)) return report;
  }
  throw problems.closingFailed({
    detail: 'People kept deciding differences of this period. Close it again.',
  });
}
