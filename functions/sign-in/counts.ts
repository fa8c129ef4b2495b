import { chunks, range, sum } from '../../shared/lists.ts';
import type { Services } from '../../shared/services.ts';
import { KeysOfBlock } from './keys.ts';
import { calendarAt, requireKept, storedMonth } from './months.ts';
import { blocksInUse, type Program } from './programs.ts';

const BLOCKS_PER_TRIP = 5000;

/** Fields of a month's tally in a block's summary, as in layout.lua. */
const [MONTH, USERS, TALLY_FIELDS] = [0, 2, 34];

/** How many users signed in on one day of a month, or on any. Each block keeps its own tally, so no key is hot. */
export async function countUsers(
  { redis, now }: Services,
  program: Program,
  month: string,
  dayOfMonth = 0,
): Promise<number> {
  const calendar = calendarAt(now(), program.settings);
  requireKept(calendar, month);
  const wanted = storedMonth(month);
  const tally = 2 + (wanted % calendar.open.length) * TALLY_FIELDS;
  const reads = [MONTH, USERS + dayOfMonth].flatMap((field) => ['GET', 'u16', 16 * (tally + field)]);

  let users = 0;
  for (const blocks of chunks(range(await blocksInUse(redis, program)), BLOCKS_PER_TRIP)) {
    const tallies = await redis.pipeline<[month: number, users: number][]>(
      blocks.map((block) => ['BITFIELD_RO', new KeysOfBlock(redis, program.name, block).summary(), ...reads]),
    );
    users += sum(tallies.map(([tallied, count]) => (tallied === wanted ? count : 0)));
  }
  return users;
}
