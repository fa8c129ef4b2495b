import { addMonths, dateAt, HOUR_MS, offsetMs } from '../../shared/calendar.ts';
import { Fault } from '../../shared/fault.ts';
import { pairs, type Redis } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { placed, seatOf } from './blocks.ts';
import { KeysOfBlock } from './keys.ts';
import { rank, unrank } from './leaderboard.ts';
import {
  type Calendar,
  calendarAt,
  dateIn,
  dayOfMonth,
  daysIn,
  monthOf,
  requireKept,
  storedDay,
  storedMonth,
  zoneOf,
} from './months.ts';
import { fixProgram, type Program } from './programs.ts';
import {
  type BlockKeys,
  type CalendarArgs,
  eraseUserScript,
  type Marked,
  makeUpScript,
  readUserScript,
  signInScript,
  type UserArgs,
} from './scripts.ts';

interface SignIn {
  date: string;
  first: boolean;
  monthCount: number;
  streak: number;
  longestStreak: number;
}

type MakeUp = { outcome: 'noneLeft' } | { outcome: 'signedIn'; signIn: SignIn; makeUpsLeft: number };

interface UserMonth {
  month: string;
  count: number;
  days: string[];
  streak: number;
  longestStreak: number;
  makeUpsLeft: number;
  times?: Record<string, string>;
}

/** The keys, and the leading arguments, of a script about one user. `ownKeys` names those of that script alone. */
function aboutUser(
  redis: Redis,
  { name, settings }: Program,
  calendar: Calendar,
  user: string,
  ownKeys: (block: KeysOfBlock) => string[],
): { keys: BlockKeys; leading: [...CalendarArgs, ...UserArgs] } {
  const seat = seatOf(settings, user);
  const block = new KeysOfBlock(redis, name, seat.block);
  const own = ownKeys(block);
  const userArgs: UserArgs = 'place' in seat ? [seat.place, 0] : [user, own.push(block.bucket(seat.bucket))];
  return { keys: block.forScript(calendar.open, own), leading: [...calendar.args, ...userArgs] };
}

/** Ranks on a repeat too, so that trying again completes a call that failed between the two steps. */
async function completed(
  services: Services,
  program: Program,
  user: string,
  date: string,
  [first, days, streak, longestStreak]: [...Marked, ...unknown[]],
  idempotency?: Idempotency,
): Promise<SignIn> {
  const monthCount = daysIn(days).length;
  await rank(services, program, monthOf(date), [{ user, count: monthCount }], idempotency);
  return { date, first: first === 1, monthCount, streak, longestStreak };
}

export async function signIn(
  services: Services,
  program: Program,
  user: string,
  userZone: string | undefined,
): Promise<SignIn> {
  const { keepTimes, userTimeZones } = program.settings;
  const now = services.now();
  const calendar = calendarAt(now, program.settings);
  const zone = zoneOf(program.settings, userZone);
  const date = userZone ? dateAt(now, zone) : calendar.today;
  const offset = userTimeZones ? offsetMs(now, zone) : 0;
  const { keys, leading } = aboutUser(services.redis, program, calendar, user, (block) =>
    keepTimes ? [block.times(monthOf(date), user)] : [],
  );

  await fixProgram(services, program);
  const marked = await signInScript(services.redis, {
    keys,
    args: [
      ...leading,
      storedDay(date),
      storedMonth(date),
      dayOfMonth(date),
      userTimeZones ? Math.floor(offset / HOUR_MS) + 13 : 0,
      Math.floor((now + offset) / HOUR_MS) % 24,
      keepTimes ? Math.floor(now / 1000) : 0,
      keepTimes ? calendar.ttlSeconds(monthOf(date)) : 0,
    ],
  });
  return completed(services, program, user, date, placed(marked));
}

function requireRecentPast(date: string, today: string): void {
  const earliest = `${addMonths(monthOf(today), -1)}-01`;
  if (date >= today) throw new Fault('invalid', 'date_not_past', `date: must be before today, ${today}.`);
  if (date < earliest)
    throw new Fault('invalid', 'date_too_old', `date: make-ups reach back to ${earliest}.`);
}

export async function makeUp(
  services: Services,
  program: Program,
  user: string,
  { date, timeZone }: { date: string; timeZone?: string },
  idempotency: Idempotency | undefined,
): Promise<MakeUp> {
  const { settings } = program;
  const now = services.now();
  const calendar = calendarAt(now, settings);
  const today = dateAt(now, zoneOf(settings, timeZone));
  const thisMonth = monthOf(calendar.today);
  const { keys, leading } = aboutUser(services.redis, program, calendar, user, (block) => [
    block.makeUps(thisMonth),
  ]);
  requireRecentPast(date, today);
  if (settings.makeUpsPerMonth === 0) return { outcome: 'noneLeft' };

  await fixProgram(services, program);
  const result = placed(
    await makeUpScript(services.redis, {
      keys,
      args: [
        ...leading,
        storedDay(date),
        storedDay(today),
        settings.makeUpsPerMonth,
        calendar.ttlSeconds(thisMonth, 1),
      ],
      idempotency,
    }),
  );
  if (result === 'noneLeft') return { outcome: result };
  return {
    outcome: 'signedIn',
    signIn: await completed(services, program, user, date, result, idempotency),
    makeUpsLeft: result[4],
  };
}

export async function readUser(
  { redis, now }: Services,
  program: Program,
  user: string,
  query: { month?: string; timeZone?: string },
): Promise<UserMonth> {
  const { settings } = program;
  const calendar = calendarAt(now(), settings);
  const today = query.timeZone ? dateAt(now(), zoneOf(settings, query.timeZone)) : calendar.today;
  const month = query.month ?? monthOf(today);
  requireKept(calendar, month);
  const { keys, leading } = aboutUser(redis, program, calendar, user, (block) => [
    block.makeUps(monthOf(calendar.today)),
    block.times(month, user),
  ]);

  const [bits, streak, longestStreak, makeUpsUsed, times] = await readUserScript(redis, {
    keys,
    args: [...leading, storedMonth(month), storedDay(today), Number(settings.keepTimes)],
  });
  const days = daysIn(bits).map((day) => dateIn(month, day));
  const instants = pairs(times).map(([day, time]) => [
    dateIn(month, day),
    new Date(Number(time) * 1000).toISOString(),
  ]);
  return {
    month,
    count: days.length,
    days,
    streak,
    longestStreak,
    makeUpsLeft: Math.max(settings.makeUpsPerMonth - makeUpsUsed, 0),
    times: settings.keepTimes ? Object.fromEntries(instants) : undefined,
  };
}

/** Clears times and leaderboards whatever the settings are now, since they may have been on before. */
export async function eraseUser(
  { redis, now }: Services,
  program: Program,
  user: string,
  idempotency: Idempotency | undefined,
): Promise<void> {
  const calendar = calendarAt(now(), program.settings);
  const closed = addMonths(calendar.open[0]!, -1);
  const months: [string, ...string[]] = [closed, ...calendar.open];
  const { keys, leading } = aboutUser(redis, program, calendar, user, (block) => [
    block.makeUps(monthOf(calendar.today)),
    block.month(closed),
    ...months.map((month) => block.times(month, user)),
  ]);
  await Promise.all([
    eraseUserScript(redis, { keys, args: leading, idempotency }),
    unrank(redis, program, months, user, idempotency),
  ]);
}
