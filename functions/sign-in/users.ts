import { addMonths } from '../../shared/calendar.ts';
import { type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import { pairs } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { BlockCall } from './block-call.ts';
import { acceptsUser, locateUser } from './blocks.ts';
import {
  createCalendar,
  decodeDay,
  decodeDays,
  encodeDay,
  encodeMonth,
  findUserDate,
  formatDate,
  monthOf,
  requireKeptMonth,
} from './calendar.ts';
import { allSettingsPattern } from './keys.ts';
import { unrankUser } from './leaderboard.ts';
import { type Program, parseProgramName, readProgram } from './programs.ts';
import type { MonthReply } from './schemas.ts';
import { eraseUserScript, readUserScript } from './scripts.ts';

export async function readUser(
  { redis, now }: Services,
  program: Program,
  user: string,
  query: { month?: string; timeZone?: string },
): Promise<MonthReply> {
  const { settings } = program;
  const calendar = createCalendar(now(), settings);
  const today = findUserDate(calendar, settings, query.timeZone);
  const month = query.month ?? monthOf(today);
  requireKeptMonth(calendar, month);
  const location = locateUser(settings, user);
  const call = new BlockCall(redis, program, calendar, location.block);
  const args = {
    ...call.args,
    ...call.addUser(location),
    month: encodeMonth(month),
    today: encodeDay(today),
    makeUpsKey: call.addKey(call.block.makeUps(monthOf(calendar.today))),
    timesKey: settings.keepTimes ? call.addKey(call.block.times(month, user)) : 0,
  };

  const [dayBits, streak, longestStreak, makeUpsUsed, times, freezes, frozenDays] = await readUserScript(
    redis,
    {
      keys: call.keys,
      args,
    },
  );
  const days = decodeDays(dayBits).map((day) => formatDate(month, day));
  const instants = pairs(times).map(([day, time]) => [
    formatDate(month, day),
    new Date(Number(time) * 1000).toISOString(),
  ]);
  return {
    month,
    count: days.length,
    days,
    streak,
    longestStreak,
    makeUpsLeft: Math.max(settings.makeUpsPerMonth - makeUpsUsed, 0),
    ...(settings.keepTimes && { times: Object.fromEntries(instants) }),
    ...(settings.usesFreezes && { freezes, frozenDays: frozenDays.map(decodeDay) }),
  };
}

/**
 * Returns true if the program had anything of the user's. Times, freezes and leaderboards are cleared
 * whatever the settings say now, since they may have been on before.
 */
export async function eraseUser(
  { redis, now }: Services,
  program: Program,
  user: string,
  idempotency?: Idempotency,
): Promise<boolean> {
  const calendar = createCalendar(now(), program.settings);
  const expiringMonth = addMonths(calendar.openMonths[0]!, -1);
  const months = [expiringMonth, ...calendar.openMonths];
  const location = locateUser(program.settings, user);
  const call = new BlockCall(redis, program, calendar, location.block);
  const args = {
    ...call.args,
    ...call.addUser(location),
    freezesKey: call.addKey(call.block.freezes()),
    makeUpsKey: call.addKey(call.block.makeUps(monthOf(calendar.today))),
    oldRunsKey: call.addKey(call.block.oldRuns()),
    expiringMonthKey: call.addKey(call.block.month(expiringMonth)),
    timesKeys: months.map((month) => call.addKey(call.block.times(month, user))),
  };
  const [found] = await Promise.all([
    eraseUserScript(redis, { keys: call.keys, args, idempotency }),
    unrankUser(redis, program, months, user, idempotency),
  ]);
  return found === 1;
}

/** Does one short part of erasing a user from every program. */
export function eraseFromPrograms(
  services: Services,
  user: string,
  from?: KeyScanPosition,
): Promise<{ removed: number; next: KeyScanPosition | null }> {
  const { redis, now } = services;
  return new Keyspace(redis, allSettingsPattern(redis)).eraseFromSome(now, from, async (keys) => {
    let removed = 0;
    for (const key of keys) {
      const program = await readProgram(services, parseProgramName(key));
      if (program && acceptsUser(program.settings, user) && (await eraseUser(services, program, user)))
        removed++;
    }
    return removed;
  });
}
