import { Fault } from '../../../shared/fault.ts';

export const s3Unavailable = (cause: string): Fault =>
  new Fault('unavailable', 's3_unavailable', `S3 is unavailable (${cause}). Try again.`, {
    retryAfterSeconds: 1,
  });

export const inputChanged = (what: string): Fault =>
  new Fault('unavailable', 'input_changed', `${what} changed during the run. Run it again.`);
