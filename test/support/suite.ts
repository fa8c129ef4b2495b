import { afterAll, test } from 'vitest';
import { redisProgram } from '../../infra/local/redis-server.ts';
import { startBackend } from './backend.ts';

/** A `test` that skips, and says why, when `found` is missing. Under CI it fails instead. */
export function testNeeding(what, found) {
  if (found) return test;
  return (name) =>
    test(name, ({ skip }) => {
      if (process.env.CI) throw new Error(`CI must have ${what}`);
      skip(`needs ${what}`);
    });
}

/** For what the embedded Redis cannot show: billed commands, memory, TCP, large inputs. */
export const testOnRealRedis = testNeeding('redis-server on PATH', redisProgram);

/** The test file's own Redis, over the transport that TEST_TRANSPORT names: `rest` by default. */
export async function useBackend(transport) {
  const backend = await startBackend(transport);
  afterAll(() => backend.stop());
  return backend;
}
