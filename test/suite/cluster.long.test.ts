import { expect } from 'vitest';
import { range } from '../../shared/lists.ts';
import { connect } from '../../shared/redis/connect.ts';
import { startCluster } from '../support/cluster.ts';
import { testOnRealRedis } from '../support/suite.ts';
import { until } from '../support/until.ts';
import { functions } from './functions.ts';
import { workloads } from './workloads.ts';

/** Moves a slot a few keys at a time, as `redis-cli --cluster reshard` does, so that requests meet it half moved. */
async function migrateSlot(slot, from, to, primaries) {
  await to.admin.call(['CLUSTER', 'SETSLOT', slot, 'IMPORTING', from.id]);
  await from.admin.call(['CLUSTER', 'SETSLOT', slot, 'MIGRATING', to.id]);
  for (;;) {
    const keys = await from.admin.call(['CLUSTER', 'GETKEYSINSLOT', slot, 10]);
    if (keys.length === 0) break;
    await from.admin.call(['MIGRATE', '127.0.0.1', to.port, '', 0, 10_000, 'KEYS', ...keys]);
  }
  for (const { admin } of new Set([to, from, ...primaries]))
    await admin.call(['CLUSTER', 'SETSLOT', slot, 'NODE', to.id]);
}

/** Moves up to ten slots of each function on to the next primary. Returns the functions whose slots moved. */
async function rotateSlots(primaries) {
  const moves = new Map();
  for (const [index, { admin }] of primaries.entries()) {
    const keys = await admin.call(['KEYS', '*:v1:{*']);
    const slots = await admin.pipeline(keys.map((key) => ['CLUSTER', 'KEYSLOT', key]));
    for (const [at, slot] of slots.entries())
      moves.set(slot, { slot, index, owner: /\{([a-z-]+)/.exec(keys[at])[1] });
  }
  const byOwner = Map.groupBy(moves.values(), ({ owner }) => owner);
  for (const { slot, index } of [...byOwner.values()].flatMap((own) => own.slice(0, 10))) {
    await migrateSlot(slot, primaries[index], primaries[(index + 1) % 3], primaries);
  }
  return [...byOwner.keys()];
}

/** A caller as the docs ask for: it repeats a 503 under the same Idempotency-Key. */
function patientCaller(api) {
  let requests = 0;
  return async (method, target, body) => {
    const idempotencyKey = `request-${requests++}`;
    const response = await until(async () => {
      const attempt = await api.request(method, target, body, { idempotencyKey });
      return attempt.status !== 503 && attempt;
    });
    expect(response.status, `${method} ${target}: ${JSON.stringify(response.body)}`).toBeLessThan(300);
    return response.body;
  };
}

async function startLoad(cluster, onTestFinished) {
  const backend = {
    ...cluster,
    connect: (options) => track(connect(cluster.url, options?.namespace ?? 'load', options)),
  };
  const track = (client) => {
    onTestFinished(() => client.close());
    return client;
  };
  const loads = [];
  for (const { name, openApi } of functions.filter(({ name }) => name !== 'meta')) {
    const api = await openApi(backend);
    loads.push({ name, api, acknowledged: 0, ...(await workloads[name](patientCaller(api), api)) });
  }

  return {
    /** Every function writes without pause while `event` happens, and for a while before and after it. */
    async during(event) {
      let going = true;
      const writers = Promise.all(
        loads.map(async (load) => {
          for (; going; load.acknowledged++) await load.write(load.acknowledged);
        }),
      );
      const progress = () => {
        const before = loads.map((load) => load.acknowledged);
        return until(() => loads.every((load, index) => load.acknowledged >= before[index] + 10));
      };
      await Promise.race([writers, progress().then(event).then(progress)]).finally(() => {
        going = false;
      });
      await writers;
    },
    async verify() {
      for (const { name, api, count, acknowledged } of loads) {
        // Counting may use slots that writing did not. Their first use after a failover would be a 503.
        await api.redis.primaries();
        expect(await count(), name).toBe(acknowledged);
      }
    },
  };
}

testOnRealRedis(
  'while slots migrate, no acknowledged write is lost or doubled',
  async ({ onTestFinished }) => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const load = await startLoad(cluster, onTestFinished);
    await load.during(async () => {
      for (const _ of range(2))
        expect(await rotateSlots(cluster.nodes)).toEqual(expect.arrayContaining(Object.keys(workloads)));
    });
    await load.verify();
  },
);

testOnRealRedis('when a primary is killed, every function resumes by itself', async ({ onTestFinished }) => {
  const cluster = await startCluster({ replicas: true, settings: { 'cluster-node-timeout': 2000 } });
  onTestFinished(() => cluster.stop());
  const load = await startLoad(cluster, onTestFinished);
  const [primary, , , replica] = cluster.nodes;
  await load.during(async () => {
    // What the replica has not received is lost by design, so writes are held until it has everything.
    await primary.admin.call(['CLIENT', 'PAUSE', 60_000, 'WRITE']);
    const offset = async ({ admin }) =>
      /master_repl_offset:(\d+)/.exec(await admin.call(['INFO', 'replication']))[1];
    await until(async () => (await offset(primary)) === (await offset(replica)));
    primary.process.kill('SIGKILL');
    await until(async () => (await replica.admin.call(['ROLE']))[0] === 'master');
  });
  await load.verify();
});
