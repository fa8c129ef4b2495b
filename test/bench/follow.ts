import assert from 'node:assert/strict';
import { chunks, range } from '../../shared/lists.ts';
import { named } from '../sets/helpers.ts';
import { seededRandom } from '../support/random.ts';
import { concurrently, figure, inTurn, printTable, timeMs } from './support/measure.ts';
import { loadBuilt, startBenchBackend } from './support/stack.ts';

const BATCH = 5000;
// `--full` imports every follower through the API. Otherwise most are put straight into the account's set.
const IMPORTED = process.argv.includes('--full') ? 1_000_000 : 50_000;

const backend = await startBenchBackend();
const { request } = await loadBuilt('follow', backend);
const get = async (path) => (await request('GET', `/v1/follows/${path}`)).body;
const [{ admin }] = backend.nodes;

const imports = [];
async function importEdges(shape, edges) {
  const batches = chunks(edges, BATCH);
  let ms = 0;
  const slowest = await backend.slowestCommandMs(async () => {
    ms = await timeMs(() =>
      concurrently(batches.length, 2, (index) =>
        request('POST', '/v1/follows/import', { edges: batches[index] }),
      ),
    );
  });
  imports.push({
    Shape: shape,
    'Edges a second': edges.length / (ms / 1000),
    'Longest command, ms': slowest,
  });
}

const random = seededRandom(1);
await importEdges(
  `${figure(IMPORTED)} users follow one`,
  named(0, IMPORTED).map((user) => [user, 'star']),
);
await importEdges('Two users follow 10,000 each', [
  ...named(0, 10_000).map((other) => ['star', other]),
  ...named(5000, 15_000).map((other) => ['keen', other]),
]);
await importEdges('300 users follow 200 each, at random', [
  ...named(0, 300, 'p').flatMap((user) => range(200).map(() => [user, `q${Math.floor(random() * 20_000)}`])),
  ...named(0, 300, 'p').map((other) => ['ann', other]),
]);
printTable('Importing follows', imports);

const [followers] = await admin.call(['KEYS', '*:star}:followers']);
for (const users of chunks(named(IMPORTED, 1_000_000), BATCH))
  await admin.call(['SADD', followers, ...users]);
assert.deepEqual(await get('star'), { following: 10_000, followers: 1_000_000, friends: 10_000 });

const redis = backend.connect();
let times = {};
const slowest = await backend.slowestCommandMs(async () => {
  const light = {
    'Bare round trip': () => redis.call(['PING']),
    'Follow an account with no followers': (round) =>
      request('PUT', `/v1/follows/f${round}/following/n${round}`, {}),
    'Follow the account with 1M': (round) => request('PUT', `/v1/follows/f${round}/following/star`, {}),
    'Unfollow it': (round) => request('DELETE', `/v1/follows/f${round}/following/star`),
    'A page of its followers': () => get('star/followers'),
    'Whom two users with 200 follows both follow': () => get('p1/common/p2'),
  };
  const heavy = {
    'Counts, with 10,000 friends': () => get('star'),
    'A page of those friends': () => get('star/friends'),
    'Whom two users with 10,000 follows both follow': () => get('star/common/keen'),
    'Whom either follows': () => get('star/combined/keen'),
    'Suggestions, at the bound': () => get('ann/suggestions'),
  };
  times = { ...(await inTurn(light, 300)), ...(await inTurn(heavy, 20)) };
});
printTable(
  `Follows, with an account of 1M followers (longest command ${figure(slowest)} ms)`,
  Object.entries(times).map(([Call, ms]) => ({ Call, 'Median ms': ms })),
);
await backend.stop();
