import { cleanUpEveryMinute, defineFunction } from '../../shared/definition.ts';
import { deletions } from './deletion.ts';
import { routes } from './routes/index.ts';

export const counter = defineFunction({ name: 'counter', routes, ...cleanUpEveryMinute(deletions.resume) });
