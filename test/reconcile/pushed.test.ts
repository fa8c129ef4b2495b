import { expect, test } from 'vitest';
import { useBackend } from '../support/suite.ts';
import { counts, csvOf, DAY, openShop, records, resultOf } from './shop.ts';

const backend = await useBackend();

const empty = (shop, side) => shop.api.delete(`${shop.base}/runs/${DAY}/records?side=${side}`);
const seal = (shop, side, count) => shop.api.post(`${shop.base}/runs/${DAY}/seal`, { side, count });

async function keysOf({ api }, pattern) {
  const keys = [];
  for (const node of await api.redis.primaries()) {
    let cursor = '0';
    do {
      const [next, found] = await node.call([
        'SCAN',
        cursor,
        'MATCH',
        `${api.redis.namespace}:${pattern}`,
        'COUNT',
        1000,
      ]);
      keys.push(...found);
      cursor = next;
    } while (cursor !== '0');
  }
  return keys;
}

test.each([
  ['A,10.00', 'A,10.00 / A,10.00', { matched: 1, duplicate: 1 }],
  ['A,10.00', 'A,10.00 / A,10,closed', { matched: 1, duplicate: 1 }],
  ['A,10.00', 'A,10.00 / A,-10.00', { matched: 1, onlyTheirs: 1 }],
  ['A,1 / A,1', 'A,1.0 / A,1.00', { matched: 2 }],
])('%s against %s', async (ours, theirs, expected) => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', ours);
  await shop.push(DAY, 'theirs', theirs);
  expect(resultOf(await shop.run(DAY))).toEqual(counts(expected));
});

test.each([
  [{ status: 'paid' }, undefined],
  [{ Status: 'failed' }, 'status'],
  [{ type: 'refund' }, 'type'],
  [{ refunded_amount: '2.00' }, 'refunded_amount'],
  [{ order_no: 'C', at: '2026-01-14' }, 'at'],
])('a pushed record with %j puts the column %s in doubt', async (fields, column) => {
  const shop = await openShop(backend, { compare: [], theirs: { time: 'at' } });
  const theirs = { order_no: 'B', amount: '2.00', at: DAY, ...fields };
  await shop.push(DAY, 'ours', theirs.at === DAY ? 'A,1.00 / B,2.00' : 'A,1.00');
  await shop.push(DAY, 'theirs', [theirs]);
  await shop.push(DAY, 'theirs', [{ order_no: 'A', amount: '1.00', at: DAY }]);
  const { verdict, notCompared } = (await shop.run(DAY)).summary;
  expect([verdict, notCompared.map((one) => one.column)]).toEqual(
    column ? ['amber', [column]] : ['green', []],
  );
});

test('pushed records are in no doubt if both sides say that they failed', async () => {
  const shop = await openShop(backend, { compare: [] });
  await shop.push(DAY, 'ours', 'A,1.00,cancelled / B,2.00,void / C,3.00,expired / D,4.00,unpaid');
  await shop.push(DAY, 'theirs', 'D,4.00,FAILED / A,1.00,FAILED');
  await shop.push(DAY, 'theirs', 'B,2.00,FAILED / C,3.00,FAILED');
  expect((await shop.run(DAY)).summary.verdict).toBe('green');
});

test('what a pushed record put in doubt goes when its side is emptied', async () => {
  const shop = await openShop(backend, { compare: [] });
  await shop.push(DAY, 'ours', 'A,1.00');
  await shop.push(DAY, 'theirs', 'A,1.00,failed');
  await empty(shop, 'theirs');
  await shop.push(DAY, 'theirs', 'A,1.00');
  expect((await shop.run(DAY)).summary.verdict).toBe('green');
});

test('pushed rows are read by the profile, as those of a file are', async () => {
  const ours = { values: { status: { 3: 'paid' } }, expectAbsent: ['0'], refundedWhen: ['5'], minorUnits: 2 };
  const shop = await openShop(backend, { ours });
  await shop.push(DAY, 'ours', 'A,100,3 / B,200,0 / C,300,5');
  await shop.push(DAY, 'theirs', 'A,1 / C,3 / C,-3,refunded');
  expect((await seal(shop, 'ours', 3)).status).toBe(200);
  expect((await shop.run(DAY)).summary).toMatchObject({
    matched: 3,
    expectedAbsent: 1,
    differences: counts(),
  });
});

