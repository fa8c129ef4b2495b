import { describe, expect, test, vi } from 'vitest';
import { redisProgram } from '../../infra/local/redis-server.ts';
import { range } from '../../shared/lists.ts';
import { claimIdempotencyKey } from '../../shared/redis/idempotency.ts';
import { key } from '../../shared/redis/key.ts';
import { KEY_SCAN_START, Keyspace } from '../../shared/redis/keyspace.ts';
import { releaseLease, takeLease } from '../../shared/redis/lease.ts';
import { requireResult } from '../../shared/redis/redis.ts';
import { defineScript } from '../../shared/redis/script.ts';
import chunked from '../../shared/redis/scripts/chunked.lua';
import { createApi } from '../support/api.ts';
import { startBackend } from '../support/backend.ts';
import { startProxy } from '../support/proxy.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';

const backend = await useBackend();
const AWKWARD = ['123', 'true', 'null', '{"a":1}', '9007199254740993', '\ufeffOK', 'a"\\\n\0é😀', ''];
const increment = defineScript("return { redis.call('INCR', KEYS[1]), ARGV, false, {} }");

test('strings come back as they went in', async () => {
  const redis = backend.connect();
  const list = key(redis, ['test'], 'list');
  await redis.call(['RPUSH', list, ...AWKWARD]);
  expect(await redis.call(['LRANGE', list, 0, -1])).toEqual(AWKWARD);
  const hash = key(redis, ['other'], 'hash');
  expect(
    await redis.pipeline([
      ['HSET', hash, 'a', '1'],
      ['HGETALL', hash],
      ['LLEN', list],
    ]),
  ).toEqual([1, ['a', '1'], 8]);
});

test('values that are not text can be read as base64', async () => {
  const redis = backend.connect({ encoding: 'base64' });
  await redis.call(['SETBIT', 'bits', 0, 1]);
  expect(await redis.call(['MGET', 'bits'])).toEqual(['gA==']);
});

test('no id can forge another key or tag', () => {
  const redis = backend.connect({ namespace: 'n' });
  expect(key(redis, ['f', 'a}:b'], '{c}', '%3A')).toBe('n:v1:{f:a%7D%3Ab}:%7Bc%7D:%253A');
});

test('a refusal does not quote the request', async () => {
  const redis = backend.connect();
  await redis.call(['SET', 'text', 'x']);
  const error = await redis.call(['SADD', 'text', 'private']).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'redis_error', message: expect.stringContaining('WRONGTYPE') });
  expect(error.message).not.toContain('private');
});

test.each([
  'ERR Your database has been temporarily rate-limited, please contact support@upstash.com for further details.',
  'ERR max daily request limit exceeded. Limit: 10000, Usage: 10000.',
  'ERR DB capacity quota exceeded',
])('"%s" is an outage', (error) => {
  expect(() => requireResult({ error })).toThrow(expect.objectContaining({ kind: 'unavailable' }));
});

test('the primaries hold every key between them', async () => {
  const redis = backend.connect();
  await redis.pipeline(range(50).map((index) => ['SET', key(redis, ['test', index], 'k'), 1]));
  const found = await Promise.all(
    (await redis.primaries()).map((node) => node.call(['KEYS', `${redis.namespace}:*`])),
  );
  expect(found.flat()).toHaveLength(50);
});

testOnRealRedis(
  'a redis:// URL that names a cluster is refused, with the fix',
  async ({ onTestFinished }) => {
    const cluster = await startBackend('cluster');
    onTestFinished(cluster.stop);
    const { url } = cluster.nodes[0];
    const refusal = {
      code: 'misconfigured',
      message: expect.stringContaining('start with redis+cluster://'),
    };
    // The key "a" belongs to the last node.
    await expect(cluster.connect({ url }).call(['GET', 'a'])).rejects.toMatchObject(refusal);
    for (const encoding of ['utf8', 'base64']) {
      const everyKey = new Keyspace(cluster.connect({ url, encoding }), '*');
      await expect(everyKey.page(KEY_SCAN_START)).rejects.toMatchObject(refusal);
    }
  },
);

