import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../infra/local/loopback.ts';
import { startRedisServer } from '../../infra/local/redis-server.ts';
import { connect } from '../../shared/redis/connect.ts';
import { until } from './until.ts';

const SLOTS = 16384;

/** Three primaries on loopback, each with a replica if asked. */
export async function startCluster({ replicas = false, settings = {} } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'tallyset-cluster-'));
  const nodes = [];
  for (let index = 0; index < (replicas ? 6 : 3); index++) {
    const busPort = await freePort();
    const server = await startRedisServer({
      dir,
      dbfilename: `${index}.rdb`,
      'cluster-enabled': 'yes',
      'cluster-port': busPort,
      'cluster-config-file': `${index}.conf`,
      'repl-diskless-sync-delay': 0,
      ...settings,
    });
    const admin = connect(server.url, 'admin', { timeoutMs: 60_000 });
    nodes.push({ ...server, busPort, admin, id: await admin.call(['CLUSTER', 'MYID']) });
  }

  const primaries = nodes.slice(0, 3);
  for (const [index, { admin }] of primaries.entries()) {
    const [first, end] = [index, index + 1].map((edge) => Math.floor((edge * SLOTS) / 3));
    await admin.call(['CLUSTER', 'ADDSLOTSRANGE', first, end - 1]);
    await admin.call(['CLUSTER', 'SET-CONFIG-EPOCH', index + 1]);
  }
  for (const [index, { admin }] of nodes.entries()) {
    for (const { port, busPort } of nodes.slice(0, index)) {
      await admin.call(['CLUSTER', 'MEET', '127.0.0.1', port, busPort]);
    }
  }
  for (const { admin } of nodes) {
    await until(async () => (await admin.call(['CLUSTER', 'INFO'])).includes('cluster_state:ok'));
  }
  for (const [index, { admin }] of nodes.slice(3).entries()) {
    await admin.call(['CLUSTER', 'REPLICATE', primaries[index].id]);
    await until(async () => (await admin.call(['INFO', 'replication'])).includes('master_link_status:up'));
  }

  return {
    url: `redis+cluster://127.0.0.1:${nodes[0].port}`,
    nodes,
    async stop() {
      await Promise.all(nodes.map((node) => node.admin.close().then(node.stop)));
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
