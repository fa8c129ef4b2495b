// The job from S3, and pushed records. `--full` pushes 1M records a side as well. ONLY=s3 or ONLY=pushed runs one half.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildCli } from '../../infra/build/cli.ts';
import { LOOPBACK, listen } from '../../infra/local/loopback.ts';
import { BUCKET, localAwsEnv } from '../../infra/local/s3.ts';
import { chunks, range, sum } from '../../shared/lists.ts';
import { execute } from '../support/cli.ts';
import { lambdaContext } from '../support/event.ts';
import { concurrently, figure, inTurn, printTable, timeMs } from './support/measure.ts';
import { SHAPES, writeOrders } from './support/order-files.ts';
import { faultOf, orders, yuan } from './support/orders.ts';
import { loadBuilt, startBenchBackend } from './support/stack.ts';

const SIDES = ['ours', 'theirs'];
const DATE = '2027-01-01';
const ROUNDS = 5;
const folder = mkdtempSync(join(tmpdir(), 'tallyset-bench-'));
const backend = await startBenchBackend();
const [{ admin }] = backend.nodes;

// S3 has a process of its own. Lambda only accepts the invocation: the job is then called here.
const s3Module = new URL('../../infra/local/s3.ts', import.meta.url);
const s3 = spawn(process.execPath, [
  '-e',
  `import('${s3Module}').then((s3) => s3.startS3()).then(({ url }) => console.log(url))`,
]);
const s3Url = String((await once(s3.stdout, 'data'))[0]).trim();
const lambda = createServer((_, response) => response.writeHead(202).end());
const env = {
  ...localAwsEnv(s3Url),
  AWS_ENDPOINT_URL_LAMBDA: `http://${LOOPBACK}:${await listen(lambda)}`,
  AWS_LAMBDA_FUNCTION_MEMORY_SIZE: '3008',
  RECONCILE_JOB_FUNCTION: 'job',
  REPORT_BUCKET: BUCKET,
};
const api = await loadBuilt('reconcile', backend, env);
const job = await loadBuilt('reconcile', backend, env, 'job');
const dayOf = (profile) => `/v1/reconcile/${profile}/runs/${DATE}`;
const rows = [];
const report = (what, result, target = '') => rows.push({ What: what, Result: result, Target: target });

function planted(count) {
  const faults = Object.groupBy(
    range(count).map((index) => faultOf(index)),
    String,
  );
  const [mismatch, onlyOurs, onlyTheirs] = [
    faults.amount.length + faults.status.length,
    faults.onlyOurs.length,
    faults.onlyTheirs.length,
  ];
  return { onlyOurs, onlyTheirs, mismatch, duplicate: 0 };
}

/** From asking for the run to holding its summary and links, with every difference new to the ledger. */
async function runDay(profile, expected) {
  await api.request('POST', dayOf(profile), {});
  await job.handler(
    { profile },
    lambdaContext(() => 900_000),
  );
  const { body } = await api.request('GET', dayOf(profile));
  assert.deepEqual(
    [body.error, body.unrecorded, body.summary?.differences],
    [undefined, undefined, expected],
  );
}

async function forgetLedger(profile) {
  const parts = [`remainder:${DATE}`, 'by-key', 'index:waiting', 'index:open'];
  await admin.call(['UNLINK', ...parts.map((part) => `tallyset:v1:{reconcile:${profile}}:${part}`)]);
}

async function fromS3(count) {
  await api.request('PUT', '/v1/reconcile/files', {});
  const paths = [];
  for (const side of SIDES) {
    paths.push(await writeOrders(folder, SHAPES.plain, count, side));
    const { url } = (await api.request('POST', `${dayOf('files')}/uploads`, { side })).body;
    assert((await fetch(url, { method: 'PUT', body: readFileSync(paths.at(-1)) })).ok);
  }
  const [cli, expected] = [await buildCli(join(folder, 'cli')), planted(count)];
  const download = (side) =>
    new Promise((done) =>
      get(`${s3Url}/${BUCKET}/inputs/files/${DATE}/${side}/upload`, (body) => body.resume().on('end', done)),
    );

  const slowest = await backend.slowestCommandMs(() => runDay('files', expected));
  const ms = await inTurn(
    {
      forget: () => forgetLedger('files'),
      job: () => runDay('files', expected),
      download: () => Promise.all(SIDES.map(download)),
      local: async () =>
        assert.equal(
          (await execute(process.execPath, [cli, 'reconcile', ...paths, '--out', join(folder, 'report')]))
            .status,
          1,
        ),
    },
    ROUNDS,
  );
  const times = `${figure(ms.job)} ms against ${figure(ms.download)} + ${figure(ms.local)} ms`;
  report(
    `${figure(count)} a side from S3, against downloading plus the local run`,
    `${figure(ms.job / (ms.download + ms.local))}x (${times})`,
    'within 1.5x',
  );
  report('  slowest Redis command', `${figure(slowest)} ms`, 'under 50 ms');
}

