import { FUNCTIONS } from '../../infra/build/functions.ts';
import { tourOf } from '../support/examples.ts';

/** Each function with its test harness and its tour. `ONLY=counter,sets` narrows them. */
export const functions = await Promise.all(
  (process.env.ONLY?.split(',') ?? FUNCTIONS).map(async (name) => ({
    name,
    tour: tourOf(name),
    openApi: (await import(`../${name}/api.ts`)).openApi,
  })),
);
