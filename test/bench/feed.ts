import assert from 'node:assert/strict';
import { range } from '../../shared/lists.ts';
import { drain, next, stock, view } from '../feed/helpers.ts';
import { named } from '../sets/helpers.ts';
import { figure, inTurn, printTable, timeMs } from './support/measure.ts';
import { loadBuilt, startBenchBackend } from './support/stack.ts';

const backend = await startBenchBackend();
let namespaces = 0;
const open = () => loadBuilt('feed', backend, { NAMESPACE: `feed${namespaces++}` });

/** Several users each read 99% of the pools, a page at a time. Then their next pages race new users' first. */
async function firstAgainstLate({ size, categories, count, readers }) {
  const api = await open();
  const names = ['hot', ...named(0, categories, 'c')];
  await stock(
    api,
    Object.fromEntries(names.map((pool) => [pool, named(0, size / names.length, `${pool}-`)])),
  );
  const interests = Object.fromEntries(names.slice(1).map((pool, index) => [pool, index + 1]));
  const rounds = readers * Math.floor(size / 100 / count);
  for (const index of range(rounds)) await view(api, `new${index}`, interests);
  for (const index of range(readers)) {
    await view(api, `old${index}`, interests);
    for (const _ of range((0.99 * size) / count)) await next(api, `old${index}`, count);
  }

  const fullPage = async (user) => assert.equal((await next(api, user, count)).items.length, count);
  const { first, late } = await inTurn(
    { first: (round) => fullPage(`new${round}`), late: (round) => fullPage(`old${round % readers}`) },
    rounds,
  );
  return {
    Items: size,
    Pools: names.length,
    Page: count,
    'First page, ms': first,
    'At 99% seen, ms': late,
    Ratio: late / first,
    Target: 'at most 3',
  };
}

const rows = [];
for (const shape of [
  { size: 10_000, categories: 0, count: 10, readers: 1 },
  { size: 10_000, categories: 0, count: 100, readers: 7 },
  { size: 10_000, categories: 9, count: 20, readers: 2 },
  { size: 10_000, categories: 99, count: 20, readers: 1 },
  { size: 100_000, categories: 0, count: 100, readers: 1 },
]) {
  rows.push(await firstAgainstLate(shape));
}
printTable('A feed page, first and late', rows);

const api = await open();
const batches = [];
async function measure(work, run) {
  let ms = 0;
  const slowest = await backend.slowestCommandMs(async () => {
    ms = await timeMs(run);
  });
  batches.push({ Work: work, ms, 'Longest command, ms': slowest });
}
await measure('Add 10,000 items', () => stock(api, { hot: named(0, 10_000) }));
await measure('Twenty callers drain them for one user, 50 a page', async () => {
  const pages = await Promise.all(range(20).map(() => drain(api, 'ann', 50)));
  assert.deepEqual(
    pages
      .flat()
      .flatMap(({ items }) => items)
      .sort(),
    named(0, 10_000).sort(),
  );
});
await measure(`Add ${figure(200_000)} more`, () => stock(api, { hot: named(10_000, 210_000) }));
await stock(api, Object.fromEntries(named(0, 100, 'c').map((pool) => [pool, named(0, 1000, `${pool}-`)])));
await view(api, 'bob', Object.fromEntries(named(0, 100, 'c').map((pool) => [pool, 1])));
await measure('A page of 20 from 101 pools', () => next(api, 'bob', 20));
await measure('A page of 1,000 from 101 pools', () => next(api, 'bob', 1000));
await measure('Withdraw 5,000 items from 101 pools', () =>
  api.request('POST', '/v1/feed/withdraw', { items: named(0, 5000) }),
);
printTable('Feed batches', batches);
await backend.stop();
