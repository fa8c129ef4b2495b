import { httpHandler } from '../../shared/http/handler.ts';
import { routes } from './routes.ts';
import { watchServicesFromEnv } from './services.ts';

export const handler = httpHandler(routes, watchServicesFromEnv());
