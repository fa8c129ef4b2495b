import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { tallyset as runCli } from '../support/cli.ts';
import { serve } from '../support/serve.ts';
import { useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';
import { csvOf, DAY, profileOn, records } from './shop.ts';

const api = await openApi(await useBackend());
const suite = await serve((...args) => api.handler(...args).finally(api.settle));
const folder = mkdtempSync(join(tmpdir(), 'tallyset-'));
afterAll(async () => {
  await suite.stop();
  rmSync(folder, { recursive: true });
});

const tallyset = (line, input = '') => runCli(line.split(' '), { cwd: folder, env: suite.env, input });

test('an operator stores a profile, pushes a day, runs it, resolves it and closes the month', async () => {
  writeFileSync(join(folder, 'shop.json'), JSON.stringify({ theirs: { sources: { bank: {}, wechat: {} } } }));
  writeFileSync(join(folder, 'bank.csv'), csvOf(records('A,1 / B,5')));
  const orders = csvOf(records('A,1 / B,2')).replaceAll(',', '\t');
  expect((await tallyset('profile shop shop.json')).status).toBe(0);
  expect((await tallyset(`push shop ${DAY} theirs/bank bank.csv`)).status).toBe(0);
  expect((await tallyset(`push shop ${DAY} theirs/wechat --no-trades`)).status).toBe(0);

  expect(await tallyset(`push shop ${DAY} ours`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--no-trades'),
  });
  expect(await tallyset(`push shop ${DAY} ours --count 3`, orders)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('2 rows, not 3'),
  });
  expect(await tallyset(`run shop ${DAY}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Nothing has arrived for ours'),
  });

  expect((await tallyset(`push shop ${DAY} ours --count 2`, orders)).status).toBe(0);
  const run = await tallyset(`run shop ${DAY} --out day --json`);
  expect([run.status, JSON.parse(run.stdout).matched]).toEqual([1, 1]);
  expect(readFileSync(join(folder, 'day/differences.csv'), 'utf8')).toMatch(/^mismatch,B,/m);

  const { stdout: open } = await tallyset('differences list shop');
  expect(open).toMatch(/^20270114-\S+ +open +mismatch +-3\.00 +B +\(amount\)\n$/);
  expect((await tallyset('differences resolve shop - --reason Coupon', open)).stderr).toBe(
    'Resolved 1 difference.\n',
  );
  expect(
    JSON.parse((await tallyset('differences list shop --key B --json')).stdout).resolution,
  ).toMatchObject({ by: 'test-key', reason: 'Coupon' });

  expect(await tallyset(`month shop ${DAY} ${DAY}`)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Nothing open\n'),
  });
  expect(await tallyset('month shop 2027-01')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('13 days not reconciled'),
  });
});

test('--count reads the file as the profile does, and counts rows', async () => {
  const ours = {
    columns: { order_no: 'Ref' },
    decimalMark: ',',
    refundedWhen: ['refunded'],
    expectAbsent: ['closed'],
  };
  await api.put('/v1/reconcile/counted', { ours });
  const orders = 'Ref\tamount\tstatus\nA\t1,250\trefunded\nB\t2,500\tclosed\n';
  expect(await tallyset(`push counted ${DAY} ours --count 2`, orders)).toMatchObject({ status: 0 });
});

test('a lost payment exits 0 while it waits, 1 when its grace ends, and 1 in every later month', async () => {
  const shop = profileOn(api, 'lost');
  await shop.configure({ graceDays: 1, ours: { currency: 'CNY' } });
  await shop.files('2027-01-31', 'A,1 / BIG,50000', 'A,1');
  await shop.files('2027-02-01', 'B,1', 'B,1');
  expect(await tallyset('run lost 2027-01-31')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^1 record waiting;.* CNY 50,000.00 in question\n.*50,000.00 {2}BIG$/m),
  });
  expect(await tallyset('run lost 2027-02-01')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^1 record of another day now open;.*\n {2}2027-01-31.* BIG$/m),
  });

  mkdirSync(join(folder, 'books'));
  writeFileSync(join(folder, 'books/settled.csv'), 'mine');
  expect(await tallyset('month lost 2027-02-01 2027-02-01 --out books')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('1 open difference brought forward: CNY 50,000.00 in question'),
  });
  await tallyset('run lost 2027-02-01 --out books');
  expect(readdirSync(join(folder, 'books'))).toEqual([
    'differences.csv',
    'report.html',
    'settled.csv',
    'summary.json',
  ]);
});

test('a month is not closed while the correction of a day has failed', async () => {
  const shop = profileOn(api, 'stale');
  await shop.configure({});
  await shop.reconcile(DAY, 'A,1', 'A,1');
  await shop.reconcile(DAY, 'A,1', 'A,broken');
  expect(await tallyset(`month stale ${DAY} ${DAY}`)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Nothing open, 1 day not reconciled'),
  });
});

test('a clerk searches, matches and proposes, and the month is closed and reopened', async () => {
  const shop = profileOn(api, 'books');
  await shop.configure({ approveAbove: '100' });
  await shop.reconcile(DAY, 'A,1 / B,50 / BIG,500', 'A,1 / T,49');
  const [big, ...pair] = await shop.idsOf('BIG', 'B', 'T');
  expect(await tallyset('status books')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('3 differences open: 599.00'),
  });
  expect((await tallyset('differences search books --min 50 --csv')).stdout).toMatch(
    /\nonlyOurs,BIG,.*\nonlyOurs,B,.*\n$/,
  );
  expect(
    (await tallyset(`differences match books ${pair.join(' ')} --reason Transfer --write-off 1`)).stderr,
  ).toBe('Matched 2 differences.\n');
  const { stdout: found } = await tallyset('differences search books big');
  expect((await tallyset('differences resolve books - --reason Lost', found)).stderr).toMatch(/^Proposed 1 /);
  expect(await tallyset(`differences approve books ${big} --by boss`)).toMatchObject({ status: 2 });
  await tallyset(`differences comment books ${big} Asked --by Mei`);
  expect((await tallyset(`differences history books ${big}`)).stdout).toMatch(
    /propose +test-key: Lost\n.*comment +Mei \(key test-key\): Asked\n$/,
  );

  // The command's request waits for the job.
  const working = setInterval(api.settle, 20);
  const refused = await tallyset(`month books ${DAY} ${DAY} --close`);
  const closed = await tallyset(`month books ${DAY} ${DAY} --close --reason Carried --out closed`);
  clearInterval(working);
  expect([refused.status, closed.status]).toEqual([2, 0]);
  expect(refused.stderr).toContain('Open differences: 1.');
  expect(closed.stderr).toContain('Closed by test-key');
  expect(readdirSync(join(folder, 'closed'))).toContain('closing.json');
  expect((await tallyset(`month books ${DAY} ${DAY} --reopen --reason Late`)).status).toBe(0);
});
