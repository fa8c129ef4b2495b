import {
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, describe, expect, onTestFinished } from 'vitest';
import { openFolder } from '../../functions/reconcile/storage/folder.ts';
import { EventQueue } from '../../server/jobs/queue.ts';
import { Schedule } from '../../server/jobs/schedule.ts';
import { HOUR_MS, MINUTE_MS } from '../../shared/calendar.ts';
import { tallyset } from '../support/cli.ts';
import { runExamples } from '../support/examples.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { functions } from './functions.ts';
import { openSuite, parseStory } from './story.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');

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

async function restore(keys) {
  await binary.flushall();
  for (const [key, ttl, value] of keys) await binary.restore(key, ttl, Buffer.from(value, 'base64'));
}

/** Runs the first part of a story on an empty Redis. */
async function store(examples) {
  await binary.flushall();
  const captured = {};
  const suite = await openSuite(functions, backend, 1, captured);
  await runExamples(suite, examples, captured);
  return { keys: await dump(), files: await suite.readFiles(), captured };
}

/** Another seed is used, so that new ids are not those that are already stored. */
async function check(examples, { files = {}, captured = {} } = {}) {
  const suite = await openSuite(functions, backend, 2, captured);
  await suite.writeFiles(files);
  expect(await runExamples(suite, examples, captured)).not.toHaveLength(0);
}

/** RECORD=1 freezes a new story, and never replaces a file. */
const shouldRecord = (path) => process.env.RECORD && !existsSync(path);

describe.each(functions.filter(({ name }) => name !== 'meta'))('$name', ({ name, openApi }) => {
  testOnRealRedis('finishes a tour that release 1.0.0 began', async () => {
    const { keys, captured, examples } = JSON.parse(readFileSync(join(FIXTURES, `redis-v1/${name}.json`)));
    await restore(keys);
    expect(await runExamples(await open(openApi, 2), examples, captured)).not.toHaveLength(0);
  });
});

for (const story of globSync('release-*/*.http', { cwd: FIXTURES })) {
  const { storing, checking } = parseStory(readFileSync(join(FIXTURES, story), 'utf8'));
  const pathWith = (extension) => join(FIXTURES, story.replace(/http$/, extension));

  if (story.endsWith('/backup.http')) {
    testOnRealRedis(`restores the backup of ${story}`, async () => {
      const file = pathWith('jsonl.gz');
      const run = (command) =>
        tallyset([command, file], { env: { REDIS_URL: backend.url, NAMESPACE: 'stored' } });
      if (shouldRecord(file)) await store(storing).then(() => run('backup'));
      await binary.flushall();
      expect(await run('restore')).toMatchObject({ status: 0 });
      await check(checking);
    });
  } else {
    testOnRealRedis(`opens what ${story} stored`, async () => {
      const file = pathWith('json');
      if (shouldRecord(file)) writeFileSync(file, `${JSON.stringify(await store(storing))}\n`);
      const stored = JSON.parse(readFileSync(file));
      await restore(stored.keys);
      await check(checking, stored);
    });
  }
}

describe('the server of release 2.0.0', () => {
  const STORED_AT = Date.parse('2027-01-15T12:20:00Z');
  const INPUT = 'inputs/shop/2027-01-11/ours/orders.csv';

  /** The parts of a server that store something. `started` gets the runs that its schedule starts. */
  function openServer(instant) {
    const root = mkdtempSync(join(tmpdir(), 'tallyset-stored-'));
    onTestFinished(() => rmSync(root, { recursive: true }));
    const services = {
      redis: backend.connect({ namespace: 'stored' }),
      now: () => instant,
      randomId: () => 'id',
    };
    const started = [];
    async function startSchedule() {
      const startJob = async ({ time }) => started.push(time);
      const schedule = new Schedule(
        'reconcile',
        { everyMinutes: 60, offsetMinutes: 15 },
        { services, startJob },
      );
      await schedule.start();
      schedule.stop();
      return started;
    }
    const folder = openFolder(root, 'http://127.0.0.1', services.now);
    return { root, folder, queue: new EventQueue(services, 'reconcile'), startSchedule };
  }

  async function storeServer() {
    await binary.flushall();
    const { root, folder, queue, startSchedule } = openServer(STORED_AT);
    await startSchedule();
    await queue.add({ profile: 'shop' });
    await queue.take(MINUTE_MS);
    for (const text of ['first', 'second']) await folder.write(INPUT, 'text/csv', [text]);
    const link = await folder.link('GET', INPUT);
    const files = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(root, path), readFileSync(path, 'base64')]);
    return { keys: await dump(), files, link };
  }

  async function restoreServer(instant) {
    const file = join(FIXTURES, 'release-2.0.0/server.json');
    if (shouldRecord(file)) writeFileSync(file, `${JSON.stringify(await storeServer())}\n`);
    const { keys, files, link } = JSON.parse(readFileSync(file));
    await restore(keys);
    const server = openServer(instant);
    for (const [path, base64] of files) {
      mkdirSync(dirname(join(server.root, path)), { recursive: true });
      writeFileSync(join(server.root, path), base64, 'base64');
    }
    return { ...server, link };
  }

  testOnRealRedis('leaves a run that is not started twice, and an event that is taken over', async () => {
    const { startSchedule, queue } = await restoreServer(STORED_AT + 2 * MINUTE_MS);
    expect(await startSchedule()).toEqual([]);
    expect(await queue.take(MINUTE_MS)).toMatchObject({ event: { profile: 'shop' }, attempt: 2 });
  });

  testOnRealRedis('is known to have run, so a missed run is made up', async () => {
    const { startSchedule } = await restoreServer(STORED_AT + HOUR_MS);
    expect(await startSchedule()).toEqual(['2027-01-15T13:15:00.000Z']);
  });

  testOnRealRedis('leaves a data folder whose files and links still open', async () => {
    const { folder, link } = await restoreServer(STORED_AT + MINUTE_MS);
    const readText = async (file) => String(Buffer.concat(await Array.fromAsync(folder.read(file))));
    const readAll = async (prefix) => Promise.all((await folder.list(prefix, 10)).files.map(readText));
    expect(await readAll('inputs/shop/')).toEqual(['second']);
    expect(await readAll(`replaced/${INPUT}/`)).toEqual(['first']);
    expect(await folder.checkLink('GET', INPUT, Object.fromEntries(new URL(link).searchParams))).toBe(
      'valid',
    );
  });
});
