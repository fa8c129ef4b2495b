import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { buildFunction } from '../../infra/build/functions.ts';
import { chunks, range } from '../../shared/lists.ts';
import { inTurn, printTable, timeMs } from './support/measure.ts';
import { functionEnv, loadBuilt, startBenchBackend } from './support/stack.ts';

// `--full` adds the million keys, and gives the plain poller every key in place of a twentieth.
const full = process.argv.includes('--full');
// Lambda's runtime sizes the heap by the function's memory. Left alone, V8 sizes it by the machine's,
// and on a large one fills 128 MB more with garbage.
const LAMBDA_HEAP = ['--max-semi-space-size=12', '--max-old-space-size=231'];
const env = { WATCH_PREFIXES: 'app:' };

const backend = await startBenchBackend();
const [{ admin }] = backend.nodes;
const gateway = backend.connect();
const { request } = await loadBuilt('watch', backend, env);

async function write(count, command) {
  for (const part of chunks(range(count), 10_000)) await admin.pipeline(part.map(command));
}
const string = (version) => (index) => [
  'SET',
  `app:user:${index}`,
  `{"plan":"pro","visits":${index + version}}`,
];

async function pass() {
  while (!(await request('POST', '/v1/watches/w/scan', {})).body.complete);
}

async function startOver(count, command) {
  await admin.call(['FLUSHALL']);
  await write(count, command);
  await request('PUT', '/v1/watches/w', { prefix: 'app:' });
}

/** The usual poller: SCAN, a GET for each key, and a map in memory. It stops after `count` keys. */
async function plainPass(seen, count) {
  let [cursor, read] = ['0', 0];
  do {
    const [next, keys] = await gateway.call(['SCAN', cursor, 'MATCH', 'app:*', 'COUNT', 1000]);
    for (const key of keys.slice(0, count - read)) seen.set(key, await gateway.call(['GET', key]));
    [cursor, read] = [next, read + keys.length];
  } while (cursor !== '0' && read < count);
}

async function measure(name, keys, work = pass) {
  const row = { pass: name, keys };
  row['slowest command, ms'] = await backend.slowestCommandMs(async () => {
    const billed = await backend.billed(async () => {
      row.ms = await timeMs(work);
    });
    row['billed for 100 keys'] = (100 * billed) / keys;
  });
  return row;
}

async function readLog() {
  let page = { next: null };
  do
    page = (
      await request('GET', `/v1/watches/w/changes?limit=1000${page.next ? `&cursor=${page.next}` : ''}`)
    ).body;
  while (page.next);
}

const KEYS = 100_000;
await startOver(KEYS, string(0));
const rows = [await measure('Baseline', KEYS), await measure('Unchanged', KEYS)];
const sample = full ? KEYS : KEYS / 20;
const seen = new Map();
const times = await inTurn({ pass, plain: () => plainPass(seen, sample) }, full ? 1 : 3);
const plainMs = (times.plain * KEYS) / sample;

await write(KEYS / 100, string(1));
rows.push(await measure('1% updated', KEYS));
await write(KEYS / 100, (index) => ['DEL', `app:user:${index}`]);
rows.push(await measure('1% deleted', KEYS));
await write(KEYS, string(2));
rows.push(await measure('All changed', KEYS), await measure('Reading the log', KEYS, readLog));
rows.push(await measure('Deleting the watch', KEYS, () => request('DELETE', '/v1/watches/w')));

for (const [name, count, command] of [
  ['hashes of 10 fields', 20_000, (index) => ['HSET', `app:${index}`, ...range(20)]],
  ['strings of 10 KB', 5000, (index) => ['SET', `app:${index}`, 'x'.repeat(10_000)]],
  ['strings of 1 MB', 50, (index) => ['SETRANGE', `app:${index}`, 1_000_000, 'x']],
  ['sets of 100,000', 2, (index) => ['SADD', `app:${index}`, ...range(100_000)]],
]) {
  await startOver(count, command);
  await pass();
  rows.push(await measure(`Unchanged ${name}`, count));
}

/**
 * Runs the built job in a process of its own until it has made `passes`. Returns its peak memory in MB,
 * which is sampled because Linux starts a child's maxRSS from its parent's.
 */
async function jobMegabytes(passes) {
  const script = `let most = 0;
    const sample = () => (most = Math.max(most, process.memoryUsage.rss()));
    setInterval(sample, 5).unref();
    const { handler } = await import('${await buildFunction('watch', 'job')}/job.mjs');
    await handler({}, {});
    console.log(sample() / 2 ** 20);`;
  const options = { env: { ...functionEnv(backend), ...env, POWERTOOLS_LOG_LEVEL: 'SILENT' } };
  let most = 0;
  while ((await request('GET', '/v1/watches/w')).body.passes < passes) {
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [...LAMBDA_HEAP, '--input-type=module', '-e', script],
      options,
    );
    most = Math.max(most, Number(stdout));
  }
  return most;
}

const memoryKeys = full ? 1_000_000 : KEYS;
await startOver(memoryKeys, string(0));
let megabytes = await jobMegabytes(1);
await write(memoryKeys, (index) => (index % 100 ? string(1)(index) : ['DEL', `app:user:${index}`]));
// Makes the next pass due without waiting a minute for it.
const [progressKey] = await admin.call(['KEYS', '*:progress']);
await admin.call([
  'SET',
  progressKey,
  (await admin.call(['GET', progressKey])).replace(/"startedAt":\d+/, '"startedAt":0'),
]);
megabytes = Math.max(megabytes, await jobMegabytes(2));

printTable('Watch', [
  { measure: 'An unchanged pass over 100,000 strings, ms', figure: times.pass, target: '' },
  { measure: `SCAN with a GET for each key, ms${full ? '' : ' (scaled from 5,000 keys)'}`, figure: plainMs },
  { measure: 'Times faster', figure: plainMs / times.pass, target: 'at least 20' },
  { measure: 'Billed commands for 100 keys', figure: rows[1]['billed for 100 keys'], target: 'at most 2' },
  {
    measure: `The job's memory at ${memoryKeys.toLocaleString('en-US')} keys, all changed, with the heap of a 256 MB Lambda, MB`,
    figure: megabytes,
    target: 'under 256 at 1,000,000',
  },
]);
printTable('Watch: passes', rows);
await backend.stop();
