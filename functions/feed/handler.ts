import { httpHandler } from '../../shared/http/handler.ts';
import { servicesFromEnv } from '../../shared/services.ts';
import { routes } from './routes.ts';

export const handler = httpHandler(routes, servicesFromEnv());
