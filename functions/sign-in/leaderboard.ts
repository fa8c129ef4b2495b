import { step } from '../../shared/redis/idempotency.ts';
import { pairs, type Redis } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { leaderboardKey } from './keys.ts';
import { calendarAt, requireKept } from './months.ts';
import type { Program, Settings } from './programs.ts';
import { rankUsersScript, unrankUserScript } from './scripts.ts';

export interface Standing {
  user: string;
  count: number;
}

/** A score is the count, then the second at which it was reached, counted down so that the earlier user leads. */
const SECONDS = 2 ** 32;

/** A leaderboard keeps runners-up too, who move up when a user is erased. */
const KEPT_PER_SHOWN = 2;

/**
 * The lowest score of each full leaderboard, as last seen. It only rises, so most sign-ins can tell without
 * a command that they do not rank. It is forgotten with the cached settings, which covers erased users.
 */
const floors = new WeakMap<Settings, Map<string, number>>();

export async function rank(
  { redis, now }: Services,
  { name, settings }: Program,
  month: string,
  standings: readonly Standing[],
  idempotency?: Idempotency,
): Promise<void> {
  if (settings.leaderboardSize === 0) return;
  if (!floors.has(settings)) floors.set(settings, new Map());
  // A keyed request always leaves its receipt, so that a replay cannot rank a user who has since been erased.
  const floorOf = idempotency ? undefined : floors.get(settings);

  const kept = KEPT_PER_SHOWN * settings.leaderboardSize;
  const earliness = SECONDS - 1 - Math.floor(now() / 1000);
  const entries = standings
    .map(({ user, count }) => [count * SECONDS + earliness, user] as const)
    .filter(([score]) => score > (floorOf?.get(month) ?? 0))
    .sort(([a], [b]) => b - a)
    .slice(0, kept);
  if (entries.length === 0) return;

  const floor = await rankUsersScript(redis, {
    keys: [leaderboardKey(redis, name, month)],
    args: [kept, calendarAt(now(), settings).ttlSeconds(month), ...entries.flat()],
    idempotency: step(idempotency, month),
  });
  floorOf?.set(month, Number(floor));
}

export async function unrank(
  redis: Redis,
  { name, settings }: Program,
  months: readonly string[],
  user: string,
  idempotency: Idempotency | undefined,
): Promise<void> {
  const keys = months.map((month) => leaderboardKey(redis, name, month)) as [string, ...string[]];
  await unrankUserScript(redis, { keys, args: [user], idempotency });
  floors.delete(settings);
}

export async function readLeaderboard(
  { redis, now }: Services,
  { name, settings }: Program,
  month: string,
): Promise<Standing[]> {
  requireKept(calendarAt(now(), settings), month);
  const key = leaderboardKey(redis, name, month);
  const flat = await redis.call<string[]>([
    'ZRANGE',
    key,
    0,
    settings.leaderboardSize - 1,
    'REV',
    'WITHSCORES',
  ]);
  return pairs(flat).map(([user, score]) => ({ user, count: Math.floor(Number(score) / SECONDS) }));
}
