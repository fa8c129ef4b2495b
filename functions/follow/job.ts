import { jobHandler } from '../../shared/job.ts';
import { servicesFromEnv } from '../../shared/services.ts';
import { sweep } from './intents.ts';

const services = servicesFromEnv();

export const handler = jobHandler((_, remainingMs) => sweep(services, remainingMs));
