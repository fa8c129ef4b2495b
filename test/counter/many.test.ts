import { describe, expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { counterOn, idOf, openApi, outcome } from './api.ts';

const backend = await useBackend();

async function openShop(definitions) {
  const api = openApi(backend);
  for (const [name, definition] of Object.entries(definitions))
    await counterOn(api, name, definition, 'shop');
  const items = Object.keys(definitions).map((name) => ({ name, group: 'shop' }));
  return {
    api,
    basket: (body) => api.post('/v1/counters/baskets?group=shop', body),
    settle: (action, id, names) => api.post(`/v1/counters/baskets/${id}/${action}?group=shop`, { names }),
    values: async () => (await api.post('/v1/counters/read', { items })).body.items.map(({ value }) => value),
  };
}

const take = (amounts) => Object.entries(amounts).map(([name, decrement]) => ({ name, decrement }));

describe('baskets', () => {
  test('baskets at once sell whole or not at all', async () => {
    const { basket, values } = await openShop({ tea: { value: 50 }, cup: { value: 21 } });
    const replies = await Promise.all(range(40).map(() => basket({ items: take({ tea: 1, cup: 2 }) })));
    const refusals = replies
      .filter(({ status }) => status !== 200)
      .map(({ body }) => `${body.code} ${body.name}`);
    expect(refusals).toEqual(Array(30).fill('below_min cup'));
    expect(await values()).toEqual([40, 1]);
  });

  test('one item on two lines is summed before the check', async () => {
    const { basket, values } = await openShop({ tea: { value: 3 }, cup: { value: 9, perActor: 3 } });
    const twice = (name, a, b) =>
      basket({ items: [a, b].map((decrement) => ({ name, decrement })), actor: 'ann' });
    expect(await outcome(twice('tea', 2, 2))).toBe('409 below_min');
    expect(await outcome(twice('cup', 2, 2))).toBe('409 actor_limit');
    expect(await outcome(twice('tea', Number.MAX_SAFE_INTEGER, 2))).toBe('400 invalid_request');
    expect(await values()).toEqual([3, 9]);
    expect((await twice('tea', 2, 1)).body.items).toEqual([{ name: 'tea', value: 0 }]);
  });

  test('a mistyped item stops the basket, and creates nothing', async () => {
    const { api, basket, values } = await openShop({ tea: { value: 3 } });
    const { body } = await basket({ items: [{ name: 'sold', increment: 1 }, ...take({ tea: 1, cpu: 1 })] });
    expect(body).toMatchObject({ status: 404, name: 'cpu' });
    expect(await values()).toEqual([3]);
    expect((await api.get('/v1/counters/sold?group=shop')).status).toBe(404);
  });

  test('a held basket is confirmed whole or not at all, and refunded by the item', async () => {
    const { basket, settle, values } = await openShop({ tea: { value: 5 }, cup: { value: 5, perActor: 2 } });
    const hold = () => basket({ items: take({ tea: 1, cup: 2 }), actor: 'ann', holdSeconds: 60 });
    const first = await idOf(hold());
    await settle('release', first, ['cup']);
    expect(await outcome(settle('confirm', first, ['tea', 'cup']))).toBe('409 hold_released');
    await settle('release', first, ['tea', 'cup', 'tea']);
    expect(await values()).toEqual([5, 5]);

    const second = await idOf(hold());
    await settle('confirm', second, ['tea', 'cup']);
    await settle('refund', second, ['cup']);
    expect(await outcome(settle('refund', second, ['tea', 'cup']))).toBe('409 already_refunded');
    expect(await values()).toEqual([4, 5]);
  });

  test.each([
    { items: [] },
    { items: [{ name: 'tea' }] },
    { items: [{ name: 'tea', increment: 1, decrement: 1 }] },
    { items: [{ name: 'tea', increment: 1 }], holdSeconds: 60 },
    { items: Array(51).fill({ name: 'tea', decrement: 1 }) },
  ])('bad basket %# is refused', async (body) => {
    const { basket } = await openShop({ tea: { value: 100 } });
    expect(await outcome(basket(body))).toBe('400 invalid_request');
  });
});

describe('batches', () => {
  test('each item has its own result, in the order asked', async () => {
    const { api } = await openShop({ tea: { value: 3, perActor: 2 } });
    const tea = { name: 'tea', group: 'shop', decrement: 2 };
    const items = [
      { ...tea, actor: 'ann' },
      { name: 'tea', increment: 7 },
      { ...tea, decrement: 1, actor: 'ann' },
      { ...tea, actor: 'bob' },
      { name: 'cup', decrement: 1 },
      tea,
    ];
    expect((await api.post('/v1/counters/batch', { items })).body.items).toEqual([
      { applied: true, value: 1, id: expect.any(String) },
      { applied: true, value: 7 },
      { applied: false, code: 'actor_limit', value: 1 },
      { applied: false, code: 'below_min', value: 1 },
      { applied: false, code: 'no_such_counter' },
      { applied: false, code: 'actor_required', value: 1 },
    ]);
  });

  test('1,000 items that were half applied are finished by a repeat', async () => {
    const api = openApi(backend);
    const items = range(1000).map((index) => ({ name: `tally${index % 8}`, increment: 1 }));
    const send = (body) => api.post('/v1/counters/batch', body, { idempotencyKey: 'import-1' });
    await api.post(
      '/v1/counters/batch',
      { items: [{ name: 'warm', increment: 1 }] },
      { idempotencyKey: 'warm' },
    );
    api.intercept(async (commands, deliver) => {
      if (commands.length === 1) return deliver(commands);
      await deliver(commands.slice(0, commands.length / 2));
      throw new Error('cut off');
    });
    expect((await send({ items })).status).toBe(503);
    api.intercept();

    const { body } = await send({ items });
    expect(body.items.map(({ value }) => value)).toEqual(range(1000).map((index) => (index >> 3) + 1));
    expect((await send({ items })).body).toEqual(body);
    expect(await outcome(send({ items: [{ name: 'other', increment: 1 }] }))).toBe(
      '422 idempotency_key_reused',
    );
    const read = await api.post('/v1/counters/read', { items: [{ name: 'tally0' }, { name: 'other' }] });
    expect(read.body.items).toMatchObject([{ value: 125 }, null]);
  });

  test('an empty batch is done, and one of 1,001 is refused', async () => {
    const api = openApi(backend);
    const send = (count) =>
      api.post('/v1/counters/batch', { items: Array(count).fill({ name: 'a', increment: 1 }) });
    expect((await send(0)).body).toEqual({ items: [] });
    expect(await outcome(send(1001))).toBe('400 invalid_request');
  });
});
