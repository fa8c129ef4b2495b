import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scanLeaseKey } from '../../functions/watch/keys.ts';
import { takeTurn } from '../../functions/watch/pass.ts';
import { poll } from '../../functions/watch/poll.ts';
import { findWatch } from '../../functions/watch/watches.ts';
import { range } from '../../shared/lists.ts';
import { releaseLease, takeLease } from '../../shared/redis/lease.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { scan, slowDown, watching } from './api.ts';

const backend = await useBackend();
const SCAN = '/v1/watches/w/scan';
const sets = (count, value) => range(count).map((key) => ['SET', key, value]);

/** Makes a few keys take many pages, and a pass many turns. */
const inSmallPages = (api, commands) => {
  if (commands[0][0] !== 'SCAN') return commands;
  api.clock.advance(700);
  return [commands[0].with(-1, 10)];
};

// First in the file, while the database is small.
test('killed at random points amid random writes, the log replayed over the baseline gives Redis’s contents', async () => {
  const key = fc.constantFrom(...'abcdefghijkl');
  const text = fc.constantFrom('1', '2', 'é');
  const write = fc.tuple(key, fc.constantFrom('none', 'string', 'list', 'set', 'hash', 'zset'), text);
  const COMMANDS = {
    none: (name) => ['DEL', name],
    string: (name, value) => ['SET', name, value],
    list: (name, value) => ['RPUSH', name, value],
    set: (name, value) => ['SADD', name, value],
    hash: (name, value) => ['HSET', name, 'f', value],
    zset: (name, value) => ['ZADD', name, 1, value],
  };
  const shown = (type, value) =>
    ({ string: value, hash: { f: value }, zset: [{ member: value, score: 1 }] })[type] ?? [value];
  const life = fc.record({
    writes: fc.array(fc.tuple(fc.nat(12), write), { maxLength: 8 }),
    killedAt: fc.nat(24),
    lastRequestArrives: fc.boolean(),
  });

  const property = fc.asyncProperty(
    fc.array(write),
    fc.array(life, { minLength: 3, maxLength: 8 }),
    async (initial, lives) => {
      const api = await watching(backend);
      const contents = new Map();
      function apply([name, type, value]) {
        if (type === 'none') contents.delete(name);
        else contents.set(name, [type, shown(type, value)]);
        return api.write(['DEL', name], COMMANDS[type](name, value));
      }
      for (const each of initial) await apply(each);
      await api.delete('/v1/watches/w');
      await api.put('/v1/watches/w', { prefix: api.prefix });
      await scan(api);
      const replayed = new Map(contents);

      for (const { writes, killedAt, lastRequestArrives } of lives) {
        let requests = 0;
        let written = Promise.resolve();
        const inFlight = [];
        async function carry(commands, send) {
          const request = requests++;
          for (const [at, each] of writes) if (at === request) written = written.then(() => apply(each));
          await written;
          if (request < killedAt) return send(inSmallPages(api, commands));
          if (request === killedAt && lastRequestArrives) await send(commands);
          throw new Error('killed');
        }
        api.intercept((...args) => inFlight[inFlight.push(carry(...args)) - 1]);
        await api.post(SCAN);
        await Promise.allSettled(inFlight);
        api.clock.advance(20_000);
      }
      api.intercept();
      // The first may only end a pass that was asked for before the last writes.
      await scan(api);
      await scan(api);

      for (const { key, type, before, beforeType, after, afterType } of await api.unread()) {
        expect(replayed.get(key)).toEqual(type === 'created' ? undefined : [beforeType, before]);
        expect([afterType, after]).not.toEqual([beforeType, before]);
        if (type === 'deleted') replayed.delete(key);
        else replayed.set(key, [afterType, after]);
      }
      expect(replayed).toEqual(contents);
      expect((await api.get('/v1/watches/w')).body.keys).toBe(contents.size);
      await api.delete('/v1/watches/w');
      for (const name of contents.keys()) await apply([name, 'none']);
    },
  );
  await fc.assert(property, { seed: 10, numRuns: 20 });
});

testOnRealRedis('a scan is complete only when a pass begun after it has ended', async () => {
  const api = await watching(backend, sets(30, 'old'));
  api.clock.advance(60_000);
  // The job begins a pass and runs out of time in it.
  let scans = 0;
  api.intercept((commands, send) => {
    if (commands[0][0] === 'SCAN' && ++scans === 3) api.clock.advance(60_000);
    return send(inSmallPages(api, commands));
  });
  await poll(api.services);
  expect((await api.get('/v1/watches/w')).body.passes).toBe(1);
  api.intercept();
  expect(await api.changesAfter(...sets(30, 'new'))).toHaveLength(30);
});

