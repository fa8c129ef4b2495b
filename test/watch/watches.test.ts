import { expect, test } from 'vitest';
import { poll } from '../../functions/watch/poll.ts';
import { range } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi, scan, slowDown, watching } from './api.ts';

const backend = await useBackend();
const sets = (count) => range(count).map((index) => ['SET', index, 'v']);

async function lastingKeys({ redis }) {
  const nodes = await redis.primaries();
  const keys = await Promise.all(nodes.map((node) => node.call(['KEYS', `${redis.namespace}:*`])));
  return keys.flat().filter((key) => !/lease$|:awaited:/.test(key));
}

test('watches are created, changed, listed and deleted', async () => {
  const api = openApi(backend);
  for (const name of ['c', 'a', 'b']) await api.put(`/v1/watches/${name}`, { prefix: `price:"${name}",` });
  await api.put('/v1/watches/b', { prefix: 'price:"b",', intervalSeconds: 5 });
  expect((await api.delete('/v1/watches/c')).status).toBe(204);
  expect((await api.delete('/v1/watches/c')).status).toBe(204);
  expect(await api.list('/v1/watches?limit=1')).toMatchObject([
    { name: 'a', prefix: 'price:"a",', intervalSeconds: 60 },
    { name: 'b', intervalSeconds: 5 },
  ]);
  for (const reply of [
    api.get('/v1/watches/c'),
    api.get('/v1/watches/c/changes'),
    api.post('/v1/watches/c/scan'),
  ]) {
    expect(await reply).toMatchObject({ status: 404, body: { code: 'no_such_watch' } });
  }
});

test('a new interval keeps the snapshot, and a new prefix is refused', async () => {
  const api = await watching(backend, [['SET', 'a', '1']]);
  await api.put('/v1/watches/w', { prefix: api.prefix, intervalSeconds: 7 });
  const refused = await api.put('/v1/watches/w', { prefix: `${api.prefix}x` });
  expect(refused).toMatchObject({ status: 409, body: { code: 'prefix_fixed' } });
  expect(await api.changesAfter(['SET', 'a', '2'])).toMatchObject([{ before: '1', after: '2' }]);
  expect((await api.get('/v1/watches/w')).body).toMatchObject({ intervalSeconds: 7, passes: 2, keys: 1 });
});

test('a replayed PUT does not bring back a deleted watch', async () => {
  const api = openApi(backend);
  const put = () => api.put('/v1/watches/w', { prefix: 'price:' }, { idempotencyKey: 'k' });
  const first = await put();
  await api.delete('/v1/watches/w');
  expect((await put()).body).toEqual(first.body);
  expect(await api.list('/v1/watches')).toEqual([]);
});

test('there are at most 100 watches, however many ask at once', async () => {
  const api = openApi(backend);
  const replies = await Promise.all(
    range(105).map((name) => api.put(`/v1/watches/${name}`, { prefix: 'price:' })),
  );
  expect(replies.filter(({ body }) => body.code === 'too_many_watches')).toHaveLength(5);
});

test('only allowed prefixes are watched, and never the suite’s own keys', async () => {
  const api = openApi(backend);
  const codeOf = async (prefix) => (await api.put('/v1/watches/w', { prefix })).body.code;
  for (const prefix of ['session:', 'price', '*', 'Price:'])
    expect(await codeOf(prefix)).toBe('prefix_not_allowed');
  expect(await codeOf('')).toBe('invalid_request');

  const { namespace } = api.redis;
  api.services.allowedPrefixes = ['t'];
  for (const prefix of ['t', namespace, `${namespace}:`, `${namespace}:v1:{counter`]) {
    expect(await codeOf(prefix)).toBe('prefix_reaches_suite');
  }
  api.services.allowedPrefixes = [];
  expect(await codeOf('price:')).toBe('prefix_not_allowed');
});

test('a watch stops when the deployment no longer allows its prefix', async () => {
  const api = await watching(backend);
  api.services.allowedPrefixes = ['price:'];
  api.clock.advance(60_000);
  await poll(api.services);
  expect((await api.post('/v1/watches/w/scan')).status).toBe(403);
  expect((await api.get('/v1/watches/w')).body).toMatchObject({ polled: false, passes: 1 });
});

test('a PUT starts the job for the baseline, and a failure to start it is no failure of the PUT', async () => {
  const started = [];
  async function startPolling(name) {
    started.push(name);
    throw new Error('throttled');
  }
  const api = openApi(backend, { extra: { startPolling } });
  await api.put('/v1/watches/slow', { prefix: 'price:' });
  expect((await api.put('/v1/watches/fast', { prefix: 'price:', intervalSeconds: 5 })).status).toBe(200);
  expect(started).toEqual(['slow', 'fast']);
});

test('deleting erases every copy, and the name starts clean', async () => {
  const api = await watching(backend, sets(50));
  const [{ id }] = await api.changesAfter(['SET', 0, 'new']);
  await api.delete('/v1/watches/w');
  expect(await lastingKeys(api)).toEqual([]);

  api.clock.advance(1000);
  await api.put('/v1/watches/w', { prefix: api.prefix });
  await scan(api);
  expect(await api.list('/v1/watches/w/changes')).toEqual([]);
  expect((await api.get(`/v1/watches/w/changes?after=${id}`)).status).toBe(410);
});

testOnRealRedis('the job erases what a DELETE had no time for', async () => {
  const api = await watching(backend, sets(2500));
  slowDown(api, 600);
  await api.delete('/v1/watches/w');
  expect(await lastingKeys(api)).not.toEqual([]);
  await poll(api.services);
  expect(await lastingKeys(api)).toEqual([]);
});

test('a pass that outlives its watch stores nothing', async () => {
  const api = await watching(backend);
  await api.write(...sets(5));
  api.intercept(async (commands, send) => {
    if (commands[0][0] === 'SCAN') {
      api.intercept();
      await api.delete('/v1/watches/w');
    }
    return send(commands);
  });
  expect((await api.post('/v1/watches/w/scan')).body.complete).toBe(false);
  expect(await lastingKeys(api)).toEqual([]);
});

testOnRealRedis('each route costs what the docs say', async () => {
  const api = await watching(backend, sets(10));
  await api.changesAfter(['SET', 0, 'new']);
  const costs = {
    put: await api.cost(() => api.put('/v1/watches/w', { prefix: api.prefix })),
    list: await api.cost(() => api.get('/v1/watches')),
    get: await api.cost(() => api.get('/v1/watches/w')),
    changes: await api.cost(() => api.get('/v1/watches/w/changes')),
  };
  expect(costs).toEqual({
    put: { roundTrips: 2, commands: 5 },
    list: { roundTrips: 1, commands: 1 },
    get: { roundTrips: 1, commands: 2 },
    changes: { roundTrips: 1, commands: 5 },
  });
});
