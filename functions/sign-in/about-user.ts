import type { Redis } from '../../shared/redis/redis.ts';
import { seatOf } from './blocks.ts';
import { KeysOfBlock } from './keys.ts';
import type { Calendar } from './months.ts';
import type { Program } from './programs.ts';
import type { BlockKeys, CalendarArgs, UserArgs } from './scripts.ts';

/** The keys, and the leading arguments, of a script about one user. `ownKeys` names those of that script alone. */
export function aboutUser(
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
