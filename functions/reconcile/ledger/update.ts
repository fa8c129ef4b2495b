import { sum } from '../../../shared/lists.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import { differencesKey, indexKey } from '../keys.ts';
import {
  MAX_DAY_DIFFERENCES,
  MAX_DIFFERENCE_BYTES,
  MAX_KEY_DIFFERENCES,
  MAX_KEY_HISTORY,
  MAX_LEDGER_DIFFERENCES,
} from '../limits.ts';
import type { Comparison } from '../match/comparison.ts';
import { formatThousands } from '../model/money.ts';
import type { StoredProfile } from '../profiles.ts';
import { quote } from '../sources/faults.ts';
import { orderChanges, readWithBankLines, settleBankLines } from './bank.ts';
import { assignStates } from './clearing.ts';
import { readKeyHashFromId } from './difference.ts';
import { isSmallEnough, toStoredDifferences } from './from-comparison.ts';
import { readHandMatches } from './hand-matches.ts';
import { findKnown } from './known-references.ts';
import type { StoredDifference } from './schemas.ts';
import { findResolvedIds, type KeyChange, readDifferencesOfKeys } from './store.ts';

/** How a day's run will change the ledger. */
export type LedgerUpdate = {
  date: string;
  /** False if the day as a whole is past a limit. Nothing changes then. */
  isAccepted: boolean;
  /** What stays out of the ledger and why, if anything does. */
  unrecorded?: string;
  changes: KeyChange[];
  /** The id of each of the comparison's differences, in the same order. */
  ids: string[];
  /** The differences in `changes` that a person has resolved. */
  resolvedIds: Set<string>;
};

const MAX_KEYS_NAMED = 5;

function refuseDay(date: string, cause: string, limit: number): LedgerUpdate {
  const unrecorded = `The ledger was left alone, because ${cause} the limit of ${formatThousands(limit)}. Is a file or the key wrong?`;
  return { date, isAccepted: false, unrecorded, changes: [], ids: [], resolvedIds: new Set() };
}

const countUnresolved = (differences: StoredDifference[], resolvedIds: Set<string>): number =>
  differences.filter(({ id, state }) => state !== 'cleared' && !resolvedIds.has(id)).length;

const countGrowth = ({ before, after }: KeyChange, resolvedIds: Set<string>): number =>
  countUnresolved(after, resolvedIds) - countUnresolved(before, resolvedIds);

/** Says which limit one key would pass. A change that leaves it with fewer open differences is let through. */
function checkKeyLimits(
  change: KeyChange,
  fresh: StoredDifference[],
  resolvedIds: Set<string>,
): string | undefined {
  if (fresh.length === 0) return undefined;
  const key = `The key ${quote(fresh[0]!.key)}`;
  if (fresh.length > MAX_KEY_DIFFERENCES)
    return `${key} has more differences on this day than the limit of ${formatThousands(MAX_KEY_DIFFERENCES)}.`;
  if (!fresh.every(isSmallEnough))
    return `${key} has a difference that is larger than the limit of ${formatThousands(MAX_DIFFERENCE_BYTES)} bytes.`;
  if (change.after.length > MAX_KEY_HISTORY)
    return `${key} would pass the limit of ${formatThousands(MAX_KEY_HISTORY)} differences of any status.`;
  if (
    countUnresolved(change.after, resolvedIds) > MAX_KEY_DIFFERENCES &&
    countGrowth(change, resolvedIds) > 0
  )
    return `${key} would pass the limit of ${formatThousands(MAX_KEY_DIFFERENCES)} open differences. Resolve some, and run this day again.`;
  return undefined;
}

function describeRefusedKeys(reasons: string[]): string | undefined {
  if (reasons.length === 0) return undefined;
  const others = reasons.length - MAX_KEYS_NAMED;
  return [
    `The ledger has this day except for ${reasons.length === 1 ? 'one key' : `${formatThousands(reasons.length)} keys`}.`,
    ...reasons.slice(0, MAX_KEYS_NAMED),
    ...(others > 0 ? [`The other ${formatThousands(others)} are also past a limit.`] : []),
  ].join(' ');
}

/**
 * Works out the ledger as it will be with this day's differences in place of those of any earlier run of
 * the day. It writes nothing, so that the report can be finished first.
 */
export async function planLedgerUpdate(
  redis: Redis,
  storedProfile: StoredProfile,
  date: string,
  comparison: Comparison,
): Promise<LedgerUpdate> {
  const { name, settings: profile } = storedProfile;
  const { differences, settings, bank } = comparison;
  if (differences.length > MAX_DAY_DIFFERENCES)
    return refuseDay(date, 'the differences of this day pass', MAX_DAY_DIFFERENCES);

  const fresh = toStoredDifferences(date, [...differences], settings);
  const freshByKey = Map.groupBy(fresh, ({ id }) => readKeyHashFromId(id));
  const [earlierIds, ...indexSizes] = await redis.pipeline<[string[], number, number]>([
    ['HKEYS', differencesKey(redis, name, date)],
    ['ZCARD', indexKey(redis, name, 'open')],
    ['ZCARD', indexKey(redis, name, 'waiting')],
  ]);
  const keyHashes = [...new Set([...freshByKey.keys(), ...earlierIds.map(readKeyHashFromId)])];
  const handMatches = bank && (await readHandMatches(redis, name, date));
  const storedByKey = handMatches
    ? await readWithBankLines(redis, storedProfile, date, comparison, [
        ...keyHashes,
        ...[...handMatches.keys()].map(readKeyHashFromId),
      ])
    : await readDifferencesOfKeys(redis, name, keyHashes);
  const allIds = new Set([...fresh, ...[...storedByKey.values()].flat()].map(({ id }) => id));
  const resolvedIds = await findResolvedIds(redis, name, [...allIds]);

  let changes: KeyChange[] = [];
  const refusals: string[] = [];
  for (const keyHash of new Set([...keyHashes, ...storedByKey.keys()])) {
    const before = storedByKey.get(keyHash) ?? [];
    const ofThisDay = freshByKey.get(keyHash) ?? [];
    const all = [...before.filter((difference) => difference.date !== date), ...ofThisDay];
    // Two different keys may have the same hash.
    const after = [...Map.groupBy(all, ({ key }) => key).values()].flatMap((ofKey) =>
      assignStates(ofKey, settings, profile),
    );
    const change = { keyHash, before, after };
    const refusal = checkKeyLimits(change, ofThisDay, resolvedIds);
    if (refusal) refusals.push(refusal);
    else changes.push(change);
  }

  if (handMatches) {
    await settleBankLines(changes, { resolvedIds, handMatches }, settings, profile, (runDates) =>
      findKnown(redis, storedProfile, date, comparison, runDates),
    );
    changes = orderChanges(changes, date);
  }

  const growth = sum(changes.map((change) => countGrowth(change, resolvedIds)));
  if (growth > 0 && sum(indexSizes) + growth > MAX_LEDGER_DIFFERENCES)
    return refuseDay(date, 'its open differences would pass', MAX_LEDGER_DIFFERENCES);
  const ids = fresh.map(({ id }) => id);
  return { date, isAccepted: true, unrecorded: describeRefusedKeys(refusals), changes, ids, resolvedIds };
}
