import { cleanUpEveryMinute, defineFunction } from '../../shared/definition.ts';
import { deletions } from './programs.ts';
import { routes } from './routes/index.ts';

export const signIn = defineFunction({ name: 'sign-in', routes, ...cleanUpEveryMinute(deletions.resume) });
