import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { freePort, LOOPBACK, type Running } from './loopback.ts';

/** The server on PATH, if there is one. */
export const redisProgram: string | undefined = ['redis-server', 'valkey-server'].find(
  (program) => spawnSync(program, ['--version']).status === 0,
);

export interface RedisServer extends Running {
  port: number;
  process: ChildProcess;
}

/** Resolves once the server accepts connections. `settings` are those of redis.conf. */
export async function startRedisServer(settings: Record<string, string | number> = {}): Promise<RedisServer> {
  const port = Number(settings.port ?? (await freePort()));
  const flags = Object.entries({ bind: LOOPBACK, port, save: '', ...settings });
  const child = spawn(
    redisProgram ?? 'redis-server',
    flags.flatMap(([name, value]) => [`--${name}`, String(value)]),
    { stdio: ['ignore', 'pipe', 'inherit'] },
  );
  const kill = (): boolean => child.kill();
  process.once('exit', kill);
  const exited = once(child, 'exit').finally(() => process.off('exit', kill));

  const log: string[] = [];
  for await (const line of createInterface(child.stdout)) {
    log.push(line);
    if (!line.includes('Ready to accept connections')) continue;
    setImmediate(() => child.stdout.resume());
    const stop = async (): Promise<void> => {
      kill();
      await exited;
    };
    return { url: `redis://${LOOPBACK}:${port}`, port, process: child, stop };
  }
  throw new Error(`Redis did not start:\n${log.slice(-5).join('\n')}`);
}
