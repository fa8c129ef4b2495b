import { expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi, ROOT } from './api.ts';

const backend = await useBackend();

test('a user has the union of their roles, and loses only what no other role gives', async () => {
  const api = openApi(backend);
  await api.define('001', ['getall', 'getById']);
  await api.define('002', ['getCount', 'getall', 'insert']);
  await api.define('003', ['setName', 'setById']);
  const permissions = () => api.review('users/ann/permissions');

  await api.grant('ann', '001');
  await api.grant('ann', '002');
  expect(await permissions()).toEqual(['getById', 'getCount', 'getall', 'insert']);
  await api.grant('ann', '003');
  expect(await permissions()).toHaveLength(6);
  await api.revoke('ann', '002');
  expect(await permissions()).toEqual(['getById', 'getall', 'setById', 'setName']);
  expect([await api.allows('ann', 'getall'), await api.allows('ann', 'insert')]).toEqual([true, false]);
});

test('a permission removed from a role is lost by every holder and heir at once', async () => {
  const api = openApi(backend);
  await api.define('reader', ['read', 'list']);
  await api.define('editor', [], { inherits: ['reader'] });
  await api.grant('ann', 'reader');
  await api.grant('bob', 'editor');
  expect(await api.check('bob', 'read')).toEqual({
    allowed: true,
    reason: 'allowed',
    rule: 'read',
    via: ['editor', 'reader'],
  });
  await api.define('reader', ['list']);
  for (const user of ['ann', 'bob'])
    expect(await api.check(user, 'read')).toEqual({ allowed: false, reason: 'no_rule', via: [] });
});

