import { describe, expect, test } from 'vitest';
import { poll } from '../../functions/watch/poll.ts';
import { range } from '../../shared/lists.ts';
import { createWebhookSender } from '../../shared/webhook.ts';
import { startReceiver } from '../support/receiver.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi, scan, watching } from './api.ts';

const backend = await useBackend();
const statusOf = async (api, name = 'w') => (await api.get(`/v1/watches/${name}`)).body;

/** Runs an invocation that starts `seconds` after `origin`. Returns the seconds that it took. */
async function invokeAt(api, origin, seconds) {
  api.clock.set(origin + seconds * 1000);
  await poll(api.services);
  return (api.clock.now() - origin) / 1000 - seconds;
}

describe('the schedule', () => {
  test.each([
    [1, [60, 120, 180], 59],
    [5, [12, 24, 36], 55],
    [60, [1, 2, 3], 0],
    [90, [1, 2, 2], 0],
    [120, [1, 1, 2], 0],
  ])(
    'an interval of %i s has made %j passes after each minute',
    async (intervalSeconds, passes, lastSeconds) => {
      const api = openApi(backend);
      await api.put('/v1/watches/w', { prefix: api.prefix, intervalSeconds });
      const origin = api.clock.now();
      let seconds = -1;
      for (const minute of range(3)) {
        seconds = await invokeAt(api, origin, minute * 60);
        expect((await statusOf(api)).passes).toBe(passes[minute]);
      }
      expect(seconds).toBe(lastSeconds);
    },
  );

  test('an invocation that comes early makes the minute’s pass, and one that comes twice does not', async () => {
    const api = await watching(backend);
    const origin = api.clock.now();
    expect([await invokeAt(api, origin, 58), await invokeAt(api, origin, 59)]).toEqual([0, 0]);
    expect((await statusOf(api)).passes).toBe(2);
  });

  // Node warns on standard error of a negative wait.
  test('a pass that falls due between two readings of the clock is not waited for', async () => {
    const api = await watching(backend, [], { settings: { intervalSeconds: 1 } });
    const waits = [];
    for (const stepMs of [70, 110, 130, 170, 190]) {
      const now = () => {
        api.clock.advance(stepMs);
        return api.clock.now();
      };
      await poll({ ...api.services, now, sleep: async (ms) => void waits.push(ms) });
    }
    expect(Math.min(...waits)).toBeGreaterThan(0);
    expect(waits.length).toBeGreaterThan(0);
  });

  test('started for one watch, it leaves the others alone', async () => {
    const api = openApi(backend);
    for (const name of ['a', 'b']) await api.put(`/v1/watches/${name}`, { prefix: api.prefix });
    await poll(api.services, 'b');
    expect([(await statusOf(api, 'a')).passes, (await statusOf(api, 'b')).passes]).toEqual([0, 1]);
  });

  test('a failure is reported at the end, and polling goes on meanwhile', async () => {
    const api = await watching(backend, [], { settings: { intervalSeconds: 20 } });
    await api.write(['SET', 'k', 'v']);
    let scans = 0;
    api.intercept(async (commands, send) =>
      commands[0][0] === 'SCAN' && scans++ === 0 ? [{ error: 'LOADING' }] : send(commands),
    );
    await expect(poll(api.services)).rejects.toMatchObject({ code: 'redis_unavailable' });
    expect(await api.unread()).toHaveLength(1);
  });

  testOnRealRedis('with nothing due it bills two commands, and one for each watch', async () => {
    const api = await watching(backend);
    expect((await api.cost(() => poll(api.services))).commands).toBe(3);
  });
});

describe('the webhook', () => {
  /** A receiver that records each attempt, and accepts while `up`. */
  async function withReceiver(settings) {
    const receiver = { up: true, attempts: [], values: [] };
    async function sendWebhook(message) {
      receiver.attempts.push(message);
      if (receiver.up) receiver.values.push(...message.data.changes.map(({ after }) => after));
      return receiver.up;
    }
    return { receiver, api: await watching(backend, [], { settings, extra: { sendWebhook } }) };
  }

  test('gets the log’s changes in order, signed, in messages of at most 64 KiB', async ({
    onTestFinished,
  }) => {
    const receiver = await startReceiver();
    onTestFinished(receiver.stop);
    const sendWebhook = createWebhookSender(receiver.url, receiver.secret, Date.now);
    const api = await watching(backend, [], { extra: { sendWebhook } });
    await api.changesAfter(...range(1200).map((key) => ['SET', key, 'v']));
    expect(receiver.received.flatMap(({ data }) => data.changes)).toEqual(
      await api.list('/v1/watches/w/changes'),
    );
    for (const { type, timestamp, data } of receiver.received) {
      expect(timestamp).toBe(data.changes[0].at);
      expect({ type, ...data }).toMatchObject({ type: 'watch.changed', watch: 'w', missed: false });
      expect(JSON.stringify(data.changes).length).toBeLessThanOrEqual(64 * 1024 + 1);
    }
  });

  test('a failed delivery is tried again under the same id, with back-off, before any later one', async () => {
    const { api, receiver } = await withReceiver({ intervalSeconds: 1 });
    receiver.up = false;
    await api.changesAfter(['SET', 'k', '1']);
    await api.changesAfter(['SET', 'k', '2']);
    for (const waitMs of [1000, 2000, 4000]) {
      const attempts = receiver.attempts.length;
      api.clock.advance(waitMs - 1);
      await scan(api);
      expect(receiver.attempts).toHaveLength(attempts);
      api.clock.advance(1);
      await scan(api);
      expect(receiver.attempts).toHaveLength(attempts + 1);
    }
    expect(new Set(receiver.attempts.map(({ id }) => id)).size).toBe(1);
    expect((await statusOf(api)).webhook.failures).toBe(4);

    receiver.up = true;
    await poll(api.services);
    expect(receiver.values).toEqual(['1', '2']);
    expect((await statusOf(api)).webhook).toEqual({ pendingBytes: 0, failures: 0, retryAt: null });
  });

  test('a backlog is sent though no pass is due, and once though invocations overlap', async () => {
    const { api, receiver } = await withReceiver({ intervalSeconds: 3600 });
    receiver.up = false;
    for (const value of '123') await api.changesAfter(['SET', 'k', value]);
    receiver.up = true;
    api.clock.advance(60_000);
    await Promise.all(range(5).map(() => poll(api.services)));
    expect(receiver.values).toEqual(['1', '2', '3']);
  });

  test('a receiver that never answers does not stop the scanning', async () => {
    const api = await watching(backend, [], { settings: { intervalSeconds: 10 } });
    await api.changesAfter(['SET', 'k', 'v']);
    const answer = Promise.withResolvers();
    const { sleep } = api.services;
    let sleeps = 0;
    api.services.sendWebhook = () => answer.promise;
    api.services.sleep = (ms) => {
      if (++sleeps === 5) answer.resolve(false);
      return sleep(ms);
    };
    await poll(api.services);
    expect((await statusOf(api)).passes).toBe(7);
  });

  test('a receiver that has fallen behind the log is told so', async () => {
    const { api, receiver } = await withReceiver({ retainBytes: 1024 });
    receiver.up = false;
    for (const value of range(20)) await api.changesAfter(['SET', 'k', value]);
    receiver.up = true;
    api.clock.advance(1000);
    await scan(api);
    const [first, ...rest] = receiver.attempts.slice(1).map(({ data }) => data.missed);
    expect([first, rest.includes(true), receiver.values.at(-1)]).toEqual([true, false, '19']);
  });
});
