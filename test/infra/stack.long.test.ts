import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ROOT } from '../../infra/build/functions.ts';
import { freePort } from '../../infra/local/loopback.ts';
import { startStack } from '../../infra/local/stack.ts';
import { formatApiKeyEntry } from '../../shared/http/api-keys.ts';
import { execute } from '../support/cli.ts';
import { until } from '../support/until.ts';

const dataDir = mkdtempSync(join(tmpdir(), 'tallyset-stack-'));
const log = [];
const stack = await startStack({
  port: await freePort(),
  apiKey: 'stack-key',
  env: { API_KEYS: formatApiKeyEntry('reader-key', { name: 'reader', scopes: ['counter:read'] }) },
  dataDir,
  schedules: false,
  onLog: (line) => log.push(line),
});
afterAll(() => stack.stop().then(() => rmSync(dataDir, { recursive: true })));

async function call(method, path, body, headers = { authorization: 'Bearer stack-key' }) {
  const response = await fetch(stack.url + path, { method, headers, body: body && JSON.stringify(body) });
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, body: await (isJson ? response.json() : response.text()) };
}

const { body: document } = await call('GET', '/v1/openapi.json');
// Inside the checkout, so that a program there finds openapi-fetch.
const workshop = join(ROOT, 'dist/generated-client');
mkdirSync(workshop, { recursive: true });
writeFileSync(join(workshop, 'openapi.json'), JSON.stringify(document));

async function runTool(program, args, env) {
  const { status, stdout, stderr } = await execute(process.execPath, [join(ROOT, program), ...args], {
    cwd: workshop,
    env,
  });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test('the keys of API_KEYS work beside API_KEY, each with its own scopes', async () => {
  const reader = { authorization: 'Bearer reader-key' };
  expect((await call('PUT', '/v1/counters/keys', { value: 1 })).status).toBe(200);
  expect((await call('GET', '/v1/counters/keys', undefined, reader)).status).toBe(200);
  expect((await call('PUT', '/v1/counters/keys', { value: 2 }, reader)).status).toBe(403);
});

test('serverless.yml sends every route to the function that has it, and each is closed without a key', async () => {
  for (const [template, operations] of Object.entries(document.paths)) {
    for (const [method, { security }] of Object.entries(operations)) {
      const request = [method.toUpperCase(), template.replace(/\{\w+\}/g, 'x'), undefined];
      const { status, body } = await call(...request);
      expect(status, `${method} ${template}`).toBeLessThan(500);
      expect(['no_such_route', 'method_not_allowed'], `${method} ${template}`).not.toContain(body.code);
      if (security.length > 0) expect((await call(...request, {})).status).toBe(401);
    }
  }
});

test('files that are uploaded and run through the API give a report behind signed links', async () => {
  const sample = (file) => readFileSync(join(ROOT, 'samples', file));
  const run = '/v1/reconcile/shop/runs/2026-12-30';
  await call('PUT', '/v1/reconcile/shop', JSON.parse(sample('profile.json')));
  for (const [side, file] of Object.entries({ ours: 'orders.csv', theirs: 'wechat.csv' })) {
    await fetch((await call('POST', `${run}/uploads`, { side })).body.url, {
      method: 'PUT',
      body: sample(file),
    });
  }
  expect((await call('POST', run, {})).status).toBe(202);
  const { status, summary, report } = await until(async () => {
    const { body } = await call('GET', run);
    return body.status !== 'running' && body;
  });
  expect(status).toBe('done');
  expect(summary).toMatchObject({
    pending: 2,
    differences: { onlyOurs: 0, onlyTheirs: 0, mismatch: 2, duplicate: 1 },
  });
  expect(await (await fetch(report.carried)).text()).toContain('T20261230014');
});

test('a request logs one line, with its metrics and without its ids, body or address', async () => {
  const jsonLines = () => log.filter((line) => line.startsWith('{'));
  const linesOf = (route) => jsonLines().filter((line) => JSON.parse(line).route === route);
  /** A line can arrive after its reply. Lines keep their order, so this waits for that of a later request. */
  async function waitForLog() {
    const checks = linesOf('getHealth').length;
    await call('GET', '/v1/health');
    await until(() => linesOf('getHealth').length > checks);
  }

  await waitForLog();
  const earlier = linesOf('addSetMembers').length;
  await call('POST', '/v1/sets/private-name/add', { members: ['private-member'] });
  await waitForLog();
  const own = linesOf('addSetMembers').slice(earlier);
  expect(own).toHaveLength(1);
  expect(JSON.parse(own[0])).toMatchObject({
    status: 200,
    apiKey: 'local',
    Faults: 0,
    _aws: { CloudWatchMetrics: [{ Namespace: 'Tallyset' }] },
  });
  expect(jsonLines().join()).not.toMatch(/private-|127\.0\.0\.1|stack-key/);
});

test('the OpenAPI document passes Redocly’s recommended rules', async () => {
  const env = { REDOCLY_TELEMETRY: 'off', REDOCLY_SUPPRESS_UPDATE_NOTICE: 'true' };
  const report = await runTool(
    'node_modules/@redocly/cli/bin/cli.js',
    ['lint', 'openapi.json', '--format', 'json'],
    env,
  );
  expect(JSON.parse(report).problems.map(({ ruleId, message }) => `${ruleId}: ${message}`)).toEqual([]);
});

test('a client generated from the document type-checks and calls the stack', async () => {
  const generator = 'infra/toolchain/node_modules/openapi-typescript/bin/cli.js';
  await runTool(generator, ['openapi.json', '-o', 'tallyset.d.ts', '--default-non-nullable=false'], {
    REDOCLY_TELEMETRY: 'off',
  });
  copyFileSync(join(import.meta.dirname, 'fixtures/client.mts'), join(workshop, 'client.mts'));
  await runTool(
    'node_modules/typescript/bin/tsc',
    '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node client.mts'.split(' '),
  );
  const output = await runTool('dist/generated-client/client.mts', [], {
    TALLYSET_URL: stack.url,
    TALLYSET_KEY: 'stack-key',
  });
  expect(JSON.parse(output)).toEqual({ left: 1, refused: 409, invalid: 'invalid_request' });
});
