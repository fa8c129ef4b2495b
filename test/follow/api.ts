import { routes } from '../../functions/follow/routes.ts';
import { createApi } from '../support/api.ts';

export const openApi = (backend, options) => createApi(backend, routes, options);
