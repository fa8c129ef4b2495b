import assert from 'node:assert/strict';
import { range } from '../../shared/lists.ts';
import { named } from '../sets/helpers.ts';
import { figure, inTurn, printTable, timeMs } from './support/measure.ts';
import { loadBuilt, startBenchBackend } from './support/stack.ts';

const SIZE = 1_000_000;
const BATCH = 5000;

const backend = await startBenchBackend();
const { request } = await loadBuilt('sets', backend);
const post = async (path, body) => (await request('POST', `/v1/sets/${path}`, body)).body;

const rows = [];
async function measure(work, run) {
  let ms = 0;
  const slowest = await backend.slowestCommandMs(async () => {
    ms = await timeMs(run);
  });
  rows.push({ Work: work, Seconds: ms / 1000, 'Longest command, ms': slowest, 'Target, ms': 50 });
}

/** Checks that a list is exactly the members numbered `from` up to `to`, each once. */
async function checkPages(readPage, from, to) {
  const given = new Uint8Array(to - from);
  let page = null;
  do {
    page = await readPage(`limit=1000${page ? `&cursor=${page.next}` : ''}`);
    for (const member of page.items) assert.equal(given[Number(member.slice(1)) - from]++, 0);
  } while (page.next);
  assert.ok(given.every((times) => times === 1));
}

await measure('Add two sets of 1M, half shared', async () => {
  for (const [name, first] of Object.entries({ a: 0, b: SIZE / 2 })) {
    for (let from = first; from < first + SIZE; from += BATCH) {
      await post(`${name}/add`, { members: named(from, from + BATCH) });
    }
  }
});

const RESULTS = { intersection: [SIZE / 2, SIZE], union: [0, 1.5 * SIZE], difference: [0, SIZE / 2] };
for (const [operation, [from, to]] of Object.entries(RESULTS)) {
  await measure(`Store their ${operation}`, async () => {
    assert.equal((await post(`a/${operation}`, { with: ['b'], store: 'result' })).size, to - from);
  });
  await measure(`Page through its ${figure(to - from)} members`, () =>
    checkPages(async (query) => (await request('GET', `/v1/sets/result/members?${query}`)).body, from, to),
  );
}
await measure('Count their intersection', async () => {
  assert.equal((await post('a/intersection', { with: ['b'], countOnly: true })).size, SIZE / 2);
});
await measure('List their intersection, every page', () =>
  checkPages((query) => post(`a/intersection?${query}`, { with: ['b'] }), ...RESULTS.intersection),
);

let written = 0;
await measure('Store their union over one of them, while it is written to', async () => {
  let stored = false;
  const storing = post('a/union', { with: ['b'], store: 'a' }).finally(() => {
    stored = true;
  });
  for (; !stored; written += 10) await post('a/add', { members: named(written, written + 10, 'late') });
  await storing;
  assert.equal((await request('GET', '/v1/sets/a')).body.size, 1.5 * SIZE + written);
});
rows.at(-1).Work += ` (${figure(written)} members added, none lost)`;

const [{ admin }] = backend.nodes;
const [[a], [b]] = await admin.pipeline(['a', 'b'].map((name) => ['KEYS', `*:members:${name}`]));
await measure('For comparison: a plain SINTERSTORE', () => admin.call(['SINTERSTORE', 'plain', a, b]));
rows.at(-1)['Target, ms'] = undefined;
await measure('Delete a set of 1.5M', () => request('DELETE', '/v1/sets/a'));
printTable('Sets of 1M members', rows);

const redis = backend.connect();
const sized = [];
for (const size of [10, 1000, 10_000, 20_000]) {
  for (const from of range(Math.ceil(size / BATCH)).map((index) => index * BATCH)) {
    const to = Math.min(from + BATCH, size);
    await post(`x${size}/add`, { members: named(from, to) });
    await post(`y${size}/add`, { members: named(from + size / 2, to + size / 2) });
  }
  const run = (operation, body) => () => post(`x${size}/${operation}`, { with: [`y${size}`], ...body });
  const times = await inTurn(
    {
      'Bare round trip': () => redis.call(['PING']),
      Intersection: run('intersection'),
      Union: run('union'),
      'Union, counted': run('union', { countOnly: true }),
      'Union, stored': run('union', { store: 'z' }),
    },
    size > 1000 ? 9 : 200,
  );
  sized.push({ 'Members each': size, ...times });
}
printTable('Algebra on two smaller sets, median ms', sized);
await backend.stop();
