import { expect, test } from 'vitest';
import { shardOf } from '../../functions/permission/keys.ts';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { openApi, ROOT } from './api.ts';

const backend = await useBackend();
const usersOf = (items) => items.map(({ user }) => user);

test('holders and users come once each and in order, whatever the size of a page', async () => {
  const api = openApi(backend);
  const users = [...range(400).map((n) => `u${n}`), 'u1 x', 'é', '～'].sort().concat('😀');
  await api.importFile(users.map((user) => `g, ${user}, staff`));
  await api.grant('u1', 'staff', { until: '2030-01-01T00:00:00Z' });
  for (const limit of [29, 202, 1000]) {
    expect(usersOf(await api.review(`roles/staff/holders?limit=${limit}`))).toEqual(users);
    expect(await api.review(`users?limit=${limit}`)).toEqual(users);
  }
});

test('a page stops where a crowded shard’s range did, so that no name is skipped', async () => {
  const api = openApi(backend);
  const names = range(2000).map((n) => `a${n}`);
  const crowded = names.filter((name) => shardOf({ kind: 'user', name }) === 'users-0');
  const users = [...crowded, 'x', 'y', 'z'].sort();
  await api.importFile(users.map((user) => `g, ${user}, staff`));
  expect(await api.review('users')).toEqual(users);
});

test('a user’s roles show how each is held, and their lists are paged', async () => {
  const api = openApi(backend);
  await api.define('base', ['a', 'b'], { denies: ['x', 'y'] });
  await api.define('top', ['b', 'c'], { inherits: ['base'] });
  await api.grant('ann', 'top');
  expect(await api.review('users/ann/roles?limit=1')).toEqual([
    { role: 'base', active: true, through: 'top' },
    { role: 'top', active: true },
  ]);
  expect(await api.review('users/ann/permissions?limit=2')).toEqual(['a', 'b', 'c']);
  expect(await api.review('users/ann/denies?limit=1')).toEqual(['x', 'y']);
  expect(await api.review('roles?limit=1')).toEqual(['base', 'top']);
  expect((await api.get(`${ROOT}/roles/ghost/holders`)).status).toBe(404);
});

test.each([2, 60])('who has a permission that %i roles inherit', async (heirs) => {
  const api = openApi(backend);
  await api.importFile([
    'allow, role, base, docs:*',
    ...range(heirs).flatMap((n) => [`role, r${n}, base`, `grant, u${n}, r${n}`]),
    'grant, u1, base',
    'deny, user, u0, docs:read',
    'allow, user, direct, docs:read',
    'allow, user, other, docs:write',
    'grant, waiting, base, 2030-01-01T00:00:00Z',
  ]);
  const holders = await api.review('holders?permission=docs:read&limit=20');
  expect(usersOf(holders)).toEqual(['direct', ...range(heirs - 1).map((n) => `u${n + 1}`)].sort());
  expect(holders.slice(0, 2)).toEqual([
    { user: 'direct', rule: 'docs:read', via: [] },
    { user: 'u1', rule: 'docs:*', via: ['base'] },
  ]);
});
