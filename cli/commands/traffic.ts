import { accessSync, createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { parseArgs } from 'node:util';
import { createGunzip } from 'node:zlib';
import { createLogReader, type LoggedView, type LogOptions } from '../../functions/traffic/access-log.ts';
import { traffic } from '../../functions/traffic/definition.ts';
import { MAX_EVENTS } from '../../functions/traffic/limits.ts';
import { isProblem } from '../../library/error.ts';
import { Fault } from '../../shared/fault.ts';
import { printLines } from '../print.ts';
import { connectToSuite } from '../suite.ts';
import { FLAG, TEXT, usageFault } from '../usage.ts';

export const usage: string = `Usage: tallyset traffic import SITE FILE... [options]

Counts the page views in access logs of combined format, plain or .gz ("-" is standard input), in the
suite that TALLYSET_URL and TALLYSET_KEY name. Importing a line again does not count it again.
Exits 1 if some lines could not be read or fell on days that have closed, and 2 for a failure.

  --exclude PATTERN    Leave out paths that match this regular expression
  --ignore-forwarded   Count each line's first address, even if most lines also have a forwarded one
  --json               Print JSON, and nothing else, on standard output

Examples:
  tallyset traffic import blog /var/log/nginx/access.log*
  tallyset traffic import shop access.log.2.gz --exclude '^/(api|admin)/'`;

const OPTIONS = {
  exclude: TEXT,
  'ignore-forwarded': FLAG,
  json: FLAG,
} as const;

/** Each line of a log has one of these outcomes. */
const OUTCOMES = {
  counted: 'Views counted',
  repeated: 'Counted before',
  bot: 'From bots',
  notPage: 'Not a page served',
  closed: 'On closed days',
  unreadable: 'Unreadable',
};
type Counts = Record<keyof typeof OUTCOMES, number>;

interface ImportOptions extends LogOptions {
  ignoreForwarded: boolean;
  /** A key that may only write cannot read the site's origins and trusted proxies. */
  hasSettings: boolean;
}

const BATCHES_IN_FLIGHT = 3;
/** A file that has no entry among this many first lines is not an access log. */
const MAX_LEADING_LINES = 100;
const PROGRESS_MS = process.stderr.isTTY ? 100 : 5000;

function readLines(file: string): AsyncIterable<string> {
  const bytes = file === '-' ? process.stdin : createReadStream(file);
  // `pipeline` passes an error of either stream on to whoever reads the lines.
  const input = /\.gz$/i.test(file) ? pipeline(bytes, createGunzip(), () => {}) : bytes;
  return createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
}

function refuseUntrustedProxy(proxy: string, { hasSettings }: ImportOptions): never {
  const remedy = hasSettings
    ? `Add ${proxy} to the site's trustedProxies`
    : `Use a key that also has traffic:read, so that the site's trustedProxies can be read`;
  throw new Fault(
    'invalid',
    'untrusted_proxy',
    `Most views were forwarded by a proxy such as ${proxy}, so its visitors would be counted as one address. ${remedy}, or pass --ignore-forwarded.`,
  );
}

/** Yields a file's views in batches, and counts its other lines. */
async function* readBatches(
  file: string,
  options: ImportOptions,
  counts: Counts,
): AsyncGenerator<LoggedView[]> {
  const readLine = createLogReader(options);
  const seen = { lines: 0, entries: 0, views: 0, untrusted: 0 };
  let batch: LoggedView[] = [];
  let firstProblem = '';
  let untrustedProxy = '';

  // Any visitor can send X-Forwarded-For, so only a majority of such lines shows that the server is behind a proxy.
  function takeBatch(): LoggedView[] {
    if (seen.untrusted > seen.views / 2 && !options.ignoreForwarded)
      refuseUntrustedProxy(untrustedProxy, options);
    const full = batch;
    batch = [];
    return full;
  }

  for await (const text of readLines(file)) {
    seen.lines++;
    if (!text.trim()) continue;
    const line = readLine(text.trim());
    if (line.outcome === 'unreadable') firstProblem ||= `${file}, line ${seen.lines}: ${line.cause}.`;
    else seen.entries++;
    if (line.outcome !== 'view') {
      counts[line.outcome]++;
      if (seen.entries === 0 && seen.lines >= MAX_LEADING_LINES) break;
      continue;
    }
    seen.views++;
    if (line.untrustedProxy) {
      seen.untrusted++;
      untrustedProxy = line.untrustedProxy;
    }
    batch.push(line.view);
    if (batch.length === MAX_EVENTS) yield takeBatch();
  }
  if (firstProblem && seen.entries === 0) throw new Fault('invalid', 'not_an_access_log', firstProblem);
  if (firstProblem) printLines(process.stderr, [`${firstProblem} Such lines are left out.`]);
  if (batch.length > 0) yield takeBatch();
}

function parsePattern(text: string | undefined): RegExp | undefined {
  try {
    return text ? new RegExp(text) : undefined;
  } catch (error) {
    throw usageFault(`--exclude: ${(error as Error).message}`);
  }
}

async function importLogs(
  site: string,
  files: string[],
  flags: Pick<ImportOptions, 'exclude' | 'ignoreForwarded'>,
): Promise<Counts> {
  const counts: Counts = { counted: 0, repeated: 0, bot: 0, notPage: 0, closed: 0, unreadable: 0 };
  const suite = connectToSuite(traffic);
  async function send(events: LoggedView[]): Promise<void> {
    const summary = await suite.recordTrafficEvents({ site, events, skipClosed: true });
    for (const outcome of ['counted', 'repeated', 'closed'] as const) counts[outcome] += summary[outcome];
  }

  // A mistyped file, site or key is found before anything is counted.
  for (const file of files) if (file !== '-') accessSync(file);
  await send([]);

  const settings = await suite.getTrafficSite({ site }).catch((error) => {
    if (!isProblem(error, 'missing_scope')) throw error;
  });
  // A log does not name its own host, so only the site's origins can tell its own pages from other sites.
  const withReferrers = Boolean(settings?.origins.length);
  const options = {
    ...flags,
    withReferrers,
    trustedProxies: settings?.trustedProxies ?? [],
    hasSettings: Boolean(settings),
  };
  if (!withReferrers) {
    const cause = settings
      ? 'the site has no origins'
      : "this key lacks traffic:read, which reading the site's origins needs";
    printLines(process.stderr, [`Referrers are not counted, because ${cause}.`]);
  }

  let progressDueAt = Date.now() + PROGRESS_MS;
  for (const [index, file] of files.entries()) {
    const batches = readBatches(file, options, counts);
    const sendBatches = async (): Promise<void> => {
      for await (const events of batches) {
        await send(events);
        if (Date.now() < progressDueAt) continue;
        progressDueAt = Date.now() + PROGRESS_MS;
        const progress = `File ${index + 1} of ${files.length}, at ${events.at(-1)!.at.slice(0, 10)}: ${counts.counted + counts.repeated} views`;
        process.stderr.write(process.stderr.isTTY ? `\x1b[K${progress}\r` : `${progress}\n`);
      }
    };
    await Promise.all(Array.from({ length: BATCHES_IN_FLIGHT }, sendBatches)).catch((error: Error) => {
      const { message } = error;
      const cause = error instanceof Fault || isProblem(error) ? message : `${file}: ${message}.`;
      const resume =
        counts.counted > 0 ? ' Some views were counted; running this again adds only the rest.' : '';
      throw new Fault('invalid', 'import_failed', cause + resume);
    });
  }
  if (process.stderr.isTTY) process.stderr.write('\x1b[K');
  return counts;
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [action, site, ...files] = positionals;
  if (action !== 'import' || !site || files.length === 0)
    throw usageFault(`Give a site and its logs.\n\n${usage}`);
  const counts = await importLogs(site, files, {
    exclude: parsePattern(values.exclude),
    ignoreForwarded: values['ignore-forwarded'] ?? false,
  });

  const rows = Object.entries(OUTCOMES).map(
    ([outcome, label]) =>
      label.padEnd(18) + counts[outcome as keyof Counts].toLocaleString('en-US').padStart(12),
  );
  printLines(process.stdout, values.json ? [JSON.stringify(counts)] : rows);
  if (counts.closed > 0) {
    printLines(process.stderr, ['A day closes keepDays and one day after its first view was counted.']);
  }
  return counts.closed + counts.unreadable > 0 ? 1 : 0;
}
