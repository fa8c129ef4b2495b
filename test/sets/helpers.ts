import assert from 'node:assert/strict';
import { chunks, range } from '../../shared/lists.ts';

/** `m7`, `m8`, … for 7 up to but not including `to`. */
export const named = (from, to, prefix = 'm') => range(to - from).map((index) => `${prefix}${from + index}`);

export async function fill(api, sets) {
  for (const [name, all] of Object.entries(sets)) {
    for (const members of chunks([...all], 5000)) await api.post(`/v1/sets/${name}/add`, { members });
  }
}

export const membersOf = async (api, name) => (await api.list(`/v1/sets/${name}/members?limit=1000`)).sort();

/** Every page of a combination, sorted. Checks the size and the limit on each. */
export async function combined(api, operation, [name, ...others], { limit = 1000, ...body } = {}) {
  const pages = [];
  do {
    const cursor = pages.length > 0 ? `&cursor=${pages.at(-1).next}` : '';
    const target = `/v1/sets/${name}/${operation}?limit=${limit}${cursor}`;
    const reply = await api.post(target, { with: others, ...body });
    assert.equal(reply.status, 200);
    assert.ok(reply.body.items.length <= limit);
    pages.push(reply.body);
  } while (pages.at(-1).next !== null);
  const items = pages.flatMap((page) => page.items).sort();
  for (const { size } of pages) assert.equal(size, items.length);
  return items;
}

/** What JavaScript's Set makes of it. */
export const expected = (operation, lists) =>
  [...lists.map((list) => new Set(list)).reduce((result, next) => result[operation](next))].sort();