describe('scripts', () => {
  test('a repeat gets the first result, and another body is refused', async () => {
    const redis = backend.connect();
    const call = {
      keys: [key(redis, ['test'], 'n')],
      args: AWKWARD,
      idempotency: { id: 'a', fingerprint: 'f' },
    };
    const results = await Promise.all(range(20).map(() => increment(redis, call)));
    expect(results).toEqual(range(20).map(() => [1, AWKWARD, null, []]));
    expect(await increment(redis, { ...call, idempotency: undefined })).toEqual([2, AWKWARD, null, []]);
    await expect(
      increment(redis, { ...call, idempotency: { id: 'a', fingerprint: 'g' } }),
    ).rejects.toMatchObject({
      code: 'idempotency_key_reused',
    });
  });

  test('named arguments arrive by name, in any order, with or without a receipt', async () => {
    const redis = backend.connect();
    const script = defineScript('return { args.limit, args.none, args.texts, args.last }');
    const keys = [key(redis, ['test'], 'n')];
    const args = { limit: 5, none: [], texts: AWKWARD, last: '' };
    const expected = ['5', [], AWKWARD, ''];
    expect(await script(redis, { keys, args })).toEqual(expected);
    expect(await script(redis, { keys, args: { last: '', ...args } })).toEqual(expected);
    expect(await script(redis, { keys, args, idempotency: { id: 'a', fingerprint: 'f' } })).toEqual(expected);
  });

  test('an unfinished result is not kept', async () => {
    const redis = backend.connect();
    const script = defineScript("return redis.call('INCR', KEYS[1]), 'unfinished'");
    const call = { keys: [key(redis, ['test'], 'n')], args: [], idempotency: { id: 'a', fingerprint: 'f' } };
    expect([await script(redis, call), await script(redis, call)]).toEqual([1, 2]);
  });

  testOnRealRedis(
    'a full database still runs scripts that read or delete, and no others',
    async ({ onTestFinished }) => {
      const redis = backend.connect();
      const call = { keys: [key(redis, ['test'], 'n')], args: [] };
      await increment(redis, call);
      await backend.onEveryNode(['CONFIG', 'SET', 'maxmemory', 1]);
      onTestFinished(() => backend.onEveryNode(['CONFIG', 'SET', 'maxmemory', 0]));
      await expect(increment(redis, call)).rejects.toMatchObject({ code: 'redis_unavailable' });
      expect(await defineScript("return redis.call('GET', KEYS[1])")(redis, call)).toBe('1');
      const remove = defineScript("return redis.call('DEL', KEYS[1])");
      expect(await remove(redis, { ...call, idempotency: { id: 'a', fingerprint: 'f' } })).toBe(1);
    },
  );

  test('a claimed key refuses another body', async () => {
    const redis = backend.connect();
    const anchor = key(redis, ['test'], 'batch');
    await claimIdempotencyKey(redis, anchor, { id: 'a', fingerprint: 'f' });
    await expect(claimIdempotencyKey(redis, anchor, { id: 'a', fingerprint: 'g' })).rejects.toMatchObject({
      kind: 'unprocessable',
    });
  });

  test('each of many calls runs once when the script cache is empty', async () => {
    const redis = backend.connect();
    await backend.onEveryNode(['SCRIPT', 'FLUSH']);
    const calls = range(30).map((index) => ({
      keys: [key(redis, ['test', index], 'n')],
      args: [`${index}`],
    }));
    expect(await increment.many(redis, calls)).toEqual(calls.map(({ args }) => [1, args, null, []]));
  });

  test('a list too long to unpack is sent in chunks', async () => {
    const redis = backend.connect();
    const script = defineScript(
      `${chunked} return { callChunked('SADD', KEYS[1], ARGV, 2), #callChunked('SMISMEMBER', KEYS[1], ARGV) }`,
    );
    expect(await script(redis, { keys: [key(redis, ['test'], 's')], args: range(13_000) })).toEqual([
      12_999, 13_000,
    ]);
  });
});

test('a lease has one holder until it lapses', async () => {
  const { services, clock, redis } = createApi(backend, []);
  const leaseKey = key(redis, ['test'], 'lease');
  const taken = (await Promise.all(range(10).map(() => takeLease(services, leaseKey, 60_000)))).filter(
    Boolean,
  );
  expect(taken).toHaveLength(1);
  clock.advance(60_000);
  const successor = await takeLease(services, leaseKey, 60_000);
  await releaseLease(services, taken[0]);
  expect(await takeLease(services, leaseKey, 60_000)).toBeUndefined();
  await releaseLease(services, successor);
  expect(await takeLease(services, leaseKey, 60_000)).toBeDefined();
});

describe.each(['rest', 'tcp'])('on a bad network, over %s', (transport) => {
  const run = transport === 'rest' ? test : testOnRealRedis;
  run('a write is sent once, the caller is told, and the next call works', async ({ onTestFinished }) => {
    const own = await startBackend(redisProgram ? transport : 'rest');
    const [proxy, stalling] = await Promise.all([startProxy(own.url), startProxy(own.url)]);
    onTestFinished(() => Promise.all([proxy.stop(), stalling.stop(), own.stop()]));
    const redis = own.connect({ url: proxy.url });
    const expectFailure = (client) =>
      expect(client.call(['INCR', 'n'])).rejects.toMatchObject({ code: 'redis_unavailable' });

    for (const fault of ['drop', 'down']) {
      proxy.fault = (bytes) => (bytes.includes('INCR') ? fault : undefined);
      await expectFailure(redis);
    }
    proxy.fault = () => undefined;
    // This write may be sent after its caller has given up, so it has a proxy that waits for it.
    const faults = ['stall'];
    stalling.fault = (bytes) => (bytes.includes('INCR') ? faults.pop() : undefined);
    await expectFailure(own.connect({ url: stalling.url, timeoutMs: 100 }));
    expect(await redis.call(['GET', 'n'])).toBe('1');
  });

  run(
    'the first write on a socket that died during a freeze is applied, once',
    async ({ onTestFinished }) => {
      const own = await startBackend(redisProgram ? transport : 'rest');
      const proxy = await startProxy(own.url);
      vi.useFakeTimers({ toFake: ['Date'] });
      onTestFinished(() => Promise.all([proxy.stop(), own.stop(), vi.useRealTimers()]));
      const redis = own.connect({ url: proxy.url });
      let count = await redis.call(['INCR', 'n']);

      // A peer resets a connection that it has forgotten. fetch never keeps one for long enough to be ignored.
      for (const fault of transport === 'rest' ? ['down'] : ['down', 'stall']) {
        const faults = [fault];
        proxy.fault = () => faults.pop();
        vi.advanceTimersByTime(60_000);
        expect(await redis.call(['INCR', 'n'])).toBe(++count);
        expect(faults).toEqual([]);
      }
    },
  );
});
