import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchKeyIn } from '../../functions/sets/keys.ts';
import { useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';
import { fill, named } from './helpers.ts';

const backend = await useBackend();

/** Pages through the set `s` with limits in rotation, calling `between` after each page. */
async function pageThrough(api, limits, between) {
  const items = [];
  let next = null;
  for (let page = 0; page === 0 || next !== null; page++) {
    const limit = limits[page % limits.length];
    const { body } = await api.get(`/v1/sets/s/members?limit=${limit}${next ? `&cursor=${next}` : ''}`);
    expect(body.items.length).toBeLessThanOrEqual(limit);
    items.push(...body.items);
    next = body.next;
    await between?.(page);
  }
  return items;
}

test('an unchanged set gives each member once, within any limits, in any encoding', async () => {
  const sizes = fc.oneof(fc.nat(40), fc.constantFrom(128, 129, 257, 512, 513, 520));
  const limits = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(sizes, fc.constantFrom('', 'm'), limits, async (size, prefix, limits) => {
    const api = openApi(backend);
    const members = named(0, size, prefix);
    await fill(api, { s: members });
    // Lookups move a rehash along, which shifts where SSCAN stops.
    const lookUp = () => api.post('/v1/sets/s/contains', { members: members.slice(0, 40) });
    expect((await pageThrough(api, limits, lookUp)).sort()).toEqual(members.sort());
  });
  await fc.assert(property, { seed: 11, numRuns: 30 });
});

test('pages of one member split a hash bucket', async () => {
  const api = openApi(backend);
  await fill(api, { s: named(0, 200) });
  expect((await pageThrough(api, [1])).sort()).toEqual(named(0, 200).sort());
});

test('members that stay are all given, though the set outgrows its encoding', async () => {
  const api = openApi(backend);
  const staying = named(0, 300, '');
  await fill(api, { s: staying });
  const grow = (page) => page < 3 && fill(api, { s: named(500 * page, 500 * (page + 1)) });
  expect(new Set(await pageThrough(api, [70], grow)).isSupersetOf(new Set(staying))).toBe(true);
});

test('a member that one SSCAN returns twice is given once', async () => {
  const api = openApi(backend);
  await fill(api, { s: named(0, 600) });
  api.intercept(async (commands, send) => {
    const [{ result }] = await send(commands);
    return [{ result: [result[0], [...result[1], ...result[1]]] }];
  });
  expect((await pageThrough(api, [50])).sort()).toEqual(named(0, 600).sort());
});

test('a result’s pages are those of its first call, until it expires', async () => {
  const api = openApi(backend);
  await fill(api, { s: named(0, 10) });
  const page = (cursor) =>
    api.post(`/v1/sets/s/union?limit=6${cursor ? `&cursor=${cursor}` : ''}`, { with: [] });
  const { body: first } = await page();
  await api.delete('/v1/sets/s');
  const { body: second } = await page(first.next);
  expect([...first.items, ...second.items].sort()).toEqual(named(0, 10));

  const key = scratchKeyIn(api.redis, 'default')(
    'result',
    JSON.parse(Buffer.from(first.next, 'base64url')).result,
  );
  expect(await api.redis.call(['TTL', key])).toBeGreaterThan(500);
  await api.redis.call(['DEL', key]);
  expect(await page(first.next)).toMatchObject({ status: 410, body: { code: 'cursor_expired' } });
});
