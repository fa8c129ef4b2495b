import { setTimeout as sleep } from 'node:timers/promises';
import { definitions } from '../../functions/index.ts';
import type { Environment } from '../../shared/environment.ts';
import { chooseRedisVariable } from '../../shared/hosts.ts';
import type { ConnectOptions } from '../../shared/redis/connect.ts';
import { Redis } from '../../shared/redis/redis.ts';
import type { Transport } from '../../shared/redis/transport.ts';
import { redisFromEnv } from '../../shared/services.ts';
import { usageFault } from '../usage.ts';

export const FUNCTION_NAMES: string[] = definitions.map(({ name }) => name);

/** An empty list chooses every function. */
export function chooseFunctions(names: string[]): string[] {
  const unknown = names.find((name) => !FUNCTION_NAMES.includes(name));
  if (unknown !== undefined)
    throw usageFault(`There is no function "${unknown}". The functions are ${FUNCTION_NAMES.join(', ')}.`);
  return FUNCTION_NAMES.filter((name) => names.length === 0 || names.includes(name));
}

/** One database, by the variable that names it, and the functions that keep their data there. */
export interface Database {
  variable: string;
  functions: string[];
}

export function findDatabases(functions: string[], env: Environment): Database[] {
  return [...Map.groupBy(functions, (name) => chooseRedisVariable(name, env))].map(([variable, names]) => ({
    variable,
    functions: names,
  }));
}

/** Half of what Upstash allows, which leaves the other half to the functions. */
const REST_COMMANDS_PER_SECOND = 5000;

function limitRate(transport: Transport): Transport {
  let freeAt = 0;
  const paced: Transport = {
    ...transport,
    async send(commands) {
      const now = performance.now();
      const startAt = Math.max(freeAt, now);
      freeAt = startAt + (1000 * commands.length) / REST_COMMANDS_PER_SECOND;
      if (startAt > now) await sleep(startAt - now);
      return transport.send(commands);
    },
    primaries: async () => [paced],
  };
  return paced;
}

/** A connection for bulk work. It waits longer than a function would, and keeps under Upstash's rate limit. */
export function openDatabase(variable: string, env: Environment, options?: ConnectOptions): Redis {
  const { transport, namespace } = redisFromEnv(variable, env, { timeoutMs: 60_000, ...options });
  return new Redis(transport.kind === 'rest' ? limitRate(transport) : transport, namespace);
}

/** An outage's message goes on to advise a caller of the API, which would only mislead an operator. */
export const describeFailure = (error: unknown): string =>
  (error as Error).message.replace(/ A write may or may not .*/, '');