test('a cycle is refused and changes nothing, even when two edits race to close it', async () => {
  const api = openApi(backend);
  await api.define('a', ['one']);
  await api.define('b', [], { inherits: ['a'] });
  await api.define('c', [], { inherits: ['b'] });
  expect(await api.define('a', ['two'], { inherits: ['c'] })).toMatchObject({
    status: 409,
    body: { code: 'cycle', detail: 'A role may not inherit itself: a > c > b > a.' },
  });
  expect((await api.get(`${ROOT}/roles/a`)).body).toEqual({ permissions: ['one'], denies: [], inherits: [] });
  expect((await api.define('new', [], { inherits: ['new'] })).body.code).toBe('cycle');

  await api.define('x', []);
  await api.define('y', []);
  const raced = await Promise.all([
    api.define('x', [], { inherits: ['y'] }),
    api.define('y', [], { inherits: ['x'] }),
  ]);
  expect(raced.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test('a user whose id is a role’s name gets nothing from it, and gives nothing to it', async () => {
  const api = openApi(backend);
  await api.define('admin', ['everything']);
  await api.grant('ann', 'admin');
  await api.put(`${ROOT}/users/admin/rules`, { permissions: ['own'] });
  expect([await api.allows('admin', 'everything'), await api.allows('ann', 'own')]).toEqual([false, false]);
});

test('a role deleted and made again has no holders and no heirs', async () => {
  const api = openApi(backend);
  await api.importFile(['p, base, doc, read', 'g, heir, base', 'g, ann, base', 'g, bob, heir']);
  for (const round of [1, 2]) {
    expect((await api.delete(`${ROOT}/roles/base`)).body, `round ${round}`).toEqual({ changed: true });
    await api.define('base', ['read:doc']);
    expect([await api.allows('ann', 'read:doc'), await api.allows('bob', 'read:doc')]).toEqual([
      false,
      false,
    ]);
    expect(await api.review('roles/base/holders')).toEqual([]);
    expect((await api.get(`${ROOT}/roles/heir`)).body.inherits).toEqual([]);
    await api.grant('ann', 'base');
    expect(await api.allows('ann', 'read:doc')).toBe(true);
  }
});

test('a deny wins however far off it is, and the check names its chain', async () => {
  const api = openApi(backend);
  await api.define('frozen', [], { denies: ['pay:*'] });
  await api.define('temp', ['pay:out'], { inherits: ['frozen'] });
  await api.put(`${ROOT}/users/ann/rules`, { permissions: ['pay:out', 'view'] });
  await api.grant('ann', 'temp');
  expect(await api.check('ann', 'pay:out')).toEqual({
    allowed: false,
    reason: 'denied',
    rule: 'pay:*',
    via: ['temp', 'frozen'],
  });
  expect(await api.check('ann', 'view')).toMatchObject({ allowed: true, via: [] });
  expect(await api.review('users/ann/permissions')).toEqual(['view']);
  expect(await api.review('users/ann/denies')).toEqual(['pay:*']);
});

test('a trailing :* covers whole parts, and is the only wildcard', async () => {
  const api = openApi(backend);
  const deep = 'a:b:c:d:e:f:g:h';
  await api.put(`${ROOT}/users/ann/rules`, { permissions: ['docs:read:*', 'mail:send', `${deep}:*`] });
  const allowed = ['docs:read:1', 'docs:read:1:2', `${deep}:i:j:k`];
  const refused = ['docs:read', 'docs:reader:1', 'docs:*', 'mail:*', '*', 'Docs:read:1', deep];
  for (const permission of [...allowed, ...refused])
    expect(await api.allows('ann', permission), permission).toBe(allowed.includes(permission));
  for (const pattern of ['*', '*:read', 'docs*', 'a:*:b', 'a:**', `${deep}:i:*`, 'a\tb', ''])
    expect((await api.define('r', [], { denies: [pattern] })).status, pattern).toBe(400);
});

test('a grant holds from its start up to its end', async () => {
  const api = openApi(backend);
  await api.define('oncall', ['page']);
  const times = { from: '2027-01-16T00:00:00.000Z', until: '2027-01-17T00:00:00.000Z' };
  await api.grant('ann', 'oncall', times);
  expect(await api.review('users/ann/roles')).toEqual([{ role: 'oncall', active: false, ...times }]);
  expect(await api.review('roles/oncall/holders')).toEqual([{ user: 'ann', ...times }]);

  const allowedAt = async (instant, offset) => {
    api.clock.set(Date.parse(instant) + offset);
    return api.allows('ann', 'page');
  };
  expect(await allowedAt(times.from, -1)).toBe(false);
  expect(await allowedAt(times.from, 0)).toBe(true);
  expect(await allowedAt(times.until, -1)).toBe(true);
  expect(await allowedAt(times.until, 0)).toBe(false);
  expect(await api.review('roles/oncall/holders')).toEqual([]);

  await api.grant('ann', 'oncall');
  expect(await api.allows('ann', 'page')).toBe(true);
  await api.grant('ann', 'oncall', { until: '1969-01-01T00:00:00Z' });
  expect(await api.allows('ann', 'page')).toBe(false);
  expect((await api.grant('ann', 'oncall', { from: times.until, until: times.from })).status).toBe(400);
});

test('what is unknown is denied by a check, and refused by a write', async () => {
  const api = openApi(backend);
  expect(await api.allows('https://idp/nobody\n', 'anything', '?tenant=nowhere')).toBe(false);
  expect((await api.grant('ann', 'ghost')).body.code).toBe('no_such_role');
  expect((await api.define('r', [], { inherits: ['ghost'] })).body.detail).toBe('There is no role ghost.');
  expect((await api.patch(`${ROOT}/roles/ghost`, { add: { permissions: ['a'] } })).status).toBe(404);
  expect(await api.review('roles')).toEqual([]);
});

test('names that look like the stored format stay names', async () => {
  const api = openApi(backend);
  const names = ['=', '>a', '+b', '-', '0', '%1', '{x}:y', 'null', '__proto__', '库 😀'];
  for (const name of names) {
    await api.define(encodeURIComponent(name), [`${name}/1`]);
    await api.grant(encodeURIComponent(name), encodeURIComponent(name));
  }
  const checks = names.flatMap((user) => names.map((name) => ({ user, permission: `${name}/1` })));
  const { results } = (await api.post(`${ROOT}/checks`, { checks })).body;
  expect(results.filter(({ allowed }) => allowed).map(({ via }) => via[0])).toEqual(names);
});

test('tenants see nothing of each other, and a bound key only its own', async () => {
  const api = openApi(backend, { keys: { acme: { scopes: ['permission:*'], tenant: 'acme' } } });
  const key = { key: 'acme' };
  await api.put(`${ROOT}/roles/admin`, { permissions: ['all'] }, key);
  await api.grant('ann', 'admin', {}, key);
  expect(await api.allows('ann', 'all', '?tenant=acme')).toBe(true);
  expect([await api.allows('ann', 'all'), await api.allows('ann', 'all', '?tenant=b')]).toEqual([
    false,
    false,
  ]);
  expect(await api.review('audit')).toEqual([]);

  expect((await api.get(`${ROOT}/roles?tenant=default`, key)).body.code).toBe('wrong_tenant');
  const file = ['p, ann, acme, doc, read', 'p, ann, other, doc, read'];
  expect((await api.importFile(file, '', key)).status).toBe(403);
  expect(await api.allows('ann', 'all', '?tenant=acme')).toBe(true);
});

test('checking, reading and granting are separate scopes', async () => {
  const scopes = ['check', 'read', 'write'];
  const api = openApi(backend, {
    keys: Object.fromEntries(scopes.map((key) => [key, { scopes: [`permission:${key}`] }])),
  });
  await api.define('r', []);
  for (const key of scopes) {
    const replies = [
      await api.post(`${ROOT}/check`, { user: 'a', permission: 'b' }, { key }),
      await api.get(`${ROOT}/roles`, { key }),
      await api.grant('a', 'r', {}, { key }),
    ];
    expect(replies.map(({ status }) => status)).toEqual(scopes.map((scope) => (scope === key ? 200 : 403)));
  }
});

testOnRealRedis('a batch that is too much for one script is still answered whole and in order', async () => {
  const api = openApi(backend);
  await api.importFile(range(200).flatMap((n) => [`p, r${n}, d${n}, read`, `g, ann, r${n}`]));
  const checks = range(400).map((n) => ({ user: n % 7 ? 'ann' : `u${n}`, permission: `read:d${n}` }));
  const { results } = (await api.post(`${ROOT}/checks`, { checks })).body;
  expect(results.map(({ via }) => via)).toEqual(range(400).map((n) => (n % 7 && n < 200 ? [`r${n}`] : [])));
});

testOnRealRedis('past the limit on links a grant is refused, and a check denies', async () => {
  const api = openApi(backend);
  const roles = range(999).map((n) => `r${n}`);
  await api.importFile([...roles.map((role) => `role, wide, ${role}`), 'role, more', 'allow, role, r0, a']);
  await api.grant('ann', 'wide');
  expect(await api.allows('ann', 'a')).toBe(true);
  expect((await api.grant('ann', 'more')).body.code).toBe('too_many_roles');
  await api.patch(`${ROOT}/roles/r5`, { add: { inherits: ['more'] } });
  expect(await api.check('ann', 'a')).toMatchObject({ allowed: false, reason: 'too_many_roles' });
  expect((await api.revoke('ann', 'wide')).body).toEqual({ changed: true });
});
