import { createReadStream } from 'node:fs';
import pLimit from 'p-limit';
import { resolveSourceSettings } from '../model/settings.ts';
import { formatSourceId, listSourceIds, type SourceId } from '../model/sides.ts';
import type { StoredProfile } from '../profiles.ts';
import type { JobServices } from '../services.ts';
import type { Fetched } from '../sources/connections/request.ts';
import { findSourceConnection, isDatabase, type SourceConnection } from '../sources/connections/settings.ts';
import { inputPath, NO_TRADES, nameFetchedFile, readFetchTime } from '../storage/paths.ts';
import type { Inputs, SourceInputs } from './inputs.ts';

// Fills a day's folder from the connections that its profile names. The caller holds the profile's lease.

/** A source that a connection supplies. `from` is the connection's name. */
export type ConnectedSource = { id: SourceId; from: string; clockZone: string | undefined };

/** What has arrived for one source on one day. */
export type SourceDay = SourceInputs & { date: string };

const CONTENT_TYPES = {
  csv: 'text/csv; charset=utf-8',
  'csv.gz': 'application/gzip',
  zip: 'application/zip',
};
/** serverless.yml gives the job a temporary disk that holds this many files of the largest size. */
export const FETCHES_AT_ONCE = 4;

export function listConnectedSources({ settings }: StoredProfile): ConnectedSource[] {
  return listSourceIds(settings).flatMap((id) => {
    const { from, timeZone } = resolveSourceSettings(settings, id.side, id.name);
    return from ? [{ id, from, clockZone: timeZone }] : [];
  });
}

export function findSourceDay(inputs: Inputs, { id }: ConnectedSource, date: string): SourceDay {
  return { ...inputs.sources.find((source) => formatSourceId(source.id) === formatSourceId(id))!, date };
}

export const needsFetching = ({ fetched, noTrades }: SourceDay): boolean => fetched.length === 0 && !noTrades;

/** A fetched file always gets a new name, so that nothing can be overwritten. False if there was nothing new. */
async function storeFetched(
  { storage, now, randomId }: JobServices,
  profile: string,
  day: SourceDay,
  fetched: Fetched,
  path: string,
): Promise<boolean> {
  const toPath = (file: string): string => inputPath(profile, day.date, day.id, file);
  // The new version must sort last even if the clock has not moved on since the one before it.
  const time = Math.max(now(), readFetchTime(day.fetched.at(-1)?.path ?? '') + 1);
  if (fetched.outcome === 'noTrades') {
    if (day.noTrades && day.files.length === 0) return false;
    // A plain no-trades mark is ignored beside a file. So after an earlier fetch, the mark is stored as a newer version.
    const mark = day.fetched.length > 0 ? nameFetchedFile(time, NO_TRADES) : NO_TRADES;
    await storage.write(toPath(mark), 'text/plain', ['']);
    return true;
  }
  const { extension, fingerprint = randomId().slice(0, 8) } = fetched;
  const ending = `${fingerprint}.${extension}`;
  if (day.fetched.at(-1)?.path.endsWith(`-${ending}`)) return false;
  await storage.write(
    toPath(nameFetchedFile(time, ending)),
    CONTENT_TYPES[extension],
    createReadStream(path),
  );
  return true;
}

export async function fetchAndStore(
  services: JobServices,
  profile: StoredProfile,
  { from, clockZone }: ConnectedSource,
  connection: SourceConnection,
  day: SourceDay,
): Promise<boolean> {
  const { timeZone } = profile.settings;
  const job = { name: from, connection, day: { date: day.date, timeZone, clockZone }, now: services.now };
  // Loaded on first use, so that a run of uploaded files does not pay for the providers' code.
  const { fetchDay } = await import('../sources/connections/fetch.ts');
  return fetchDay(job, (fetched, path) => storeFetched(services, profile.name, day, fetched, path));
}

/**
 * For a run by hand: fetches what the day lacks, and queries its databases again. If one source fails, the others
 * are still stored, and then the failure is thrown. False if there was nothing to fetch.
 * It removes no earlier version, because an old day's rows may since have left the database.
 */
export async function fetchForRun(
  services: JobServices,
  profile: StoredProfile,
  date: string,
  inputs: Inputs,
): Promise<boolean> {
  const wanted = listConnectedSources(profile)
    .map((connected) => ({ connected, day: findSourceDay(inputs, connected, date) }))
    .filter(({ day }) => !day.isDelivered);
  if (wanted.length === 0) return false;

  const connections = await services.loadConnections();
  const limit = pLimit(FETCHES_AT_ONCE);
  const results = await Promise.allSettled(
    wanted.map(async ({ connected, day }) => {
      const connection = findSourceConnection(connections, connected.from);
      if (needsFetching(day) || isDatabase(connection))
        await limit(() => fetchAndStore(services, profile, connected, connection, day));
    }),
  );
  const failed = results.find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
  return true;
}
