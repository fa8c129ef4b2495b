import { describe, expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { counterOn, openApi, outcome, storedKeys } from './api.ts';

const backend = await useBackend();
const monthly = { every: 'month', timeZone: 'UTC' };
const ifNew = { headers: { 'if-none-match': '*' } };

async function open(definition) {
  const api = openApi(backend);
  return { api, clock: api.clock, stock: await counterOn(api, 'stock', definition) };
}

describe('If-None-Match', () => {
  test('of 40 callers who each create a quota of 5 on their first 404, 5 pass', async () => {
    const { stock } = await open();
    const firstTries = await Promise.all(range(40).map(() => outcome(stock.decrement())));
    expect(new Set(firstTries)).toEqual(new Set(['404 no_such_counter']));
    const callers = range(40).map(async () => {
      const { status } = await stock.put({ value: 5, resets: monthly }, ifNew);
      return { created: status, took: (await stock.decrement()).status };
    });
    const results = await Promise.all(callers);
    expect(results.map(({ created }) => created).sort()).toEqual([200, ...Array(39).fill(412)]);
    expect(results.filter(({ took }) => took === 200)).toHaveLength(5);
  });

  test('it changes nothing of a counter that exists, and counts an expired one as missing', async () => {
    const { stock, clock } = await open({ value: 5, ttlSeconds: 60 });
    await stock.hold({ amount: 1, seconds: 30 });
    expect(await outcome(stock.put({ value: 9, max: 9 }, ifNew))).toBe('412 counter_exists');
    expect(await outcome(stock.put({ value: 9 }, { headers: { 'if-none-match': '"v1"' } }))).toBe(
      '400 invalid_request',
    );
    expect(await stock.value()).toBe(4);
    clock.advance(60_000);
    expect(await outcome(stock.put({ value: 9 }, ifNew))).toBe(9);
  });
});

describe('a quota’s memory', () => {
  test('5,000 decrements leave one key, and DELETE leaves none', async () => {
    const { api, stock } = await open({ value: 10_000, resets: monthly });
    const items = range(1000).map(() => ({ name: 'stock', decrement: 1 }));
    for (const _ of range(5)) await api.post('/v1/counters/batch', { items });
    expect((await stock.decrement()).body).toEqual({ value: 4999 });
    expect(Object.keys(await storedKeys(api))).toHaveLength(1);
    await stock.delete();
    expect(await storedKeys(api)).toEqual({});
  });

  test('a counter that PATCH turns into a quota stops recording sales too, unless it is asked to', async () => {
    const { stock } = await open({ value: 5 });
    expect((await stock.patch({ resets: monthly })).body.refundSeconds).toBe(0);
    await stock.patch({ refundSeconds: 60 });
    expect(await outcome(stock.refund((await stock.decrement()).body.id))).toBe(5);
  });
});

describe('a counter that expires', () => {
  test('an increment that names an actor does not bring it back, by any route', async () => {
    const { api, stock, clock } = await open({ value: 5, max: 5, perActor: 1, ttlSeconds: 60 });
    clock.advance(60_000);
    const item = { name: 'stock', increment: 1 };
    const basket = api.post('/v1/counters/baskets?group=stock', { items: [item], actor: 'ann' });
    expect(await outcome(basket)).toBe('404 no_such_counter');
    expect(await outcome(stock.increment({ actor: 'ann' }))).toBe('404 no_such_counter');
    const batch = await api.post('/v1/counters/batch', { items: [{ ...item, actor: 'ann' }] });
    expect(batch.body.items).toEqual([{ applied: false, code: 'no_such_counter' }]);
    expect(await storedKeys(api)).toEqual({});
  });

  test('a hold is promised, or extended, only for as long as the counter lives', async () => {
    const { stock, clock } = await open({ value: 5, ttlSeconds: 1 });
    const end = '2027-01-15T12:00:01.000Z';
    const { id, expiresAt } = (await stock.hold({ amount: 1, seconds: 600 })).body;
    expect([expiresAt, (await stock.extend(id, 900)).body.expiresAt]).toEqual([end, end]);
    clock.set(Date.parse(end) - 1);
    expect(await outcome(stock.confirm(id))).toBe(4);
  });
});
