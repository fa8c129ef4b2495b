import { requiredEnv } from '../../shared/environment.ts';
import { httpHandler } from '../../shared/http/handler.ts';
import { startJob } from '../../shared/invoke.ts';
import { servicesFromEnv } from '../../shared/services.ts';
import { routes } from './routes.ts';
import type { ApiServices } from './services.ts';
import { openSignedBucket } from './storage/signed.ts';

export const handler = httpHandler<ApiServices>(routes, {
  ...servicesFromEnv(),
  bucket: openSignedBucket(requiredEnv('REPORT_BUCKET')),
  startJob: (task) => startJob(requiredEnv('RECONCILE_JOB_FUNCTION'), task),
});