test('a batch counts once however often it is sent, and needs its own key', async () => {
  const shop = await openShop(backend);
  const replies = await Promise.all(
    [1, 2, 3].map(() => shop.push(DAY, 'ours', 'A,1 / B,2', { idempotencyKey: 'first' })),
  );
  expect(replies.map(({ body }) => body.accepted)).toEqual([2, 2, 2]);
  expect((await shop.push(DAY, 'ours', 'C,3', { idempotencyKey: 'first' })).status).toBe(422);
  expect(
    (await shop.api.post(`${shop.base}/runs/${DAY}/records`, { side: 'ours', records: [] })).status,
  ).toBe(400);
  await shop.push(DAY, 'theirs', 'A,1 / B,2');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 2 }));
});

test('a batch with a bad record is refused whole', async () => {
  const shop = await openShop(backend);
  expect((await shop.push(DAY, 'ours', 'A,1 / B,two')).body).toMatchObject({
    status: 400,
    detail: expect.stringContaining('record 2'),
  });
  expect((await shop.push(DAY, 'ours', `A,1 / ${'B'.repeat(1000)},2`)).body.code).toBe('record_too_long');
  await shop.configure({});
  expect((await shop.push(DAY, 'ours', 'A,1')).body.code).toBe('compare_required');
  expect((await shop.state(DAY)).pushed).toEqual([]);
});

test('a side is emptied and pushed again, and the other keeps all of its records', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', 'A,1 / A,1 / B,2 / X,9', { idempotencyKey: 'old' });
  await shop.push(DAY, 'theirs', 'A,1 / B,2 / C,3');
  await seal(shop, 'ours', 4);
  await empty(shop, 'ours');
  expect((await shop.run(DAY)).error.code).toBe('missing_source');

  expect((await shop.push(DAY, 'ours', 'A,1 / A,1 / B,2 / X,9', { idempotencyKey: 'old' })).body.code).toBe(
    'batch_emptied',
  );
  await shop.push(DAY, 'ours', 'A,1 / C,3');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 2, onlyTheirs: 1 }));
});

test('an emptying that dies before it reaches the buckets is finished by whoever comes next', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', 'A,1 / B,2');
  await shop.push(DAY, 'theirs', 'A,1 / B,2');
  shop.api.intercept((commands, send) =>
    commands.length > 100 ? Promise.reject(new Error()) : send(commands),
  );
  expect((await empty(shop, 'ours')).status).toBe(503);
  shop.api.intercept();
  await shop.push(DAY, 'ours', 'A,1');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 1, onlyTheirs: 1 }));
});

test('a batch that is overtaken by an emptying adds nothing', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'theirs', 'A,1');
  shop.api.intercept(async (commands, send) => {
    if (commands.length === 2) {
      shop.api.intercept();
      await empty(shop, 'ours');
    }
    return send(commands);
  });
  expect((await shop.push(DAY, 'ours', 'A,1 / B,2')).body.code).toBe('batch_emptied');
  await seal(shop, 'ours', 0);
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 0, onlyTheirs: 1 }));
});

test('a batch applied by half fails the run until it is repeated, even after the seal', async () => {
  const shop = await openShop(backend);
  const rows = 'A,1 / B,2 / C,3 / D,4';
  await shop.push(DAY, 'theirs', rows);
  shop.api.intercept(async (commands, send) => {
    const replies = await send(commands.slice(0, 2));
    return commands.length > 2 ? Promise.reject(new Error()) : replies;
  });
  expect((await shop.push(DAY, 'ours', rows, { idempotencyKey: 'cut' })).status).toBe(503);
  shop.api.intercept();
  await seal(shop, 'ours', 4);
  expect((await shop.run(DAY)).error).toMatchObject({
    code: 'records_incomplete',
    detail: expect.stringContaining('should have 4'),
  });

  expect((await shop.push(DAY, 'ours', rows, { idempotencyKey: 'cut' })).status).toBe(200);
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 4 }));
});

test.each(['*:both', '*:paired', '*:ours', '*:ours-repeats', '*:meta', '*:batches:*'])(
  'a lost key (%s) fails the run',
  async (pattern) => {
    const shop = await openShop(backend);
    await shop.push(DAY, 'ours', 'A,1 / A,1 / B,2');
    await shop.push(DAY, 'theirs', 'A,1');
    await shop.api.redis.call(['DEL', (await keysOf(shop, pattern))[0]]);
    expect((await shop.run(DAY)).error.code).toBe('records_incomplete');
  },
);

