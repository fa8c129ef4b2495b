import { toCleanupJob } from '../../shared/definition.ts';
import { jobHandler } from '../../shared/lambda/job.ts';
import { deletions } from './deletion.ts';

export const handler = jobHandler('traffic', toCleanupJob(deletions.resume));
