import * as v from 'valibot';
import { expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { Deletion } from '../../shared/redis/deletion.ts';
import { ANY, key, keyPattern, parseKey, tagPattern } from '../../shared/redis/key.ts';
import { Keyspace, keyListPosition } from '../../shared/redis/keyspace.ts';
import { createApi } from '../support/api.ts';
import { useBackend } from '../support/suite.ts';

const backend = await useBackend();
const plenty = () => 60_000;

/** A thing is a pointer from its name to its id, and keys under tags that start with that id. */
function openThings(waitMs = 0) {
  const api = createApi(backend, []);
  const { redis, services } = api;
  const pointer = key(redis, ['test'], 'pointer');
  const deletion = new Deletion({
    owner: 'test',
    waitMs: () => waitMs,
    hide: async (_, id) => (await redis.call(['GET', pointer])) === id && redis.call(['DEL', pointer]),
    removeSome: (_, id, cursor) => new Keyspace(redis, tagPattern(redis, ['test', id])).removeSome(cursor),
  });
  const current = async () => (await redis.call(['GET', pointer])) ?? undefined;
  return {
    ...api,
    current,
    make: (id, size) =>
      redis.pipeline([
        ['SET', pointer, id],
        ['SET', key(redis, ['test', id], 'head'), 1],
        ...range(size - 1).map((index) => ['SET', key(redis, ['test', id, index % 7], index), 1]),
      ]),
    async count(id) {
      const found = await Promise.all(
        (await redis.primaries()).map((node) => node.call(['KEYS', `${redis.namespace}:*`])),
      );
      return found.flat().filter((name) => parseKey(name).tag[1] === id).length;
    },
    delete: async (idempotency) => deletion.start(services, await current(), idempotency),
    runJob: () => deletion.resume(services, plenty),
  };
}

test('whichever request to Redis is the last, a deletion is whole or never began', async () => {
  for (let allowed = 1, died = true; died; allowed++) {
    const things = openThings();
    await things.make('a*', 20);
    let sent = 0;
    things.intercept((commands, send) =>
      sent++ < allowed ? send(commands) : Promise.reject(new Error('died')),
    );
    died = await things.delete().then(
      () => false,
      () => true,
    );
    things.intercept();
    things.clock.advance(60_000);
    await things.runJob();
    expect(await things.count('a*')).toBe((await things.current()) ? 20 : 0);
    if (allowed > 2) expect(await things.current()).toBeUndefined();
  }
});

test('removal waits for stale writers, and spares a namesake, even from a repeat', async () => {
  const things = openThings(40_000);
  const idempotency = { id: 'k', fingerprint: 'f' };
  await things.make('a', 2500);
  await things.delete(idempotency);
  expect(await things.current()).toBeUndefined();
  await things.make('ab', 10);
  await things.delete(idempotency);
  await things.runJob();
  expect(await things.count('a')).toBe(2500);
  things.clock.advance(40_000);
  await things.runJob();
  expect([await things.count('a'), await things.count('ab'), await things.current()]).toEqual([0, 10, 'ab']);
  const sent = [];
  things.intercept((commands, send) => sent.push(...commands) && send(commands));
  await things.runJob();
  expect(sent).toHaveLength(1);
});

test.each([
  [30, 1],
  [1500, 100],
  [1500, 1000],
])('%i keys are listed once each, %i at a time', async (count, limit) => {
  const redis = backend.connect();
  const names = range(count).map((index) => `a:{${index}}%é`);
  await redis.pipeline(names.map((name) => ['SET', key(redis, ['test', name], 'members'), 1]));
  const listed = [];
  let cursor = null;
  do {
    const keyspace = new Keyspace(redis, keyPattern(redis, ['test', ANY], 'members'));
    const { items, next } = await keyspace.list(
      { cursor: cursor ?? undefined, limit },
      (found) => parseKey(found).tag[1],
    );
    expect(items.length).toBeLessThanOrEqual(limit);
    expect(JSON.stringify(next).length).toBeLessThan(1000);
    listed.push(...items);
    cursor = next && v.parse(keyListPosition, JSON.parse(JSON.stringify(next)));
  } while (cursor);
  expect(listed.sort()).toEqual(names.sort());
});
