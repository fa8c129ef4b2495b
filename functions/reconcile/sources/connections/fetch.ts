import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Fault } from '../../../../shared/fault.ts';
import { fetchAlipayBill } from './alipay.ts';
import { saveRows } from './query.ts';
import {
  connectionUnavailable,
  type DayToFetch,
  FETCH_TIME_LIMIT_MS,
  type Fetched,
  type FetchRequest,
} from './request.ts';
import { hideSecrets, type SourceConnection } from './settings.ts';
import { fetchStripeReport } from './stripe.ts';
import { fetchWechatBill } from './wechat.ts';

export type FetchJob = {
  /** The connection's name, for messages. */
  name: string;
  connection: SourceConnection;
  day: DayToFetch;
  now: () => number;
  timeLimitMs?: number;
};

const MAX_CAUSE_LENGTH = 300;

async function fetchFile(
  connection: SourceConnection,
  request: FetchRequest,
  timeLimitMs: number,
): Promise<Fetched> {
  switch (connection.type) {
    case 'wechat':
      return fetchWechatBill(connection, request);
    case 'alipay':
      return fetchAlipayBill(connection, request);
    case 'stripe':
      return fetchStripeReport(connection, request);
    // The drivers are large, so each is loaded only when it is used.
    case 'mysql':
      return saveRows((await import('./mysql.ts')).queryMysql(connection, request, timeLimitMs), request);
    case 'postgres':
      return saveRows(
        (await import('./postgres.ts')).queryPostgres(connection, request, timeLimitMs),
        request,
      );
  }
}

/** Names the connection and the day, and leaves nothing in the message that a log or a terminal should not get. */
function addContext({ kind, code, message }: Fault, { name, connection, day }: FetchJob): Fault {
  const cause = hideSecrets(message, connection)
    .replace(/\p{Cc}+/gu, ' ')
    .slice(0, MAX_CAUSE_LENGTH);
  return new Fault(kind, code, `${name} could not supply ${day.date}: ${cause}.`);
}

/**
 * Fetches one day into a temporary file, and calls `keep` only once the file is whole and has passed its checks.
 * The file is then removed.
 */
export async function fetchDay<Result>(
  job: FetchJob,
  keep: (fetched: Fetched, path: string) => Promise<Result>,
): Promise<Result> {
  const { connection, day, now, timeLimitMs = FETCH_TIME_LIMIT_MS } = job;
  const folder = await mkdtemp(join(tmpdir(), 'tallyset-fetch-'));
  const request = { ...day, path: join(folder, 'file'), now, signal: AbortSignal.timeout(timeLimitMs) };
  try {
    const fetched = await fetchFile(connection, request, timeLimitMs).catch((error: unknown) => {
      const tooSlow = connectionUnavailable(`it took longer than the limit of ${timeLimitMs / 1000} s`);
      const failure = request.signal.aborted ? tooSlow : error;
      throw failure instanceof Fault ? addContext(failure, job) : failure;
    });
    return await keep(fetched, request.path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
