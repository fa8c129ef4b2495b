import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../infra/local/loopback.ts';
import { startStack } from '../../infra/local/stack.ts';
import { range } from '../../shared/lists.ts';
import { API_KEY } from '../support/event.ts';
import { clientOf, startServer } from '../support/server.ts';
import { useBackend } from '../support/suite.ts';

// Each bundle has a worker's file of its own. This day is large enough to be read and matched on threads.

const backend = await useBackend();

const ORDERS = 200_000;
const toKey = (at) => `ORDER-${String(at).padStart(20, '0')}`;
const isUnderpaid = (at) => at % 4 === 0;
const toFile = (amountOf) =>
  ['order_no,amount', ...range(ORDERS).map((at) => `${toKey(at)},${amountOf(at)}`)].join('\n');
const FILES = { ours: toFile(() => '10.00'), theirs: toFile((at) => (isUnderpaid(at) ? '9.99' : '10.00')) };

async function startLambdas() {
  const dataDir = mkdtempSync(join(tmpdir(), 'tallyset-stack-'));
  const port = await freePort();
  const stack = await startStack({ port, apiKey: API_KEY, dataDir, schedules: false, onLog() {} });
  onTestFinished(() => stack.stop().then(() => rmSync(dataDir, { recursive: true })));
  return clientOf(stack.url);
}

async function startOwnServer() {
  const server = await startServer(backend, { clock: '2027-06-01T12:00:00Z' });
  onTestFinished(server.stop);
  return server;
}

test.each([
  ['the built Lambda job', startLambdas],
  ['the server', startOwnServer],
])('%s reports each of 50,000 differences, in order of key', async (_, start) => {
  const { request, finished } = await start();
  const run = '/v1/reconcile/shop/runs/2026-12-30';
  await request('PUT', '/v1/reconcile/shop', {});
  for (const [side, body] of Object.entries(FILES))
    await fetch((await request('POST', `${run}/uploads`, { side })).body.url, { method: 'PUT', body });
  await request('POST', run, {});

  const { summary, report } = await finished(run);
  expect(summary).toMatchObject({ verdict: 'red', matched: 150_000, inQuestion: { XXX: '500.00' } });
  const rows = parse(await (await fetch(report.differences)).text(), { bom: true, columns: true });
  expect(rows.map(({ key }) => key)).toEqual(range(ORDERS).filter(isUnderpaid).map(toKey));
});
