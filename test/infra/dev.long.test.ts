import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from '../../infra/build/functions.ts';
import { startChild } from '../../infra/local/child.ts';
import { freePort } from '../../infra/local/loopback.ts';
import { testOnRealRedis } from '../support/suite.ts';

testOnRealRedis(
  'npm run dev ends on SIGTERM or SIGINT, and has its data when started again',
  async ({ onTestFinished }) => {
    const env = {
      PATH: process.env.PATH,
      PORT: await freePort(),
      API_KEY: 'dev',
      DATA_DIR: mkdtempSync(join(tmpdir(), 'tallyset-dev-')),
    };
    onTestFinished(() => rmSync(env.DATA_DIR, { recursive: true }));
    const increment = () =>
      fetch(`http://127.0.0.1:${env.PORT}/v1/counters/starts/increment`, {
        method: 'POST',
        headers: { authorization: 'Bearer dev' },
      });

    for (const [earlier, signal] of ['SIGTERM', 'SIGINT'].entries()) {
      const dev = await startChild('npm', ['run', 'dev'], { ready: 'Tallyset is up', cwd: ROOT, env });
      onTestFinished(dev.stop);
      expect(await (await increment()).json()).toMatchObject({ value: earlier + 1 });
      dev.process.kill(signal);
      await dev.exited;
      await expect(increment()).rejects.toThrow();
    }
  },
);
