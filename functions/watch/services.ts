import { setTimeout } from 'node:timers/promises';
import { listEnv, optionalEnv } from '../../shared/environment.ts';
import { startJob } from '../../shared/invoke.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import { redisFromEnv, type Services, servicesFromEnv } from '../../shared/services.ts';
import { type SendWebhook, webhookFromEnv } from '../../shared/webhook.ts';

export interface WatchServices extends Services {
  /** Only ever read. It answers in base64, since other programs' keys and values need not be text. */
  watched: Redis;
  allowedPrefixes: readonly string[];
  sendWebhook?: SendWebhook;
  /** Starts the job for one watch, without waiting for it. */
  startPolling?: (name: string) => Promise<void>;
  sleep: (ms: number) => Promise<void>;
}

export function watchServicesFromEnv(): WatchServices {
  const job = optionalEnv('WATCH_JOB_FUNCTION');
  const watchedVariable = optionalEnv('WATCHED_REDIS_URL') ? 'WATCHED_REDIS_URL' : 'REDIS_URL';
  return {
    ...servicesFromEnv(),
    watched: redisFromEnv(watchedVariable, { encoding: 'base64' }),
    allowedPrefixes: listEnv('WATCH_PREFIXES'),
    sendWebhook: webhookFromEnv(),
    startPolling: job === undefined ? undefined : (watch) => startJob(job, { watch }),
    sleep: setTimeout,
  };
}
