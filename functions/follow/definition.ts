import { cleanUpEveryMinute, defineFunction } from '../../shared/definition.ts';
import { cleanUp } from './cleanup.ts';
import { routes } from './routes/index.ts';

export const follow = defineFunction({ name: 'follow', routes, ...cleanUpEveryMinute(cleanUp) });
