import { Fault } from '../../../shared/fault.ts';

/** The job that may write a profile's runs and ledger. Each write checks its token. */
export type Owner = { profile: string; token: string };

export const takenOver = (): Fault =>
  new Fault(
    'unavailable',
    'taken_over',
    'This job stalled past its lease, and another has taken over its work.',
  );
