import { authzenRoutes } from './routes/authzen.ts';
import { checkRoutes } from './routes/checks.ts';
import { policyRoutes } from './routes/policy.ts';
import { roleRoutes } from './routes/roles.ts';
import { userRoutes } from './routes/users.ts';

export const routes = [...checkRoutes, ...roleRoutes, ...userRoutes, ...policyRoutes, ...authzenRoutes];
