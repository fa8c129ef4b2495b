import { toCleanupJob } from '../../shared/definition.ts';
import { jobHandler } from '../../shared/lambda/job.ts';
import { cleanUp } from './cleanup.ts';

export const handler = jobHandler('follow', toCleanupJob(cleanUp));
