import { expect, test } from 'vitest';
import { traffic as definition } from '../../functions/traffic/definition.ts';
import { MINUTE_MS } from '../../shared/calendar.ts';
import { range } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';
import { allKeys, BASE, crowd, openSite, TODAY, view } from './site.ts';

const backend = await useBackend();

const ALL_DAYS = { from: '2019-01-01', to: '2027-12-31' };

function runNextJob(site) {
  site.clock.advance(MINUTE_MS);
  return definition.cleanUp(site.services, () => MINUTE_MS);
}

const deletePage = (site, path) => site.delete(`${BASE}/pages?${new URLSearchParams({ path })}`);

/** Takes the site's id and newer settings away, so that it is stored as version 1.0.0 stored it. */
async function makeOld({ redis }) {
  const key = `${redis.namespace}:v1:{traffic:blog}:settings`;
  const stored = JSON.parse(await redis.call(['HGET', key, 'json']));
  const old = { ...stored, id: undefined, maskPaths: undefined, newPagesPerAddress: undefined };
  await redis.call(['HSET', key, 'json', JSON.stringify(old)]);
}

test('sites are listed until they are deleted', async () => {
  const site = await openSite(backend);
  const names = ['a:{b}', 'blog', 'blog2', '商店'];
  for (const name of names) await site.put(`/v1/traffic/${encodeURIComponent(name)}`, { timeZone: 'UTC' });
  await site.send([view()]);
  const listNames = async () => (await site.list('/v1/traffic?limit=2')).map(({ name }) => name).sort();
  expect(await listNames()).toEqual(names);
  await site.delete(BASE);
  expect(await listNames()).toEqual(names.filter((name) => name !== 'blog'));
});

for (const isOld of [false, true]) {
  const subject = isOld ? 'a site of version 1.0.0' : 'a site';

  testOnRealRedis(`${subject} is deleted with all its keys, and no other site’s`, async () => {
    const site = await openSite(backend, { pageUniques: true });
    if (isOld) await makeOld(site);
    await site.put(`${BASE}2`, { timeZone: 'UTC' });
    await site.post(`${BASE}2/events`, { events: [view()] });
    const kept = (await allKeys(site)).filter((key) => key.includes('blog2'));
    await site.hit({ path: '/?utm_source=mail', referrer: 'https://news.example' });
    await site.send(range(1000).map((index) => view({ path: `/${index}`, id: `${index}` })));

    expect((await site.delete(BASE)).status).toBe(204);
    expect((await site.hit()).status).toBe(404);
    await runNextJob(site);
    expect((await allKeys(site)).sort()).toEqual(kept.sort());
  });

  test(`${subject} can be registered again at once, and starts empty`, async () => {
    const site = await openSite(backend);
    if (isOld) await makeOld(site);
    await site.send(crowd(0, 5));
    await site.configure({ keepDays: 7 });
    expect(await site.stats()).toMatchObject({ pv: 5 });

    await site.delete(BASE);
    expect((await site.configure({ capacity: 500 })).status).toBe(200);
    await site.send(crowd(0, 2));
    await runNextJob(site);
    expect(await site.stats()).toMatchObject({ pv: 2, uv: 2 });
    expect(await site.totals()).toMatchObject({ pv: 2 });
  });
}

test('an instance with cached settings sees a deletion at once, and loses no events to it', async () => {
  const site = await openSite(backend);
  const openWarmInstance = async (seed) => {
    const api = openApi(backend, { seed, redis: site.redis });
    await api.post(`${BASE}/events`, { events: [view()] });
    return api;
  };
  const [reader, writer, laterWriter] = await Promise.all([2, 3, 4].map(openWarmInstance));
  await site.delete(BASE);
  expect((await reader.get(`${BASE}/stats`)).status).toBe(404);
  expect((await writer.post(`${BASE}/events`, { events: [view()] })).status).toBe(404);
  await site.configure();
  await laterWriter.post(`${BASE}/events`, { events: [view()] });
  expect(await site.stats()).toMatchObject({ pv: 1 });
});

testOnRealRedis('a deleted page leaves no key, and its views stay in the site’s figures', async () => {
  const site = await openSite(backend, { pageUniques: true });
  const dates = ['1970-01-01', '2019-05-01', TODAY, '2027-06-01', '2099-12-31'];
  const viewsOf = (path) => dates.flatMap((date) => crowd(0, 20, date)).map((event) => ({ ...event, path }));
  await site.send(viewsOf('/'));
  const before = await allKeys(site);
  await site.send(viewsOf('/reset/secret'));
  await site.put(`${BASE}/starting-totals`, { totals: [{ path: '/reset/secret', pv: 9 }] });
  await site.configure({ maskPaths: ['/reset/*'] });

  expect((await deletePage(site, '/reset/secret')).status).toBe(204);
  expect((await allKeys(site)).sort()).toEqual(before.sort());
  for (const date of dates) {
    expect(await site.pages({ from: date, to: date })).toEqual([
      { path: '/', pv: 20 },
      { path: '(other)', pv: 20 },
    ]);
  }
  expect(await site.stats(ALL_DAYS)).toMatchObject({ pv: 120, uv: 20 });
});

test('only the very page that is named is deleted, and it counts afresh afterwards', async () => {
  const site = await openSite(backend, { pageUniques: true });
  await site.send([view(), view({ path: '/a' }), view({ path: '/a', visitor: 'bob' })]);
  await deletePage(site, '/#/access_token=1');
  await deletePage(site, '/a');
  await site.send([view({ path: '/a' })]);
  await runNextJob(site);
  expect(await site.stats({ path: '/' })).toMatchObject({ pv: 1 });
  expect(await site.stats({ path: '/a' })).toMatchObject({ pv: 1, uv: 1 });
  expect(await site.totals({ path: '/a' })).toMatchObject({ pv: 1, uv: 1 });
  expect((await deletePage(site, '(other)')).status).toBe(400);
});

test('the job finishes a page’s deletion whose request died', async () => {
  const site = await openSite(backend);
  await site.send([view({ path: '/secret' })]);
  site.intercept((commands, send) =>
    commands[0][0] === 'ZSCORE' ? Promise.reject(new Error('down')) : send(commands),
  );
  expect((await deletePage(site, '/secret')).status).toBe(503);
  site.intercept();
  await runNextJob(site);
  expect(await site.pages()).toEqual([{ path: '(other)', pv: 1 }]);
});

testOnRealRedis('deleting costs what the docs say', async () => {
  const site = await openSite(backend);
  await site.send([view({ path: '/a' }), view({ path: '/b' })]);
  await deletePage(site, '/a');
  expect((await site.cost(() => deletePage(site, '/b'))).commands).toBeLessThanOrEqual(26);
  await site.delete(BASE);
  await site.configure();
  expect((await site.cost(() => site.delete(BASE))).commands).toBeLessThanOrEqual(15);
});
