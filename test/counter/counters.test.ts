import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../shared/calendar.ts';
import { range } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { counterOn, idOf, openApi, outcome, storedKeys } from './api.ts';

const backend = await useBackend();
const MAX = Number.MAX_SAFE_INTEGER;

const open = (definition) => counterOn(openApi(backend), 'stock', definition);

describe('bounds', () => {
  testOnRealRedis('of 2,000 buyers at once, 100 get the 100 units, each a different one', async () => {
    const stock = await open({ value: 100 });
    const outcomes = await Promise.all(range(2000).map(() => outcome(stock.decrement())));
    expect(outcomes.filter(Number.isInteger).sort((a, b) => a - b)).toEqual(range(100));
    expect(outcomes.filter((each) => each === '409 below_min')).toHaveLength(1900);
    expect(await stock.value()).toBe(0);
  });

  test('an increment past max is refused, and says what stopped it', async () => {
    const stock = await open({ value: 10, max: 10 });
    expect((await stock.increment()).body).toMatchObject({ status: 409, code: 'above_max', value: 10 });
    expect(await stock.value()).toBe(10);
  });

  test('a refusal takes no part of the amount, and min may be negative', async () => {
    const stock = await open({ value: 2, min: -3 });
    expect(await outcome(stock.decrement({ by: 6 }))).toBe('409 below_min');
    expect(await outcome(stock.decrement({ by: 5 }))).toBe(-3);
  });

  test('only an increment creates a counter', async () => {
    const api = openApi(backend);
    const stock = await counterOn(api, 'stock');
    const others = [
      stock.decrement(),
      stock.get(),
      stock.adjust({ by: 1 }),
      stock.hold({ amount: 1, seconds: 1 }),
    ];
    expect(await Promise.all(others.map(outcome))).toEqual(Array(4).fill('404 no_such_counter'));
    expect(await storedKeys(api)).toEqual({});
    expect(await outcome(stock.increment({ by: 3 }))).toBe(3);
    expect(await outcome(stock.decrement({ by: 4 }))).toBe('409 below_min');
  });

  test('values are exact up to 2^53 - 1, and refused past it', async () => {
    const stock = await open({ value: MAX - 2, min: -MAX });
    expect(await outcome(stock.increment({}, { idempotencyKey: 'a' }))).toBe(MAX - 1);
    expect(await outcome(stock.increment({ by: 2 }))).toBe('409 out_of_range');
    expect(await outcome(stock.increment())).toBe(MAX);
    expect(await outcome(stock.increment({ by: MAX + 1 }))).toBe('400 invalid_request');

    const hold = await idOf(stock.hold({ amount: MAX, seconds: 60 }));
    expect(await outcome(stock.hold({ amount: 1, seconds: 60 }))).toBe('409 out_of_range');
    expect(await outcome(stock.decrement({ by: MAX }))).toBe(-MAX);
    expect(await outcome(stock.decrement())).toBe('409 below_min');
    expect(await outcome(stock.release(hold))).toBe(0);
  });

  test.each([
    ['put', { value: -1 }],
    ['put', { value: 5, max: 4 }],
    ['put', { value: 1.5 }],
    ['put', { value: 5, resets: { every: 'day', timeZone: 'Mars/Olympus' } }],
    ['decrement', { by: 0 }],
    ['decrement', { by: -1 }],
    ['decrement', { amount: 2 }],
    ['increment', { by: '2' }],
    ['hold', { amount: 1, seconds: 7 * 86_400 + 1 }],
  ])('%s %j is bad input', async (action, body) => {
    const stock = await open({ value: 3 });
    expect(await outcome(stock[action](body))).toBe('400 invalid_request');
    expect(await stock.value()).toBe(3);
  });
});

