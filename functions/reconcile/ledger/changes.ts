import type { Redis } from '../../../shared/redis/redis.ts';
import { byKeyKey, ownerKey, remainderKey, unfinishedKey } from '../keys.ts';
import { type Owner, takenOver } from '../runs/owner.ts';
import { type Keys, updateLedger } from '../scripts.ts';
import { bytesOfArguments, inWaves, packed } from '../storage/waves.ts';
import { dateOfId, keyDigestOfId, type Recorded } from './difference.ts';
import { idsUnder, indexKeys, readByDay } from './store.ts';

type Write = { id: string; old: string; state: string; json: string };

/** How the differences under one key digest change. */
export type Change = { keyDigest: string; ids: string[]; writes: Write[] };

/** Few enough that a script takes a few milliseconds. */
const WRITES_PER_SCRIPT = 500;

/** Every difference under these keys, by key digest. */
export async function readHistories(
  redis: Redis,
  profile: string,
  keyDigests: string[],
): Promise<Map<string, Recorded[]>> {
  const ids = await idsUnder(redis, profile, keyDigests);
  const found = await readByDay<Recorded>(redis, (date) => remainderKey(redis, profile, date), ids);
  return Map.groupBy(found.values(), ({ id }) => keyDigestOfId(id));
}

export function changeOf(keyDigest: string, before: Recorded[], after: Recorded[]): Change {
  const gone = new Map(before.map((difference) => [difference.id, difference]));
  const writes: Write[] = [];
  for (const difference of after) {
    const { id, state } = difference;
    const [old, json] = [gone.get(id), JSON.stringify(difference)];
    if (json !== JSON.stringify(old)) writes.push({ id, old: old?.state ?? '', state, json });
    gone.delete(id);
  }
  for (const { id, state } of gone.values()) writes.push({ id, old: state, state: '', json: '' });
  return { keyDigest, ids: after.map(({ id }) => id), writes };
}

/** Each key changes at once, so a job that dies part way leaves every key right, by the old run or the new. */
export async function applyChanges(
  redis: Redis,
  { profile, token }: Owner,
  changes: Change[],
  date = '',
): Promise<void> {
  const fixedKeys: Keys = [
    ...indexKeys(redis, profile),
    ownerKey(redis, profile),
    byKeyKey(redis, profile),
    unfinishedKey(redis, profile),
  ];
  const needed = changes.filter(({ writes }) => writes.length > 0);
  const calls = packed(needed, ({ writes }) => writes.length, WRITES_PER_SCRIPT).map((some) => {
    const args: Parameters<typeof updateLedger>[1]['args'] = [token, date, some.length];
    for (const { keyDigest, ids } of some) args.push(keyDigest, ids.join(' '));
    const keys: Keys = [...fixedKeys];
    for (const [day, writes] of Map.groupBy(
      some.flatMap(({ writes }) => writes),
      ({ id }) => dateOfId(id),
    )) {
      const position = keys.push(remainderKey(redis, profile, day));
      for (const { id, old, state, json } of writes) args.push(position, id, old, state, json);
    }
    return { keys, args };
  });
  const applied = await inWaves(
    calls,
    ({ args }) => bytesOfArguments(args),
    (wave) => updateLedger.many(redis, wave),
  );
  if (applied.includes(null)) throw takenOver();
}
