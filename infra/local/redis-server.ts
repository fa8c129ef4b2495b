import { spawnSync } from 'node:child_process';
import { type Child, startChild } from './child.ts';
import { freePort, LOOPBACK, type Running } from './loopback.ts';

/** The server on PATH, if there is one. */
export const redisProgram: string | undefined = ['redis-server', 'valkey-server'].find(
  (program) => spawnSync(program, ['--version']).status === 0,
);

/** `settings` are those of redis.conf. */
export async function startRedisServer(
  settings: Record<string, string | number> = {},
): Promise<Running & Child & { port: number }> {
  const port = Number(settings.port ?? (await freePort()));
  const flags = Object.entries({ bind: LOOPBACK, port, save: '', ...settings });
  const args = flags.flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = await startChild(redisProgram ?? 'redis-server', args, {
    ready: 'Ready to accept connections',
  });
  return { ...child, url: `redis://${LOOPBACK}:${port}`, port };
}