/** The usual recipe: each side is one big set. */
async function compareBigSets(expected) {
  await admin.pipeline([
    ['SINTERSTORE', 'both', 'ours', 'theirs'],
    ['SDIFFSTORE', 'only-ours', 'ours', 'theirs'],
    ['SDIFFSTORE', 'only-theirs', 'theirs', 'ours'],
  ]);
  const left = await admin.pipeline([
    ['SMEMBERS', 'only-ours'],
    ['SMEMBERS', 'only-theirs'],
  ]);
  assert.equal(new Set(left.flat().map((member) => member.split(',')[0])).size, sum(Object.values(expected)));
}

async function pushed(count) {
  const profile = `pushed-${count}`;
  await api.request('PUT', `/v1/reconcile/${profile}`, {
    compare: ['outer_order_no', 'status', 'created_at'],
  });
  const batches = SIDES.flatMap((side) => {
    const records = Array.from(
      orders(count, side),
      ({ order_no, outer_order_no, cents, currency, status, time }) => ({
        order_no,
        outer_order_no,
        amount: yuan(cents),
        currency,
        status,
        created_at: time,
      }),
    );
    return chunks(records, 5000).map((some) => ({ side, body: JSON.stringify({ side, records: some }) }));
  });
  const push = async (at) =>
    assert.equal(
      (await api.request('POST', `${dayOf(profile)}/records`, batches[at].body, { idempotencyKey: `${at}` }))
        .status,
      200,
    );
  const expected = planted(count);

  const bytesBefore = await backend.usedBytes();
  let [pushMs, commands] = [0, 0];
  const slowest = await backend.slowestCommandMs(async () => {
    commands = await backend.billed(async () => {
      pushMs = await timeMs(() => concurrently(batches.length, 2, push));
    });
    await runDay(profile, expected);
  });
  const bytes = (await backend.usedBytes()) - bytesBefore;

  for (const { side, body } of batches)
    await admin.call([
      'SADD',
      side,
      ...JSON.parse(body).records.map((record) => Object.values(record).join()),
    ]);
  const ms = await inTurn(
    {
      forget: () =>
        Promise.all([forgetLedger(profile), admin.call(['DEL', 'both', 'only-ours', 'only-theirs'])]),
      run: () => runDay(profile, expected),
      sets: () => compareBigSets(expected),
    },
    ROUNDS,
  );
  await admin.call(['DEL', 'ours', 'theirs', 'both', 'only-ours', 'only-theirs']);
  const slowestEmptying = await backend.slowestCommandMs(() =>
    api.request('DELETE', `${dayOf(profile)}/records?side=ours`),
  );

  report(
    `${figure(count)} a side pushed, from closing to the report, against two big sets`,
    `${figure(ms.sets / ms.run)}x faster (${figure(ms.run)} ms against ${figure(ms.sets)} ms)`,
    '2x',
  );
  report(
    '  slowest Redis command: pushing and running; emptying',
    `${figure(slowest)} ms; ${figure(slowestEmptying)} ms`,
    'under 50 ms',
  );
  report(
    '  pushing, in batches of 5,000',
    `${figure((2000 * count) / pushMs)} records/s, ${figure(commands / batches.length)} commands a batch, ${figure(bytes / count / 2)} bytes a record`,
  );
}

async function ledger(profile) {
  const base = `/v1/reconcile/${profile}`;
  let ids = [];
  const decide = async (action) =>
    assert.equal(
      (await api.request('POST', `${base}/differences/${action}`, { ids, reason: 'Timing' })).body.count,
      1000,
    );
  const contenders = {
    'List 1,000 differences': async () => {
      ids = (await api.request('GET', `${base}/differences?status=open&limit=1000`)).body.items.map(
        ({ id }) => id,
      );
    },
    'Resolve 1,000': () => decide('resolve'),
    'Reopen 1,000': () => decide('reopen'),
    'A month with those differences': async () => {
      await api.request('POST', `${base}/periods/${DATE}/2027-01-31`, {});
      await job.handler({ profile }, lambdaContext());
      assert.equal((await api.request('GET', `${base}/periods/${DATE}/2027-01-31`)).body.status, 'done');
    },
  };
  for (const [what, ms] of Object.entries(await inTurn(contenders, 3))) report(what, `${figure(ms)} ms`);
}

try {
  const only = process.env.ONLY;
  if (only !== 'pushed') {
    await fromS3(1_000_000);
    await ledger('files');
  }
  if (only !== 's3') await pushed(200_000);
  if (process.argv.includes('--full')) await pushed(1_000_000);
  printTable('Reconcile, through the API and the job', rows);
} finally {
  s3.kill();
  lambda.close().closeAllConnections();
  await backend.stop();
  rmSync(folder, { recursive: true });
}
