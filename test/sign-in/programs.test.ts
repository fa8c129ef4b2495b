import { describe, expect, test } from 'vitest';
import { signIn as definition } from '../../functions/sign-in/definition.ts';
import { MINUTE_MS } from '../../shared/calendar.ts';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { openApi, openProgram, recordsOf, storeOldSettings } from './api.ts';

const backend = await useBackend();

const withoutReceipts = (keys) => keys.filter((key) => !key.includes(':receipt:'));
const runJob = ({ services }) => definition.cleanUp(services, () => 60_000);

describe.each(['this version', 'version 1.0.0'])('a program that %s made', (version) => {
  async function openFilled() {
    const program = await openProgram(backend);
    if (version === 'version 1.0.0') await storeOldSettings(program.api);
    await program.put({ keepTimes: true, leaderboardSize: 2, maxFreezes: 1 });
    await program.import(range(30).flatMap((n) => recordsOf(`u${n}`, ['2020-01-01', '2027-01-14'])));
    await program.signIn('ann', undefined, { idempotencyKey: 'a' });
    await program.makeUp('ann', '2027-01-14');
    await program.give('ann', 1);
    return program;
  }

  test('is gone from every instance’s reads at once, and the job removes its keys', async () => {
    const { api, base, storedKeys } = await openFilled();
    const other = openApi(backend, { redis: backend.connect({ namespace: api.redis.namespace }) });
    await other.get(base);
    await api.delete(base);
    for (const path of ['/users/ann', '', '/days/2027-01-15', '/months/2027-01/leaderboard'])
      expect((await other.get(base + path)).body.code).toBe('no_such_program');
    expect(await api.list('/v1/sign-in')).toEqual([]);
    api.clock.advance(MINUTE_MS);
    await runJob(api);
    expect(withoutReceipts(await storedKeys())).toEqual([]);
  });

  test('leaves nothing to a new program of its name, and takes nothing from it', async () => {
    const program = await openFilled();
    const { api, base } = program;
    const other = openApi(backend, { redis: backend.connect({ namespace: api.redis.namespace }) });
    await other.get(`${base}/users/ann`);
    await api.delete(base, undefined, { idempotencyKey: 'k' });
    await program.put({ capacity: 5 });
    expect((await other.get(`${base}/users/ann`)).body).toMatchObject({ count: 0 });
    expect(await program.signIn('ann')).toMatchObject({ first: true, streak: 1 });

    await api.delete(base, undefined, { idempotencyKey: 'k' });
    api.clock.advance(MINUTE_MS);
    await runJob(api);
    expect([(await program.read('ann')).count, await program.usersIn('2027-01')]).toEqual([1, 1]);
    expect(withoutReceipts(await program.storedKeys())).toHaveLength(5);
  });
});

test('a program of version 1.0.0 is counted in full, and from then on only by the blocks that it uses', async () => {
  const { api, signIn, usersOn } = await openProgram(backend);
  await storeOldSettings(api, { capacity: 50_000 });
  for (const user of ['ann', 'bob']) await signIn(user);
  await api.redis.call(['DEL', `${api.redis.namespace}:v1:{sign-in:daily}:used-blocks`]);
  await signIn('cy');
  expect(await usersOn('2027-01-15')).toBe(3);

  await signIn('dee');
  const sent = [];
  api.intercept((commands, send) => sent.push(...commands) && send(commands));
  expect([await usersOn('2027-01-15'), sent.length]).toEqual([4, 2 + 4]);
});

test('simultaneous first sign-ins of many blocks are each counted once', async () => {
  const { signIn, usersOn, usersIn } = await openProgram(backend, { ids: 'integer' });
  const replies = await Promise.all(range(90).map((n) => signIn((n % 15) * 100_000_000 + (n % 2))));
  expect(replies.filter(({ first }) => first)).toHaveLength(30);
  expect([await usersOn('2027-01-15'), await usersIn('2027-01')]).toEqual([30, 30]);
});

test('programs are listed, and a user is erased from each that can hold their id', async () => {
  const { api, storedKeys } = await openProgram(backend, { keepTimes: true, leaderboardSize: 2 });
  await api.put('/v1/sign-in/numbers', { timeZone: 'UTC', ids: 'integer' });
  await api.put('/v1/sign-in/erase', { timeZone: 'UTC' });
  expect((await api.list('/v1/sign-in?limit=2')).sort()).toEqual(['daily', 'erase', 'numbers']);
  for (const path of [
    'daily/users/ann',
    'erase/users/ann',
    'daily/users/7',
    'numbers/users/7',
    'numbers/users/8',
  ])
    await api.post(`/v1/sign-in/${path}`, {});

  const erase = async (user) => (await api.post('/v1/sign-in/erase', { user })).body.removed;
  expect([await erase('ann'), await erase('ann'), await erase('7'), await erase('7')]).toEqual([2, 0, 2, 0]);
  expect((await storedKeys()).filter((key) => /:(places|times|leaderboard):/.test(key))).toEqual([]);
  expect((await api.get('/v1/sign-in/numbers/days/2027-01-15')).body.users).toBe(1);
});

test('a sign-in whose reply was lost gets its first answer, even after midnight', async () => {
  const program = await openProgram(backend, { leaderboardSize: 1 });
  const signIn = () => program.signIn('ann', undefined, { idempotencyKey: 'a' });
  const first = { date: '2027-01-15', first: true, monthCount: 1, streak: 1, longestStreak: 1 };
  expect([await signIn(), await signIn()]).toEqual([first, first]);
  program.goTo('2027-01-16');
  expect(await signIn()).toEqual(first);
  expect(await program.usersOn('2027-01-16')).toBe(0);
});

test('two users of /me who choose the same key each sign in', async () => {
  const { api, base, usersOn } = await openProgram(backend, { capacity: 1 });
  for (const subject of ['ann', 'bob', 'ann'])
    expect((await api.post(`${base}/me`, {}, { subject, key: null, idempotencyKey: 'a' })).body.first).toBe(
      true,
    );
  expect(await usersOn('2027-01-15')).toBe(2);
});

test('only a listed origin is told that it may call /me, and may read its problems too', async () => {
  const { api, base } = await openProgram(backend, { origins: ['https://App.example.com/'] });
  const allowedOrigin = async (method, path, origin) => {
    const subject = method === 'GET' ? 'ann' : undefined;
    const { status, headers } = await api.request(method, path, undefined, {
      key: null,
      subject,
      headers: { origin },
    });
    return [status, headers['access-control-allow-origin']];
  };
  const listed = 'https://app.example.com';
  expect(await allowedOrigin('OPTIONS', `${base}/me?month=2027-01`, listed)).toEqual([204, listed]);
  expect(await allowedOrigin('GET', `${base}/me?month=2020-01`, listed)).toEqual([410, listed]);
  expect(await allowedOrigin('GET', `${base}/me`, 'https://other.example.com')).toEqual([200, undefined]);
  expect(await allowedOrigin('OPTIONS', `${base}/me`, 'null')).toEqual([204, undefined]);
  expect(await allowedOrigin('OPTIONS', '/v1/sign-in/unknown/me', listed)).toEqual([204, undefined]);
});