describe('actors', () => {
  test('each gets two, however many ask at once', async () => {
    const stock = await open({ value: 100, perActor: 2 });
    const outcomes = await Promise.all(
      range(50).map((n) => outcome(stock.decrement({ actor: `a${n % 5}` }))),
    );
    expect(outcomes.filter((each) => each === '409 actor_limit')).toHaveLength(40);
    expect(await stock.value()).toBe(90);
  });

  test('one must be named, except in an adjustment', async () => {
    const stock = await open({ value: 5, perActor: 2 });
    const unnamed = [stock.decrement(), stock.increment(), stock.hold({ amount: 1, seconds: 1 })];
    expect(await Promise.all(unnamed.map(outcome))).toEqual(Array(3).fill('400 actor_required'));
    expect(await outcome(stock.adjust({ by: 50 }))).toBe(55);
    expect(await outcome(stock.adjust({ by: -56 }))).toBe('409 below_min');
  });

  test('a sold-out refusal uses none of the allowance', async () => {
    const stock = await open({ value: 1, perActor: 2 });
    expect(await outcome(stock.decrement({ by: 2, actor: 'ann' }))).toBe('409 below_min');
    expect(await stock.allowance('ann')).toBe(2);
  });

  test('the limit is on the net change, so a like can be taken back and given again', async () => {
    const likes = await open({ value: 0, perActor: 1 });
    expect(await outcome(likes.increment({ actor: 'ann' }))).toBe(1);
    expect(await outcome(likes.increment({ actor: 'ann' }))).toBe('409 actor_limit');
    expect(await outcome(likes.decrement({ actor: 'ann' }))).toBe(0);
    expect(await outcome(likes.increment({ actor: 'ann' }))).toBe(1);
  });

  test('a PUT keeps what they have taken, and a DELETE forgets it', async () => {
    const stock = await open({ value: 5, perActor: 2 });
    await stock.decrement({ by: 2, actor: 'ann' });
    await stock.put({ value: 50, perActor: 3 });
    expect(await stock.allowance('ann')).toBe(1);
    await stock.delete();
    await stock.put({ value: 50, perActor: 3 });
    expect(await stock.allowance('ann')).toBe(3);
  });

  test('names, groups and actors are only text', async () => {
    const api = openApi(backend);
    const odd = ['a', 'a:actors:0', '{a}', 'round', 'batch', 'baskets', '%7B', '座席 1', 'null'];
    for (const text of odd) await counterOn(api, text, { value: 20, perActor: 1 }, '}{');
    for (const text of odd) {
      const stock = await counterOn(api, text, undefined, '}{');
      const actor = `${text} 1:1\n\0"`;
      const sale = await idOf(stock.decrement({ actor }, { idempotencyKey: 'same' }));
      expect(await stock.allowance(actor)).toBe(0);
      expect(await outcome(stock.refund(sale))).toBe(20);
      expect(await stock.allowance(actor)).toBe(1);
    }
  });
});

describe('Idempotency-Key', () => {
  const once = { idempotencyKey: 'order-1' };

  test('a repeat gets the first answer, and another body is refused', async () => {
    const stock = await open({ value: 10 });
    const replies = await Promise.all(range(20).map(() => stock.decrement({ by: 2 }, once)));
    expect(new Set(replies.map(({ body }) => JSON.stringify(body))).size).toBe(1);
    expect(await outcome(stock.decrement({ by: 3 }, once))).toBe('422 idempotency_key_reused');
    expect(await stock.value()).toBe(8);
  });

  test('a repeated PUT restores no sold stock, and a repeated DELETE spares a new counter', async () => {
    const stock = await open();
    await stock.delete(once);
    await stock.put({ value: 10 }, once);
    await stock.decrement();
    expect(await outcome(stock.put({ value: 10 }, once))).toBe(10);
    await stock.delete(once);
    expect(await stock.value()).toBe(9);
  });

  test('a refusal is repeated too, but bad input does not use the key up', async () => {
    const stock = await open({ value: 0, perActor: 1 });
    expect(await outcome(stock.decrement({}, once))).toBe('400 actor_required');
    expect(await outcome(stock.decrement({ actor: 'ann' }, once))).toBe('409 below_min');
    await stock.adjust({ by: 1 });
    expect(await outcome(stock.decrement({ actor: 'ann' }, once))).toBe('409 below_min');
  });
});

describe('lifetime', () => {
  test('a counter ends at its expiry, and a new one knows nothing of it', async () => {
    const api = openApi(backend);
    const stock = await counterOn(api, 'stock', { value: 5, perActor: 1, ttlSeconds: 60 });
    const sale = await idOf(stock.decrement({ actor: 'ann' }));
    api.clock.advance(59_999);
    expect((await stock.get()).body).toMatchObject({ value: 4, expiresAt: '2027-01-15T12:01:00.000Z' });
    api.clock.advance(1);
    expect(await outcome(stock.get())).toBe('404 no_such_counter');
    await stock.put({ value: 5, perActor: 1 });
    expect(await outcome(stock.refund(sale))).toBe('404 no_such_id');
    expect(await outcome(stock.decrement({ actor: 'ann' }))).toBe(4);
  });

  test('an increment’s ttlSeconds applies only if it creates the counter', async () => {
    const api = openApi(backend);
    const views = await counterOn(api, 'views');
    const values = [];
    for (const _ of range(3)) {
      values.push(await outcome(views.increment({ ttlSeconds: 60 })));
      api.clock.advance(30_000);
    }
    expect(values).toEqual([1, 2, 1]);
    expect((await storedKeys(api))['{counter:views}:counter:views']).toBeGreaterThan(60_000);
  });

  test('actors’ keys live exactly as long as their counter', async () => {
    const api = openApi(backend);
    const rules = { value: 9, perActor: 1, refundSeconds: 0 };
    const stock = await counterOn(api, 'stock', { ...rules, ttlSeconds: 86_400 });
    const days = async () =>
      Object.values(await storedKeys(api)).map((ms) => (ms < 0 ? 'ever' : Math.round(ms / DAY_MS)));
    await stock.decrement({ actor: 'ann' });
    expect(await days()).toEqual([1, 1]);
    await stock.put({ ...rules, ttlSeconds: 3 * 86_400 });
    expect(await days()).toEqual([3, 3]);
    await stock.put(rules);
    expect(await days()).toEqual(['ever', 'ever']);
    expect([(await stock.delete()).status, (await stock.delete()).status]).toEqual([204, 204]);
    expect(await days()).toEqual([]);
  });
});
