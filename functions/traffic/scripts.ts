import { defineScript } from '../../shared/redis/script.ts';
import countEventsLua from './scripts/count-events.lua';
import countHitLua from './scripts/count-hit.lua';
import countUnionLua from './scripts/count-union.lua';
import countLua from './scripts/include/count.lua';
import inputLua from './scripts/include/input.lua';
import planLua from './scripts/include/plan.lua';
import tallyLua from './scripts/include/tally.lua';
import readTotalsLua from './scripts/read-totals.lua';
import setStartsLua from './scripts/set-starts.lua';

export type Keys = [string, ...string[]];
type PlanArgs = (string | number)[];

const counting = [inputLua, tallyLua, planLua, countLua];

export const countHit = defineScript<Keys, PlanArgs, 'counted' | 'tooFast' | 'dayFull'>(
  ...counting,
  countHitLua,
);

export const countEvents = defineScript<
  Keys,
  PlanArgs,
  | [outcome: 'counted', summary: string]
  | [outcome: 'closed', ...dates: string[]]
  | [outcome: 'known', ...ids: string[]]
>(...counting, countEventsLua);

export const countUnion = defineScript<[scratch: string, ...sets: string[]], [days: number], number>(
  countUnionLua,
);

export const readTotals = defineScript<
  Keys,
  [count: number],
  [start: string, pv: string, uv?: number, ip?: number][]
>(tallyLua, readTotalsLua);

export const setStarts = defineScript<Keys, string[], number>(setStartsLua);
