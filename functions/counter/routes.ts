import { basketRoutes } from './routes/baskets.ts';
import { changeRoutes } from './routes/changes.ts';
import { counterRoutes } from './routes/counters.ts';

export const routes = [...counterRoutes, ...changeRoutes, ...basketRoutes];
