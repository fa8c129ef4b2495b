import type { Route } from '../../shared/http/route.ts';
import { differenceRoutes } from './routes/differences.ts';
import { inputRoutes } from './routes/inputs.ts';
import { profileRoutes } from './routes/profiles.ts';
import { runRoutes } from './routes/runs.ts';
import type { ApiServices } from './services.ts';

export const routes: Route<ApiServices>[] = [
  ...profileRoutes,
  ...inputRoutes,
  ...runRoutes,
  ...differenceRoutes,
];
