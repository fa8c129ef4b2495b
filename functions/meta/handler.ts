import { httpHandler } from '../../shared/http/handler.ts';
import { servicesFromEnv } from '../../shared/services.ts';
import { routes } from './routes.ts';

/** The build generates it from every function's route table. */
declare const OPENAPI_JSON: string;

export const handler = httpHandler(routes, { ...servicesFromEnv(), openApi: () => JSON.parse(OPENAPI_JSON) });
