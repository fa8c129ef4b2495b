import { Fault } from '../../../shared/fault.ts';
import { refreshCaches } from '../ledger/day-totals.ts';
import { saveReferences } from '../ledger/known-references.ts';
import { findLapsingIds, includeLapses, recordLapses } from '../ledger/lapse.ts';
import { previewLedger } from '../ledger/preview.ts';
import {
  addStatementGaps,
  findCounted,
  readStatementHistory,
  type StatementHistory,
  saveStatements,
} from '../ledger/statement-history.ts';
import { type Owner, writeChanges } from '../ledger/store.ts';
import { planLedgerUpdate } from '../ledger/update.ts';
import type { Comparison } from '../match/comparison.ts';
import { resolveSourceSettings } from '../model/settings.ts';
import { formatSourceId, mapSides } from '../model/sides.ts';
import { addTallies } from '../model/totals.ts';
import type { StoredProfile } from '../profiles.ts';
import { compare } from '../reconcile.ts';
import { writeReport } from '../report/day/report.ts';
import type { Summary } from '../report/day/schema.ts';
import type { JobServices } from '../services.ts';
import type { Input } from '../sources/input.ts';
import { loadPushedInputs } from '../sources/pushed/load.ts';
import { formatRevision, type ManifestEntry, readManifest } from '../sources/pushed/manifest.ts';
import { inputFolder, NO_TRADES } from '../storage/paths.ts';
import { inputChanged, type Storage } from '../storage/storage.ts';
import { describeUsedSources } from './input-versions.ts';
import type { Inputs, SourceInputs } from './inputs.ts';
import { toReportOptions } from './period.ts';
import { queueRun, type StoredReport } from './queue.ts';
import { publishReport } from './reports.ts';
import { readFileLabels } from './uploads.ts';

function requireInputs(profile: string, date: string, { refusal, missing }: Inputs): void {
  if (refusal) throw refusal;
  if (missing.length === 0) return;
  const folders = missing.map((source) => `${inputFolder(profile, date)}${source}/`).join(' and ');
  const message = `Nothing has arrived for ${missing.join(' and ')}. Push records, put a file in ${folders}, or mark the day as having no trades.`;
  throw new Fault('invalid', 'missing_source', message);
}

/** Records that were pushed, emptied or expired while they were being read would show as false differences. */
async function requireUnchanged(
  services: JobServices,
  profile: string,
  date: string,
  pushed: ManifestEntry[],
): Promise<void> {
  if (pushed.length === 0) return;
  const manifest = await readManifest(services, profile, date);
  const revisions = new Map(manifest.map((source) => [formatSourceId(source), formatRevision(source)]));
  const changed = pushed.find((source) => revisions.get(formatSourceId(source)) !== formatRevision(source));
  if (changed) throw inputChanged(`What was pushed to ${formatSourceId(changed)}`);
}

function openSource(
  { id, files }: SourceInputs,
  storage: Storage,
  pushedInputs: Input[],
  labels: Map<string, string>,
): Input[] {
  const name = id.name || undefined;
  if (files.length > 0)
    return files.map((file) => ({
      name,
      label: labels.get(file.label) ?? file.label,
      size: file.size,
      open: () => storage.read(file),
    }));
  const noTrades = { name, label: `${formatSourceId(id)}/${NO_TRADES}`, tally: addTallies([]), records: [] };
  return [pushedInputs.find(({ label }) => label === formatSourceId(id)) ?? noTrades];
}

async function compareSources(
  services: JobServices,
  profile: StoredProfile,
  date: string,
  sources: SourceInputs[],
  history: StatementHistory,
): Promise<Comparison> {
  const { redis, storage, memoryBytes } = services;
  const pushed = sources.flatMap(({ pushed }) => (pushed?.received ? pushed : []));
  // Redis has already found the equal records if each side is one pushed source, and the two have the same name.
  const isPaired = sources.length === 2 && pushed.length === 2 && pushed[0]!.name === pushed[1]!.name;
  // Two equal records may both have the wrong fee, so a contract needs every record.
  const checksFees = pushed.some(
    ({ side, name }) => resolveSourceSettings(profile.settings, side, name).fees,
  );
  const skipEqual = isPaired && !checksFees;
  try {
    const pushedInputs = await loadPushedInputs(redis, profile.name, date, pushed, skipEqual);
    const labels = await readFileLabels(redis, profile.name, date);
    const sides = mapSides((side) =>
      sources
        .filter(({ id }) => id.side === side)
        .flatMap((source) => openSource(source, storage, pushedInputs, labels)),
    );
    const comparison = await compare({
      ...sides,
      profile: profile.settings,
      date,
      memoryBytes,
      findCounted: (statements) => findCounted(redis, profile.name, history, date, statements),
    });
    return addStatementGaps(comparison, history, date);
  } finally {
    // This also runs after a failure, because changed input is then the likely cause.
    await requireUnchanged(services, profile.name, date, pushed);
  }
}

/** Reconciles a day. The ledger changes only once the report has passed its proof and is whole in storage. */
export async function runDay(
  services: JobServices,
  owner: Owner,
  profile: StoredProfile,
  date: string,
  inputs: Inputs,
): Promise<{ report: StoredReport<Summary>; isInLedger: boolean }> {
  const { redis } = services;
  requireInputs(profile.name, date, inputs);
  const history = await readStatementHistory(redis, profile.name);
  const comparison = await compareSources(services, profile, date, inputs.sources, history);
  const used = {
    profile: profile.settings,
    sources: await describeUsedSources(redis, profile.name, date, inputs),
  };
  const update = await planLedgerUpdate(redis, profile, date, comparison);
  const lapsing = await findLapsingIds(redis, profile.name, update);
  const ledger = await previewLedger(
    services,
    profile,
    await includeLapses(redis, profile.name, update, lapsing),
  );
  const report = await publishReport(services, profile.name, date, (writeFile) =>
    writeReport(comparison, writeFile, { ...toReportOptions(profile), ledger }),
  );
  await recordLapses(services, profile, date, lapsing);
  if (update.isAccepted) await saveReferences(redis, profile, date, comparison, update.changes);
  await writeChanges(redis, owner, update.changes, date);
  const overlapping = update.isAccepted
    ? await saveStatements(services, profile.name, history, date, comparison)
    : [];
  // These days left out bank lines that this day may no longer have. Their input is the same, so they are run as if by hand.
  for (const day of overlapping) await queueRun(services, profile.name, day, 'person');
  // Someone may have decided while the report was being written.
  await recordLapses(services, profile, date, await findLapsingIds(redis, profile.name, update));
  await refreshCaches(redis, profile.name, update.changes);
  return { report: { ...report, unrecorded: update.unrecorded, used }, isInLedger: update.isAccepted };
}