test('records pushed while a run reads them fail the run', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', 'A,1 / B,2');
  await shop.push(DAY, 'theirs', 'A,1');
  shop.api.intercept(async (commands, send) => {
    if (commands[0][0] === 'SSCAN') {
      shop.api.intercept();
      await shop.push(DAY, 'theirs', 'B,2');
    }
    return send(commands);
  });
  expect((await shop.run(DAY)).error.code).toBe('input_changed');
});

test('every key of pushed records expires, none before the manifest, and then the day starts afresh', async () => {
  const shop = await openShop(backend);
  const { redis } = shop.api;
  await shop.push(DAY, 'ours', 'A,1 / A,1 / B,2');
  await shop.push(DAY, 'theirs', 'A,1 / B,2 / C,3');
  await empty(shop, 'theirs');
  await shop.push(DAY, 'theirs', 'A,1');
  const [manifest] = await keysOf(shop, '*:pushed:*');
  const lifetimes = await redis.pipeline((await keysOf(shop, `*${DAY}*}*`)).map((key) => ['PTTL', key]));
  const lifetime = await redis.call(['PTTL', manifest]);
  expect(lifetime).toBeGreaterThan(6.9 * 86_400_000);
  expect(Math.min(...lifetimes)).toBeGreaterThan(lifetime);

  await redis.call(['DEL', manifest]);
  expect((await shop.run(DAY)).error.code).toBe('missing_source');
  await shop.push(DAY, 'ours', 'A,1');
  await shop.upload(DAY, 'theirs', csvOf(records('A,1')));
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 1 }));
});

test('a seal needs the right count, and then refuses more', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', 'A,1 / B,2');
  expect((await seal(shop, 'ours', 3)).body).toMatchObject({ status: 409, code: 'wrong_count', received: 2 });
  expect((await seal(shop, 'ours', 2)).status).toBe(200);
  expect((await shop.push(DAY, 'ours', 'C,3')).body.code).toBe('side_sealed');
});

test('records that the profile would now read differently are not compared', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', 'A,100');
  await shop.push(DAY, 'theirs', 'A,1');
  await shop.configure({ compare: ['status'], graceDays: 2 });
  expect((await shop.run(DAY)).status).toBe('done');

  await shop.configure({ compare: ['status'], ours: { minorUnits: 2 } });
  expect((await shop.run(DAY)).error.code).toBe('profile_changed');
  expect((await shop.push(DAY, 'ours', 'B,200')).body.code).toBe('profile_changed');
  await empty(shop, 'ours');
  await shop.push(DAY, 'ours', 'A,100');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 1 }));
});

test('a profile that is stored again with its mappings in another order still reads what was pushed', async () => {
  const shop = await openShop(backend, { ours: { values: { status: { ok: 'paid', back: 'refunded' } } } });
  await shop.push(DAY, 'ours', 'A,1,ok');
  await shop.configure({
    compare: ['status'],
    ours: { values: { status: { back: 'refunded', ok: 'paid' } } },
  });
  expect((await shop.push(DAY, 'ours', 'B,2,ok')).status).toBe(200);
  await shop.push(DAY, 'theirs', 'A,1 / B,2');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 2 }));
});

test('records pushed after a run join the earlier ones in the next', async () => {
  const shop = await openShop(backend);
  await shop.push(DAY, 'ours', 'A,1 / B,2');
  await shop.push(DAY, 'theirs', 'A,1');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 1, onlyOurs: 1 }));
  await shop.push(DAY, 'theirs', 'A,1 / B,2');
  expect(resultOf(await shop.run(DAY))).toEqual(counts({ matched: 2, duplicate: 1 }));
  expect(await shop.ledger()).toEqual([`${DAY} duplicate A open`]);
});

test('records past half of the memory are refused at the start', async () => {
  const shop = await openShop(backend, {}, { job: { memoryBytes: 500 } });
  await shop.push(DAY, 'ours', 'A,1');
  await shop.push(DAY, 'theirs', 'A,1');
  expect((await shop.run(DAY)).error).toMatchObject({
    code: 'input_too_large',
    detail: expect.stringContaining("the limit of 250, half the job's memory"),
  });
});
