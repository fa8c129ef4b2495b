import { routes } from '../../functions/meta/routes.ts';
import { suiteOpenApi } from '../../infra/build/openapi.ts';
import { createApi } from '../support/api.ts';

export async function openApi(backend, options) {
  const document = await suiteOpenApi(['meta']);
  return createApi(backend, routes, { ...options, services: () => ({ openApi: () => document }) });
}
