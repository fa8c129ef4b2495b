import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { afterAll, describe, expect } from 'vitest';
import { runExamples } from '../support/examples.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { functions } from './functions.ts';

const backend = await useBackend('rest');
// The suite's own client carries only text, and a dumped key is binary.
const binary = new Redis(backend.nodes[0]?.url, { lazyConnect: true });
afterAll(() => binary.disconnect());

const open = (openApi, seed) => openApi(backend, { seed, redis: backend.connect({ namespace: 'stored' }) });

async function dump() {
  const keys = (await binary.keys('stored:*')).sort();
  return Promise.all(
    keys.map(async (key) => [
      key,
      Math.max(0, await binary.pttl(key)),
      (await binary.dumpBuffer(key)).toString('base64'),
    ]),
  );
}

/** Redis at the fullest point of a tour's first two thirds, and the rest of the tour. */
async function record(openApi, tour) {
  await binary.flushall();
  const [api, captured, points] = [await open(openApi, 1), {}, []];
  for (const [index, example] of tour.slice(0, Math.ceil((tour.length * 2) / 3)).entries()) {
    await runExamples(api, [example], captured);
    points.push({ keys: await dump(), captured: { ...captured }, examples: tour.slice(index + 1) });
  }
  return points.reduce((fullest, point) => (point.keys.length > fullest.keys.length ? point : fullest));
}

describe.each(functions.filter(({ name }) => name !== 'meta'))('$name', ({ name, openApi, tour }) => {
  testOnRealRedis('reads and writes what layout version 1 stored', async () => {
    const fixture = new URL(`fixtures/redis-v1/${name}.json`, import.meta.url);
    // For a new function only: RECORD=1 never replaces a file.
    if (process.env.RECORD && !existsSync(fixture))
      writeFileSync(fixture, `${JSON.stringify(await record(openApi, tour))}\n`);

    const { keys, captured, examples } = JSON.parse(readFileSync(fixture, 'utf8'));
    await binary.flushall();
    for (const [key, ttl, value] of keys) await binary.restore(key, ttl, Buffer.from(value, 'base64'));
    // Another seed, so that new ids are not those already stored.
    expect(await runExamples(await open(openApi, 2), examples, captured)).not.toHaveLength(0);
  });
});
