import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setDefaultCACertificates } from 'node:tls';
import { expect } from 'vitest';
import { freePort } from '../../infra/local/loopback.ts';
import { startRedisServer } from '../../infra/local/redis-server.ts';
import { connect } from '../../shared/redis/connect.ts';
import { testOnRealRedis } from '../support/suite.ts';
import { until } from '../support/until.ts';

testOnRealRedis(
  'TLS and a password work on one node and on a cluster, with a trusted certificate only',
  async ({ onTestFinished }) => {
    const dir = mkdtempSync(join(tmpdir(), 'tallyset-tls-'));
    const [key, cert] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' });
    const port = await freePort();
    const server = await startRedisServer({
      dir,
      requirepass: 'p@ss',
      'tls-port': port,
      'tls-key-file': key,
      'tls-cert-file': cert,
      'tls-ca-cert-file': cert,
      'tls-auth-clients': 'no',
      'tls-cluster': 'yes',
      'cluster-enabled': 'yes',
      'cluster-port': await freePort(),
      'cluster-announce-ip': '127.0.0.1',
    });
    const [node, cluster] = ['rediss', 'rediss+cluster'].map((scheme) =>
      connect(`${scheme}://:p%40ss@127.0.0.1:${port}`, 'test'),
    );
    onTestFinished(() =>
      Promise.all([node.close(), cluster.close(), server.stop()]).then(() =>
        rmSync(dir, { recursive: true }),
      ),
    );

    await expect(node.call(['PING'])).rejects.toMatchObject({ code: 'redis_unavailable' });
    setDefaultCACertificates([readFileSync(cert, 'utf8')]);
    await node.call(['CLUSTER', 'ADDSLOTSRANGE', 0, 16383]);
    await until(async () => (await node.call(['CLUSTER', 'INFO'])).includes('cluster_state:ok'));
    await cluster.call(['SET', 'greeting', 'hello']);
    expect(await node.call(['GET', 'greeting'])).toBe('hello');
  },
);