test('a pass that the job has begun and not yet stored does not count for a scan', async () => {
  const api = await watching(backend);
  api.clock.advance(60_000);
  let scanned = null;
  api.intercept(async (commands, send) => {
    const replies = await send(commands);
    if (commands[0][0] === 'SCAN' && !scanned) {
      await api.write(...sets(20, 'v'));
      const waiting = Promise.withResolvers();
      api.services.sleep = async () => waiting.resolve();
      scanned = scan(api);
      await waiting.promise;
    }
    return replies;
  });
  await poll(api.services);
  await scanned;
  expect(await api.unread()).toHaveLength(20);
});

test('a scan is complete as soon as the job has ended its pass, though the lease is never free', async () => {
  const api = await watching(backend);
  const { id } = await findWatch(api.services, 'w');
  const hold = () => takeLease(api.services, scanLeaseKey(api.redis, id), 20_000);
  let lease = await hold();
  let waits = 0;
  api.services.sleep = async (ms) => {
    waits++;
    api.clock.advance(ms);
    await releaseLease(api.services, lease);
    await takeTurn(api.services, await findWatch(api.services, 'w'), () => true);
    lease = await hold();
  };
  expect((await api.post(SCAN, {})).body).toEqual({ complete: true, pass: 3 });
  expect(waits).toBe(2);
});

test('of two callers who share a key and call again, the later is not given the earlier’s pass', async () => {
  const api = await watching(backend);
  const watch = await findWatch(api.services, 'w');
  const hold = () => takeLease(api.services, scanLeaseKey(api.redis, watch.id), 60_000);
  let lease = await hold();
  const waits = [];
  async function ask() {
    const waiting = Promise.withResolvers();
    api.services.sleep = () => new Promise((wake) => waiting.resolve(waits.push(wake)));
    const reply = api.post(SCAN, {});
    await waiting.promise;
    return { reply };
  }
  const earlier = await ask();
  await releaseLease(api.services, lease);
  await takeTurn(api.services, watch, () => true);
  lease = await hold();
  const later = await ask();

  api.clock.advance(8000);
  for (const [index, { reply }] of [earlier, later].entries()) {
    waits[index]();
    expect((await reply).body).toEqual({ complete: false, pass: 3 + index });
  }
  // The holder ends pass 3, which it may have begun before the later caller asked.
  await releaseLease(api.services, lease);
  await takeTurn(api.services, watch, () => true);
  expect((await api.post(SCAN, {})).body).toEqual({ complete: true, pass: 4 });
  expect((await api.post(SCAN, {})).body).toEqual({ complete: true, pass: 4 });
  expect((await api.post(SCAN, {})).body).toEqual({ complete: true, pass: 5 });
});

testOnRealRedis('a pass outlasts a request, and calling again goes on with it', async () => {
  const api = await watching(backend, sets(2500, 'old'));
  await api.write(...sets(2500, 'new'));
  slowDown(api, 900);
  expect((await api.post(SCAN)).body).toEqual({ complete: false, pass: 2 });
  expect((await api.post(SCAN, { pass: 2 })).body).toEqual({ complete: false, pass: 2 });
  await scan(api);
  expect((await api.get('/v1/watches/w')).body.passes).toBe(2);
  expect(await api.unread()).toHaveLength(2500);
});

test('overlapping invocations report a change once', async () => {
  const api = await watching(backend, sets(200, 'old'));
  await api.write(...sets(200, 'new'));
  api.clock.advance(60_000);
  await Promise.all([poll(api.services), poll(api.services), ...range(4).map(() => scan(api))]);
  expect(await api.unread()).toHaveLength(200);
});

test('a holder that stalls past its lease stores nothing', async () => {
  const api = await watching(backend, [['SET', 'k', '1']]);
  await api.write(['SET', 'k', '2']);
  api.intercept(async (commands, send) => {
    if (commands[0].some((arg) => /:log$/.test(arg))) {
      api.intercept();
      api.clock.advance(20_000);
      await api.write(['SET', 'k', '3']);
      await scan(api);
    }
    return send(commands);
  });
  await scan(api);
  expect(await api.unread()).toMatchObject([{ before: '1', after: '3' }]);
});

testOnRealRedis(
  'an unchanged pass bills under 2 commands for 100 keys, where keys can be read together',
  async () => {
    await backend.onEveryNode(['FLUSHALL']);
    const api = await watching(backend, sets(5000, 'v'));
    const { commands } = await api.cost(() => scan(api));
    expect(commands).toBeLessThanOrEqual(api.redis.transport.kind === 'cluster' ? 10_200 : 100);
  },
);
