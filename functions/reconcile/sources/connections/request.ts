import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { addDays, MINUTE_MS, startOfDay } from '../../../../shared/calendar.ts';
import { Fault } from '../../../../shared/fault.ts';

// What every connection is asked for, and the ways in which that can end.

export const FETCH_TIME_LIMIT_MS = 5 * MINUTE_MS;

export type DayToFetch = {
  date: string;
  /** The profile's zone, in which the day starts and ends. */
  timeZone: string;
  /** The zone of a database's times that state none, if it is another. */
  clockZone?: string | undefined;
};

export type FetchRequest = DayToFetch & {
  /** Where to write the file. */
  path: string;
  now: () => number;
  /** Aborted at the time limit. */
  signal: AbortSignal;
};

export type Fetched =
  | { outcome: 'noTrades' }
  | {
      outcome: 'file';
      extension: 'csv' | 'csv.gz' | 'zip';
      /** For a query: the same whenever it gives the same rows, in whatever order. */
      fingerprint?: string;
    };

export const NO_TRADES_FETCHED: Fetched = { outcome: 'noTrades' };

/** The job's temporary disk has room for as many files of this size as it fetches at once. */
const MAX_FILE_BYTES = 2 ** 30;

/** The instants at which the day starts and ends. */
export const findDayBounds = ({ date, timeZone }: DayToFetch): { from: number; to: number } => ({
  from: startOfDay(date, timeZone),
  to: startOfDay(addDays(date, 1), timeZone),
});

/** The provider has not made this day's file yet. */
export const notReady = (cause: string): Fault => new Fault('unavailable', 'not_ready', cause);

/** The file came, but cut short or altered. */
export const downloadDamaged = (cause: string): Fault => new Fault('unavailable', 'download_damaged', cause);

/** The other end is down or busy, so no day can be fetched for now. */
export const connectionUnavailable = (cause: string): Fault =>
  new Fault('unavailable', 'connection_unavailable', cause);

/** A credential or the query is wrong, so no day can be fetched until a person corrects it. */
export const connectionRefused = (cause: string): Fault => new Fault('invalid', 'connection_refused', cause);

/** This day cannot be fetched, though others may be. */
export const dayRefused = (cause: string): Fault => new Fault('invalid', 'day_refused', cause);

/** Writes the request's file, within the size limit. Returns its size. */
export async function saveFile(
  chunks: AsyncIterable<Uint8Array>,
  { path, signal }: FetchRequest,
): Promise<number> {
  let size = 0;
  async function* limitSize(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw dayRefused('the file is larger than the limit of 1 GiB');
      yield chunk;
    }
  }
  await pipeline(limitSize, createWriteStream(path), { signal });
  return size;
}
