import { toCleanupJob } from '../../shared/definition.ts';
import { jobHandler } from '../../shared/lambda/job.ts';
import { deletions } from './programs.ts';

export const handler = jobHandler('sign-in', toCleanupJob(deletions.resume));
