import { expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { scan, watching } from './api.ts';

const backend = await useBackend();
const CHANGES = '/v1/watches/w/changes';

test('the log is read in order, by cursor or after an id', async () => {
  const api = await watching(backend);
  const start = (await api.get(CHANGES)).body;
  expect(start).toMatchObject({ items: [], next: null });
  for (const value of range(3)) await api.changesAfter(...range(700).map((key) => ['SET', key, value]));

  const all = await api.list(`${CHANGES}?limit=333&after=${start.resumeAfter}`);
  expect(all.map(({ after }) => after)).toEqual(range(2100).map((index) => `${Math.floor(index / 700)}`));
  const ids = all.map(({ id }) => id);
  expect([...new Set(ids)].sort()).toEqual(ids);
  expect((await api.get(`${CHANGES}?after=${ids[698]}&limit=3`)).body.items).toEqual(all.slice(699, 702));
  expect((await api.get(`${CHANGES}?after=${ids.at(-1)}`)).body).toEqual({
    items: [],
    next: null,
    resumeAfter: ids.at(-1),
  });
});

test('a reader that has fallen behind is told so, and where to go on', async () => {
  const api = await watching(backend, [], { settings: { retainBytes: 1024 } });
  const ids = [];
  for (const value of range(20)) ids.push((await api.changesAfter(['SET', 'k', value]))[0].id);

  const { status, body } = await api.get(`${CHANGES}?after=${ids[0]}`);
  expect([status, body.code]).toEqual([410, 'changes_missed']);
  const kept = await api.list(`${CHANGES}?after=${body.resumeAfter}`);
  expect(kept.map(({ id }) => id)).toEqual(ids.slice(ids.indexOf(body.resumeAfter) + 1));
  expect(await api.list(CHANGES)).toEqual(kept);
  expect((await api.get(`${CHANGES}?after=${ids[ids.indexOf(body.resumeAfter) - 1]}`)).status).toBe(410);
});

test('an id that the log never gave is refused', async () => {
  const api = await watching(backend);
  for (const after of ['9000000000000000', '-1', 'x']) {
    expect((await api.get(`${CHANGES}?after=${after}`)).status).toBe(400);
  }
});

test('a page of large changes stays small', async () => {
  const api = await watching(backend);
  await api.write(...range(60).map((key) => ['SET', key, 'x'.repeat(30_000)]));
  await scan(api);
  expect(JSON.stringify((await api.get(`${CHANGES}?limit=1000`)).body).length).toBeLessThan(700_000);
  expect(await api.list(CHANGES)).toHaveLength(60);
});
