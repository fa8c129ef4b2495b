import { expect, test } from 'vitest';
import { follow as definition } from '../../functions/follow/definition.ts';
import { MAX_IMPORT_EDGES } from '../../functions/follow/limits.ts';
import { range } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';

const backend = await useBackend();
const NOBODY = { following: 0, followers: 0, friends: 0 };

const counts = async (api, user) => (await api.get(`/v1/follows/${user}`)).body;
const follow = (api, ...edges) => api.post('/v1/follows/import', { edges });

function runJobLater(api) {
  api.clock.advance(60_000);
  return definition.cleanUp(api.services, () => 60_000);
}

/** The keys that never expire and have the text in their name or among their members. */
async function lastingTraces({ redis }, text) {
  const found = await Promise.all(
    (await redis.primaries()).map((node) => node.call(['KEYS', `${redis.namespace}:*`])),
  );
  const keys = found.flat();
  const lifetimes = await redis.pipeline(keys.map((key) => ['TTL', key]));
  const lasting = keys.filter((_, index) => lifetimes[index] === -1);
  const holds = await redis.settle(lasting.map((key) => ['SISMEMBER', key, text]));
  return lasting.filter(
    (key, index) => key.includes(text) || key.endsWith(':deletions') || holds[index].result === 1,
  );
}

test('wherever a deletion dies, the job finishes it, and spares follows made after its repeat', async () => {
  for (let allowed = 1, status = 503; status !== 204; allowed++) {
    for (const repeats of [false, true]) {
      const api = openApi(backend);
      await follow(api, ['ann', 'bob'], ['bob', 'ann'], ['cy', 'ann'], ['cy', 'bob']);
      let sent = 0;
      api.intercept((commands, send) =>
        sent++ < allowed ? send(commands) : Promise.reject(new Error('died')),
      );
      ({ status } = await api.delete('/v1/follows/ann'));
      api.intercept();
      if (repeats) {
        await api.delete('/v1/follows/ann');
        await follow(api, ['ann', 'bob'], ['cy', 'ann']);
      }
      await runJobLater(api);

      const ann = await counts(api, 'ann');
      if (!repeats && allowed <= 2 && ann.friends === 1) continue;
      expect(ann).toEqual(repeats ? { following: 1, followers: 1, friends: 0 } : NOBODY);
      expect(await counts(api, 'bob')).toEqual({ ...NOBODY, followers: repeats ? 2 : 1 });
      expect(await counts(api, 'cy')).toEqual({ ...NOBODY, following: repeats ? 2 : 1 });
      if (!repeats) expect(await lastingTraces(api, 'ann')).toEqual([]);
    }
  }
});

test('a repeat under the same key leaves newer follows alone', async () => {
  const api = openApi(backend);
  const remove = () => api.delete('/v1/follows/ann', undefined, { idempotencyKey: 'k' });
  await follow(api, ['ann', 'bob']);
  await remove();
  await follow(api, ['ann', 'bob']);
  await remove();
  expect(await api.list('/v1/follows/bob/followers')).toEqual(['ann']);
  expect(await api.list('/v1/follows/ann/following')).toEqual(['bob']);
});

testOnRealRedis(
  'a user with thousands of follows is gone at once, and the job removes the far ends',
  async () => {
    const api = openApi(backend);
    const others = range(MAX_IMPORT_EDGES).map((index) => `u${index}`);
    expect((await follow(api, ...others.map((other) => ['star', other]))).body.added).toBe(MAX_IMPORT_EDGES);
    await follow(api, ...others.slice(0, 1000).map((other) => [other, 'star']));
    api.intercept((commands, send) => {
      api.clock.advance(100);
      return send(commands);
    });
    await api.delete('/v1/follows/star');
    expect(await counts(api, 'star')).toEqual(NOBODY);
    expect(await lastingTraces(api, 'star')).not.toEqual([]);
    await runJobLater(api);
    expect(await lastingTraces(api, 'star')).toEqual([]);
  },
);

testOnRealRedis('a user can be deleted from a full database', async ({ onTestFinished }) => {
  const api = openApi(backend);
  await follow(api, ['ann', 'bob'], ['bob', 'ann']);
  await backend.onEveryNode(['CONFIG', 'SET', 'maxmemory', 1]);
  onTestFinished(() => backend.onEveryNode(['CONFIG', 'SET', 'maxmemory', 0]));
  expect((await api.delete('/v1/follows/ann')).status).toBe(204);
  expect(await counts(api, 'bob')).toEqual(NOBODY);
});

test('a former follower who follows again at any point of the deletion keeps the new follow', async () => {
  /** Starts a request on an instance of its own, and holds it before its round trip number `pauseAt`. */
  async function startPaused(api, pauseAt, request) {
    const own = openApi(backend, { seed: pauseAt + 100, redis: api.redis });
    const [paused, resumed] = [Promise.withResolvers(), Promise.withResolvers()];
    let sent = 0;
    own.intercept(async (commands, send) => {
      // A script that a node lacks is sent again as text, which is no further step.
      if (commands[0][0] !== 'EVAL' && ++sent === pauseAt) {
        paused.resolve(true);
        await resumed.promise;
      }
      return send(commands);
    });
    const reply = request(own);
    const wasPaused = await Promise.race([paused.promise, reply.then(() => false)]);
    async function finish() {
      resumed.resolve();
      await reply;
    }
    return { wasPaused, finish };
  }

  // The fourth round trip is the first after the user has been hidden.
  for (let deletionAt = 4, deletionPaused = true; deletionPaused; deletionAt++) {
    for (let followAt = 2, followPaused = true; followPaused; followAt++) {
      const api = openApi(backend);
      await follow(api, ['cy', 'ann']);
      const deletion = await startPaused(api, deletionAt, (own) => own.delete('/v1/follows/ann'));
      const again = await startPaused(api, followAt, (own) => own.put('/v1/follows/cy/following/ann', {}));
      await deletion.finish();
      await again.finish();
      await runJobLater(api);
      const ends = [(await counts(api, 'cy')).following, (await counts(api, 'ann')).followers];
      expect({ deletionAt, followAt, ends }).toEqual({ deletionAt, followAt, ends: [1, 1] });
      [deletionPaused, followPaused] = [deletion.wasPaused, again.wasPaused];
    }
  }
});
