import { expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi, ROOT } from './api.ts';

const backend = await useBackend();
const nothing = { permissions: [], denies: [], roles: [] };

test('changes made at once to one role all hold', async () => {
  const api = openApi(backend);
  await api.define('r', ['old']);
  const permissions = range(30).map((n) => `p${n + 10}`);
  const change = { remove: { permissions: ['old'] } };
  await Promise.all(
    permissions.map((p) => api.patch(`${ROOT}/roles/r`, { ...change, add: { permissions: [p] } })),
  );
  expect((await api.get(`${ROOT}/roles/r`)).body.permissions).toEqual(permissions);
});

test('a leaver loses every grant and rule in one call, and the trail says which', async () => {
  const api = openApi(backend, { keys: { hr: { scopes: ['permission:write'] } } });
  await api.define('now', ['a']);
  await api.define('later', ['b']);
  await api.grant('ann', 'now');
  await api.grant('ann', 'later', { from: '2028-01-01T00:00:00Z' });
  await api.put(`${ROOT}/users/ann/rules`, { permissions: ['c'], denies: ['d'] });
  api.clock.advance(1000);
  await api.delete(`${ROOT}/users/ann`, undefined, { key: 'hr' });

  expect((await api.get(`${ROOT}/users/ann`)).body).toEqual(nothing);
  for (const list of ['users', 'roles/now/holders', 'roles/later/holders', 'holders?permission=c'])
    expect(await api.review(list)).toEqual([]);
  expect((await api.review('audit'))[0]).toEqual({
    id: expect.any(String),
    at: '2027-01-15T12:00:01.000Z',
    apiKey: 'hr',
    action: 'removeUser',
    user: 'ann',
    added: nothing,
    removed: {
      permissions: ['c'],
      denies: ['d'],
      roles: [{ role: 'later', from: '2028-01-01T00:00:00.000Z' }, { role: 'now' }],
    },
    unlisted: 0,
  });
});

test('the trail has one entry for each change, and none for a repeat or a refusal', async () => {
  const api = openApi(backend);
  const steps = [
    () => api.define('r', []),
    () => api.grant('ann', 'r'),
    () => api.revoke('ann', 'r'),
    () => api.delete(`${ROOT}/roles/r`),
  ];
  for (const step of steps)
    expect([(await step()).body.changed, (await step()).body.changed]).toEqual([true, false]);
  await api.grant('ann', 'r');
  const trail = await api.review('audit?limit=1');
  expect(trail.map(({ action }) => action)).toEqual(['deleteRole', 'revokeRole', 'grantRole', 'defineRole']);
  expect(await api.review(`audit?after=${trail[2].id}`)).toEqual(trail.slice(0, 2));
});

test('a replayed grant does not restore a revoked role', async () => {
  const api = openApi(backend);
  await api.define('r', ['a']);
  const once = { idempotencyKey: 'k' };
  await api.grant('ann', 'r', {}, once);
  await api.revoke('ann', 'r');
  expect((await api.grant('ann', 'r', {}, once)).body).toEqual({ changed: true });
  expect(await api.allows('ann', 'a')).toBe(false);
  expect((await api.grant('ann', 'r', { until: '2030-01-01T00:00:00Z' }, once)).status).toBe(422);
});

testOnRealRedis(
  'a role takes 10,000 rules and no more, and the trail counts what it cannot list',
  async () => {
    const api = openApi(backend);
    await api.define(
      'r',
      range(10_000).map((n) => `read:${n}`),
    );
    const [{ added, unlisted }] = await api.review('audit');
    expect(added.permissions.length + unlisted).toBe(10_000);
    expect((await api.patch(`${ROOT}/roles/r`, { add: { denies: ['x'] } })).body.code).toBe('too_many_rules');
    await api.grant('ann', 'r');
    expect(await api.allows('ann', 'read:9999')).toBe(true);
  },
);

testOnRealRedis('when Redis is full, a grant is refused whole and a revocation goes through', async () => {
  const api = openApi(backend);
  await api.importFile(['p, r, doc, read', 'g, ann, r']);
  await backend.onEveryNode(['CONFIG', 'SET', 'maxmemory', 1]);
  const replies = [await api.grant('bob', 'r'), await api.revoke('ann', 'r')];
  await backend.onEveryNode(['CONFIG', 'SET', 'maxmemory', 0]);
  expect(replies.map(({ status }) => status)).toEqual([503, 200]);
  expect(await api.review('users')).toEqual([]);
});
