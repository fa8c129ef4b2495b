import { expect, test } from 'vitest';
import { profilesKey } from '../../functions/reconcile/keys.ts';
import { useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';

const backend = await useBackend();

test('of names that differ only in letter case, one becomes a profile, even when they come at once', async () => {
  const api = await openApi(backend);
  const replies = await Promise.all(
    ['shop', 'Shop', 'SHOP'].map((name) => api.put(`/v1/reconcile/${name}`, {})),
  );
  const names = await api.list('/v1/reconcile');
  expect(names).toHaveLength(1);
  const refusal = {
    status: 409,
    code: 'profile_name_taken',
    detail: `The profile ${names[0]} exists, and names must differ in more than letter case.`,
  };
  expect(replies.filter(({ status }) => status !== 200)).toMatchObject([
    { body: refusal },
    { body: refusal },
  ]);
});

test('two such profiles that an earlier release stored can still be read and changed', async () => {
  const api = await openApi(backend);
  await api.put('/v1/reconcile/shop', { graceDays: 1 });
  const stored = await api.redis.call(['HGET', profilesKey(api.redis), 'shop']);
  await api.redis.call(['HSET', profilesKey(api.redis), 'Shop', stored]);

  expect((await api.put('/v1/reconcile/Shop', { graceDays: 2 })).status).toBe(200);
  const replies = await Promise.all(['shop', 'Shop'].map((name) => api.get(`/v1/reconcile/${name}`)));
  expect(replies.map(({ body }) => body.graceDays)).toEqual([1, 2]);
});
