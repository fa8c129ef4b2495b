import { defineFunction } from '../../shared/definition.ts';
import { routes } from './routes/index.ts';
import { createWatchServices } from './services.ts';
import { deletions } from './watches.ts';

export const watch = defineFunction({
  name: 'watch',
  routes,
  createServices: createWatchServices,
  job: {
    schedule: { everyMinutes: 1, offsetMinutes: 0 },
    timeoutSeconds: 90,
    load: () => import('./create-job.ts'),
  },
  cleanUp: deletions.resume,
});
