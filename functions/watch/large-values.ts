import { createHash, hash } from 'node:crypto';
import { Fault } from '../../shared/fault.ts';
import { sum } from '../../shared/lists.ts';
import { pairs } from '../../shared/redis/redis.ts';
import type { Command } from '../../shared/redis/transport.ts';
import { bytesOf, shortHash } from './entry.ts';
import { LARGE_VALUE_MS, MAX_VALUE_MEMBERS, PAGE_BYTES } from './limits.ts';
import type { WatchServices } from './services.ts';

// A value too large to show is read in pieces, so that neither Redis nor the function holds up or holds it all.

const MAX_MEMBERS = 1_000_000;
const PIECE_BYTES = 2 * PAGE_BYTES;
const FIRST_PIECE_MEMBERS = 8;

const SCANS: Record<string, string> = { hash: 'HSCAN', set: 'SSCAN', zset: 'ZSCAN' };

type Read = <T>(command: Command) => Promise<T>;

/** Members can be of any size, so pieces start small and grow while they stay light. */
function nextCount(count: number, piece: string[]): number {
  const fitting = Math.ceil((count * PIECE_BYTES) / (1 + sum(piece.map((item) => item.length))));
  return Math.min(count * 8, fitting, MAX_VALUE_MEMBERS);
}

async function digestString(read: Read, key: string, size: number): Promise<string> {
  const digest = createHash('sha256');
  for (let at = 0; at < size; at += PIECE_BYTES) {
    digest.update(await read<string>(['GETRANGE', key, at, at + PIECE_BYTES - 1]), 'base64');
  }
  return digest.digest('base64url');
}

async function digestList(read: Read, key: string, size: number): Promise<string> {
  const digest = createHash('sha256');
  for (let at = 0, count = FIRST_PIECE_MEMBERS; at < size; ) {
    const piece = await read<string[]>(['LRANGE', key, at, at + count - 1]);
    digest.update(`${piece.join()},`);
    at += count;
    count = nextCount(count, piece);
  }
  return digest.digest('base64url');
}

/** A scan gives members in any order and may repeat them, so their hashes are sorted and counted once. */
async function digestScanned(read: Read, key: string, type: string): Promise<string> {
  const hashes: number[] = [];
  let [cursor, count] = ['0', FIRST_PIECE_MEMBERS];
  do {
    const [next, piece] = await read<[string, string[]]>([SCANS[type]!, key, cursor, 'COUNT', count]);
    for (const member of type === 'set' ? piece : pairs(piece)) hashes.push(shortHash(String(member)));
    [cursor, count] = [bytesOf(next).toString(), nextCount(count, piece)];
  } while (cursor !== '0');
  const distinct = new Float64Array(hashes).sort().filter((each, index, all) => each !== all[index - 1]);
  return hash('sha256', distinct, 'base64url');
}

/** Undefined for a value that cannot be read: too many members, too slow, a member past the reply limit. */
export async function digestOf(
  { watched, now }: WatchServices,
  key: string,
  type: string,
  size: number,
): Promise<string | undefined> {
  if (type !== 'string' && size > MAX_MEMBERS) return undefined;
  const deadline = now() + LARGE_VALUE_MS;
  const read: Read = async (command) => {
    if (now() < deadline) return watched.call(command);
    throw new Fault('tooLarge', 'value_too_large', 'The value takes too long to read.');
  };
  try {
    if (type === 'string') return await digestString(read, key, size);
    return await (type === 'list' ? digestList(read, key, size) : digestScanned(read, key, type));
  } catch (error) {
    // One such key must not stop its watch for good. An outage is another matter.
    if (error instanceof Fault && error.kind !== 'unavailable') return undefined;
    throw error;
  }
}
