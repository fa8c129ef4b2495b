import { Fault } from '../../../shared/fault.ts';
import { sum } from '../../../shared/lists.ts';
import type { Services } from '../../../shared/services.ts';
import { MAX_FILES, MAX_INPUT_BYTES } from '../limits.ts';
import { formatThousands } from '../model/money.ts';
import { formatSourceId, listSourceIds, type SourceId } from '../model/sides.ts';
import type { StoredProfile } from '../profiles.ts';
import { tooLarge } from '../sources/faults.ts';
import {
  digestSettings,
  formatRevision,
  type ManifestEntry,
  readManifest,
} from '../sources/pushed/manifest.ts';
import { digest } from '../storage/ids.ts';
import { inputFolder, isFetchedFile, NO_TRADES } from '../storage/paths.ts';
import type { Storage, StoredFile } from '../storage/storage.ts';

/** `label` is its path within the day's folder. */
type InputFile = StoredFile & { label: string };

/** What has arrived for one source. If it has a file, the mark that there were no trades is ignored. */
export type SourceInputs = {
  id: SourceId;
  /** The files to read. */
  files: InputFile[];
  /** Every version that a connection has supplied, oldest first. */
  fetched: InputFile[];
  /** A person or a program has sent a file or records, which are used in place of anything fetched. */
  isDelivered: boolean;
  pushed: ManifestEntry | undefined;
  noTrades: boolean;
};

export type Inputs = {
  sources: SourceInputs[];
  /** Sources of which nothing has arrived. */
  missing: string[];
  /** The missing sources, and those that are still being pushed. The schedule waits for them. */
  awaited: string[];
  /** Why these inputs cannot be run, whatever they hold. */
  refusal: Fault | undefined;
  /** Changes when any input does. */
  digest: string;
  digestWithProfile: string;
};

/** What a pushed record takes in the job's memory, besides its characters. */
const RECORD_OVERHEAD_BYTES = 150;

const isInFolder = ({ label }: InputFile, id: SourceId): boolean =>
  label.startsWith(`${formatSourceId(id)}/`);

function checkForStrays(
  sources: SourceInputs[],
  files: InputFile[],
  manifest: ManifestEntry[],
): Fault | undefined {
  const file = files.find((file) => !sources.some(({ id }) => isInFolder(file, id)));
  const pushed = manifest.find((one) => one.received > 0 && !sources.some(({ pushed }) => pushed === one));
  const stray = file?.label ?? (pushed && `What was pushed to ${formatSourceId(pushed)}`);
  if (stray === undefined) return undefined;
  const folders = sources.map(({ id }) => `${formatSourceId(id)}/`).join(', ');
  const message = `${stray} belongs to none of the profile's sources (${folders}). Move or remove it.`;
  return new Fault('invalid', 'unexpected_input', message);
}

function checkPushedRecords(sources: SourceInputs[], { settings }: StoredProfile): Fault | undefined {
  for (const { id, files, pushed, noTrades } of sources) {
    if (!pushed?.received) continue;
    if (files.length > 0 || noTrades) {
      const message = `${formatSourceId(id)} has both pushed records and the file ${files[0]?.label ?? NO_TRADES}. Empty the one or remove the other.`;
      return new Fault('invalid', 'conflicting_input', message);
    }
    if (pushed.settingsDigest !== digestSettings(settings, id)) {
      const message = `The profile now reads ${formatSourceId(id)} differently than when its records were pushed. Empty it and push them again.`;
      return new Fault('invalid', 'profile_changed', message);
    }
  }
  return undefined;
}

function checkSize(sources: SourceInputs[], memoryBytes: number): Fault | undefined {
  const fileBytes = sum(sources.flatMap(({ files }) => files.map(({ size }) => size)));
  if (fileBytes > MAX_INPUT_BYTES) {
    return tooLarge(
      `The day's files hold ${formatThousands(fileBytes)} bytes, past the limit of ${formatThousands(MAX_INPUT_BYTES)} for one run.`,
    );
  }
  const pushedBytes = sum(
    sources.map(({ pushed }) => (pushed ? pushed.stored * (pushed.longest + RECORD_OVERHEAD_BYTES) : 0)),
  );
  if (pushedBytes > memoryBytes / 2) {
    return tooLarge(
      `The pushed records may need ${formatThousands(pushedBytes)} bytes, past the limit of ${formatThousands(memoryBytes / 2)}, half the job's memory. Give it more, or send files.`,
    );
  }
  return undefined;
}

function findSourceInputs(id: SourceId, dayFiles: InputFile[], manifest: ManifestEntry[]): SourceInputs {
  const isMark = ({ label }: InputFile): boolean => label === `${formatSourceId(id)}/${NO_TRADES}`;
  const files = dayFiles.filter((file) => isInFolder(file, id) && !isMark(file));
  const fetched = files.filter(({ path }) => isFetchedFile(path));
  const uploaded = files.filter(({ path }) => !isFetchedFile(path));
  const pushed = manifest.find((source) => formatSourceId(source) === formatSourceId(id));
  const isDelivered = uploaded.length > 0 || Boolean(pushed?.received);
  const newest = isDelivered ? undefined : fetched.at(-1);
  const isNowEmpty = newest?.path.endsWith(NO_TRADES) ?? false;
  return {
    id,
    files: newest && !isNowEmpty ? [newest] : uploaded,
    fetched,
    isDelivered,
    pushed,
    noTrades: isNowEmpty || dayFiles.some(isMark),
  };
}

/** Lists what a day has in storage and in Redis, and reads none of it. */
export async function findInputs(
  services: Services & { storage: Pick<Storage, 'list'>; memoryBytes?: number },
  profile: StoredProfile,
  date: string,
): Promise<Inputs> {
  const folder = inputFolder(profile.name, date);
  const [{ files: objects, truncated }, manifest] = await Promise.all([
    services.storage.list(folder, MAX_FILES),
    readManifest(services, profile.name, date),
  ]);
  // The S3 console makes an empty object for a folder.
  const files = objects
    .filter(({ path }) => !path.endsWith('/'))
    .map((object) => ({ ...object, label: object.path.slice(folder.length) }));

  const sources = listSourceIds(profile.settings).map((id) => findSourceInputs(id, files, manifest));
  const withoutFiles = sources.filter(({ files, noTrades }) => files.length === 0 && !noTrades);
  const inputDigest = digest([
    files.map(({ label, etag }) => [label, etag]),
    manifest.map((source) => [formatSourceId(source), formatRevision(source)]),
  ]);

  return {
    sources,
    missing: withoutFiles.filter(({ pushed }) => !pushed).map(({ id }) => formatSourceId(id)),
    awaited: withoutFiles.filter(({ pushed }) => !pushed?.sealed).map(({ id }) => formatSourceId(id)),
    refusal: truncated
      ? tooLarge(`The day has more than the limit of ${formatThousands(MAX_FILES)} files.`)
      : (checkForStrays(sources, files, manifest) ??
        checkPushedRecords(sources, profile) ??
        checkSize(sources, services.memoryBytes ?? Number.POSITIVE_INFINITY)),
    digest: inputDigest,
    digestWithProfile: digest([inputDigest, profile.settings]),
  };
}
