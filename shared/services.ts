import { randomUUID } from 'node:crypto';
import { type Environment, misconfigured, optionalEnv, requiredEnv } from './environment.ts';
import { type ConnectOptions, connect, isRedisUrl, NOT_A_REDIS_URL } from './redis/connect.ts';
import type { Redis } from './redis/redis.ts';

/** The world outside a function's logic. Tests pass their own. */
export interface Services {
  redis: Redis;
  /** Epoch milliseconds. */
  now: () => number;
  /** From 0 up to 1. */
  random: () => number;
  /** A UUID that nobody can guess. */
  randomId: () => string;
  /** Is told when a request leaves work for later, and when that is due. A host with a schedule does not need it. */
  onWorkLeft?: (dueAt: number) => void;
}

/** Uses the real clock and real randomness. */
export const createRealServices = (redis: Redis): Services => ({
  redis,
  now: Date.now,
  random: Math.random,
  randomId: randomUUID,
});

export function redisFromEnv(variable: string, env: Environment, options: ConnectOptions = {}): Redis {
  const url = requiredEnv(variable, env);
  if (!isRedisUrl(url)) {
    throw misconfigured(variable, NOT_A_REDIS_URL);
  }
  const namespace = optionalEnv('NAMESPACE', env) ?? 'tallyset';
  if (!/^[\w.-]+$/.test(namespace))
    throw misconfigured('NAMESPACE', 'may hold only letters, digits, _ . and -');
  return connect(url, namespace, options);
}
