import { jobHandler } from '../../shared/job.ts';
import { poll } from './poll.ts';
import { watchServicesFromEnv } from './services.ts';

const services = watchServicesFromEnv();

/** The schedule's event names no watch. A PUT's does. */
export const handler = jobHandler(({ watch }: { watch?: string }) => poll(services, watch));
