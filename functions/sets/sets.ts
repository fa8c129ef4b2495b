import type { Page, PageRequest } from '../../shared/paging.ts';
import {
  KEY_SCAN_START,
  type KeyListPosition,
  type KeyScanPosition,
  Keyspace,
} from '../../shared/redis/keyspace.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { MAX_MEMBERS } from '../../shared/sets/limits.ts';
import { pageMembers, type ScanPosition } from '../../shared/sets/scan.ts';
import { membersKey, membersPattern, parseMembersKey, type SetName, setKeys } from './keys.ts';
import {
  addMembersScript,
  deleteSetScript,
  moveMemberScript,
  popMembersScript,
  removeMembersScript,
  setExpiryScript,
} from './scripts.ts';

interface Change {
  changed: number;
  size: number;
}

/** How long one step of an erasure may scan for more sets. */
const ERASE_SCAN_MS = 1000;

type Full = { outcome: 'full' };

/** Lists the sets of one group, or of all. They have no index, so this scans the database's keys. */
export async function listSets(
  { redis }: Services,
  { group, ...request }: PageRequest<KeyListPosition> & { group?: string },
): Promise<Page<SetName, KeyListPosition>> {
  const keyspace = new Keyspace(redis, membersPattern(redis, group));
  const { items, next } = await keyspace.list(request, (found) => JSON.stringify(parseMembersKey(found)));
  return { items: items.map((json) => JSON.parse(json)), next };
}

export async function describeSet(
  { redis }: Services,
  set: SetName,
): Promise<{ size: number; expiresInSeconds: number | null }> {
  const key = membersKey(redis, set);
  const [size, ttl] = await redis.pipeline<[number, number]>([
    ['SCARD', key],
    ['TTL', key],
  ]);
  return { size, expiresInSeconds: ttl < 0 ? null : ttl };
}

export const listMembers = (
  { redis }: Services,
  set: SetName,
  request: PageRequest<ScanPosition>,
): Promise<Page<string, ScanPosition>> => pageMembers(redis, membersKey(redis, set), request);

export async function checkMembers({ redis }: Services, set: SetName, members: string[]): Promise<boolean[]> {
  if (members.length === 0) return [];
  return (await redis.call<number[]>(['SMISMEMBER', membersKey(redis, set), ...members])).map(Boolean);
}

export const sampleMembers = ({ redis }: Services, set: SetName, count: number): Promise<string[]> =>
  redis.call(['SRANDMEMBER', membersKey(redis, set), count]);

export async function addMembers(
  { redis }: Services,
  set: SetName,
  members: string[],
  idempotency?: Idempotency,
): Promise<({ outcome: 'added' } & Change) | Full> {
  const change = await addMembersScript(redis, {
    keys: setKeys(redis, set),
    args: [MAX_MEMBERS, ...new Set(members)],
    idempotency,
  });
  return change ? { outcome: 'added', changed: change[0], size: change[1] } : { outcome: 'full' };
}

export async function removeMembers(
  { redis }: Services,
  set: SetName,
  members: string[],
  idempotency?: Idempotency,
): Promise<Change> {
  const [changed, size] = await removeMembersScript(redis, {
    keys: setKeys(redis, set),
    args: members,
    idempotency,
  });
  return { changed, size };
}

export const popMembers = (
  { redis }: Services,
  set: SetName,
  count: number,
  idempotency?: Idempotency,
): Promise<string[]> => popMembersScript(redis, { keys: setKeys(redis, set), args: [count], idempotency });

export async function moveMember(
  { redis }: Services,
  from: SetName,
  { member, to }: { member: string; to: string },
  idempotency?: Idempotency,
): Promise<{ outcome: 'moved' | 'absent' } | Full> {
  const moved = await moveMemberScript(redis, {
    keys: [...setKeys(redis, from), ...setKeys(redis, { ...from, name: to })],
    args: [MAX_MEMBERS, member],
    idempotency,
  });
  return moved === null ? { outcome: 'full' } : { outcome: moved ? 'moved' : 'absent' };
}

/** Returns false if the set had no members. */
export const deleteSet = async (
  { redis }: Services,
  set: SetName,
  idempotency?: Idempotency,
): Promise<boolean> =>
  (await deleteSetScript(redis, { keys: setKeys(redis, set), args: [], idempotency })) === 1;

/** `null` lifts the expiry. Returns false if the set has no members, and so nothing to expire. */
export const setExpiry = async (
  { redis }: Services,
  set: SetName,
  seconds: number | null,
  idempotency?: Idempotency,
): Promise<boolean> =>
  (await setExpiryScript(redis, { keys: setKeys(redis, set), args: [seconds ?? 0], idempotency })) === 1;

/** Removes a member from the next sets, of any group. `removed` counts those that had it. */
export async function eraseMember(
  { redis, now }: Services,
  member: string,
  cursor: KeyScanPosition = KEY_SCAN_START,
): Promise<{ removed: number; next: KeyScanPosition | null }> {
  const deadline = now() + ERASE_SCAN_MS;
  const { keys, next } = await new Keyspace(redis, membersPattern(redis)).page(
    cursor,
    () => now() < deadline,
  );
  const found = await redis.pipeline<number[]>(keys.map((key) => ['SISMEMBER', key, member]));
  const holders = keys.filter((_, index) => found[index]).map(parseMembersKey);
  const changes = await removeMembersScript.many(
    redis,
    holders.map((set) => ({ keys: setKeys(redis, set), args: [member] })),
  );
  return { removed: changes.filter(([changed]) => changed > 0).length, next };
}
