import { expect, test } from 'vitest';
import { DAY_MS } from '../../shared/calendar.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { allKeys, BASE, crowd, openSite, TODAY, view } from './site.ts';

const backend = await useBackend();

const YESTERDAY = '2027-01-14';
const BOTH = { from: YESTERDAY, to: TODAY };

const expectNear = (estimate, truth) => expect(Math.abs(estimate / truth - 1)).toBeLessThan(3 * 0.0081);

testOnRealRedis(
  'once sets have expired, days stay exact and a range is an estimate that says so',
  async () => {
    const site = await openSite(backend, { pageUniques: true, keepDays: 2 });
    await site.send([...crowd(0, 1500, YESTERDAY), ...crowd(1000, 2000)]);
    await site.send(crowd(2000, 2010, '2027-01-13'));
    site.clock.advance(3 * DAY_MS);
    const sets = (await allKeys(site)).filter((key) => /:(uv|ip):\d+$/.test(key));
    await site.redis.call(['DEL', ...sets]);

    for (const query of [{}, { path: '/' }]) {
      const stats = await site.stats({ ...BOTH, ...query });
      expect(stats).toMatchObject({
        pv: 2500,
        exact: false,
        standardError: 0.0081,
        days: [{ uv: 1500 }, { ip: 1000 }],
      });
      expectNear(stats.uv, 2000);
      expectNear(stats.ip, 2000);
      expectNear((await site.totals(query)).uv, 2010);
      expect(await site.stats(query)).toMatchObject({ uv: 1000, exact: true });
    }
    expect((await allKeys(site)).filter((key) => key.includes('scratch'))).toEqual([]);
  },
);

test('an estimate includes the few visitors that never reached a HyperLogLog', async () => {
  const site = await openSite(backend);
  await site.send([...crowd(0, 5, YESTERDAY), ...crowd(3, 8)]);
  site.clock.advance(40 * DAY_MS);
  expect(await site.stats(BOTH)).toMatchObject({ uv: 8, ip: 8, exact: false });
});

test('a page has visitors only for days on which pageUniques saw all its views', async () => {
  const site = await openSite(backend);
  const none = { uv: null, ip: null };
  await site.send([view({ at: `${YESTERDAY}T01:00:00Z` })]);
  expect(await site.stats({ path: '/' })).toMatchObject({ pv: 0, ...none });
  await site.configure({ pageUniques: true });
  await site.send([...crowd(0, 2, YESTERDAY), ...crowd(0, 3)]);
  expect(await site.stats({ ...BOTH, path: '/' })).toMatchObject({
    pv: 6,
    ...none,
    days: [
      { pv: 3, ...none },
      { pv: 3, uv: 3, ip: 3 },
    ],
  });
});

test('a range defaults to 30 days, and must run forward and be of a sane length', async () => {
  const site = await openSite(backend);
  const { days } = (await site.get(`${BASE}/stats`)).body;
  expect([days[0].date, days.at(-1).date]).toEqual(['2026-12-17', TODAY]);
  expect((await site.stats({ to: YESTERDAY })).code).toBe('invalid_range');
  expect((await site.stats({ from: '2001-01-01' })).code).toBe('invalid_range');
});

testOnRealRedis('each route costs what the docs say', async () => {
  const site = await openSite(backend, { publicTotals: true, capacity: 800 });
  const costs = [
    [() => site.get(`${BASE}/script.js`), 0, 0],
    [() => site.get(BASE), 1, 1],
    [() => site.send(crowd(0, 40)), 1, 8],
    [() => site.hit({ totals: ['/', '/a'] }), 2, 12],
    [() => site.stats(), 2, 2],
    [() => site.stats({ path: '/' }), 4, 4],
    [() => site.stats(BOTH), 3, 10],
    [() => site.pages(BOTH), 3, 4],
    [() => site.referrers(BOTH), 3, 4],
    [() => site.totals(), 2, 7],
    [() => site.put(`${BASE}/starting-totals`, { totals: [{ pv: 1 }] }), 2, 3],
    [() => site.configure(), 2, 5],
  ];
  await site.send(crowd(0, 40, YESTERDAY));
  for (const [work, roundTrips, commands] of costs) {
    await work();
    expect.soft(await site.cost(work), String(work)).toEqual({ roundTrips, commands });
  }
});
