import { cleanUpEveryMinute, defineFunction } from '../../shared/definition.ts';
import { deletions } from './deletion.ts';
import { routes } from './routes/index.ts';

export const traffic = defineFunction({ name: 'traffic', routes, ...cleanUpEveryMinute(deletions.resume) });
