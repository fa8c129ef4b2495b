import { compareAscending } from '../../../shared/lists.ts';
import { compareKeys } from '../model/decoded-record.ts';
import type { Difference } from '../model/difference.ts';
import { hasKey, type MoneyRecord } from '../model/record.ts';
import { mapSides, SIDES, type SideName } from '../model/sides.ts';
import type { Match, MatchSettings } from './comparison.ts';
import { findDifferingFields } from './fields.ts';
import { type Records, removeTaken } from './grouping.ts';
import { isChargeback, isRefund, pairByAmountThen, RULES } from './rules.ts';

type KeyResult = { matches: Match[]; differences: Difference[] };

/** The pairs that the rule `equal` matched are only counted. */
type Matched = KeyResult & { equal: number };

/** Records whose key and amount were matched before they came here, as happens to pushed records in Redis. */
type Repeats = ReadonlySet<MoneyRecord>;
const NO_REPEATS: Repeats = new Set();

/**
 * Orders records by amount and then by content, so that the order of the rows never changes a result. A won chargeback
 * comes after a payment of its amount, so that an order which has no status takes the payment.
 */
function sortByAmount(records: MoneyRecord[]): MoneyRecord[] {
  if (records.length < 2) return records;
  const sortable = records.map((record) => ({ record, content: '' }));
  const readContent = (one: (typeof sortable)[number]): string => {
    const { record } = one;
    one.content ||= [isChargeback(record), record.currency, ...Object.values(record.fields), ''].join('\t');
    return one.content;
  };
  return sortable
    .sort(
      (a, b) =>
        compareAscending(a.record.amount, b.record.amount) ||
        compareAscending(readContent(a), readContent(b)),
    )
    .map(({ record }) => record);
}

const toMismatch = ({ ours, theirs }: Records): Difference => ({
  kind: 'mismatch',
  ours: ours[0],
  theirs: theirs[0],
});

const toOneSided = (side: SideName, record: MoneyRecord, isDuplicate: boolean): Difference =>
  side === 'ours'
    ? { kind: isDuplicate ? 'duplicate' : 'onlyOurs', ours: record, theirs: undefined }
    : { kind: isDuplicate ? 'duplicate' : 'onlyTheirs', ours: undefined, theirs: record };

/** Applies the rules to the records of one key. Each record that moved money ends in one match or one difference. */
export function matchKey(records: Records, settings: MatchSettings, repeats = NO_REPEATS): KeyResult {
  const { matches, differences }: KeyResult = { matches: [], differences: [] };
  const sorted = mapSides((side) => sortByAmount(records[side]));
  const moved = mapSides((side) => sorted[side].filter((record) => !record.absent));

  let left = moved;
  for (const { name, find } of RULES) {
    if (name !== 'reversal' && (left.ours.length === 0 || left.theirs.length === 0)) continue;
    const found = find(left, settings);
    for (const set of found) {
      if (name === 'mismatch') differences.push(toMismatch(set));
      else matches.push({ rule: name, ...set });
    }
    left = removeTaken(left, found);
  }

  // A record that moved no money is a difference only if the other side has one left that did.
  for (const side of SIDES) {
    const absent = sorted[side].filter((record) => record.absent);
    if (absent.length === 0) continue;
    const found = pairByAmountThen({ ...left, [side]: absent }, () => 0);
    for (const pair of found) differences.push(toMismatch(pair));
    left = removeTaken(left, found);
  }

  // A record that is still left is a duplicate if another of its side, with the same amount, has been counted.
  for (const side of SIDES) {
    if (left[side].length === 0) continue;
    const isLeft = new Set(left[side]);
    const counted = new Map(
      moved[side].filter((record) => !isLeft.has(record)).map((one) => [one.amount, one]),
    );
    for (const record of left[side]) {
      const original = counted.get(record.amount);
      const difference = toOneSided(side, record, original !== undefined || repeats.has(record));
      if (original) difference.repeats = original;
      else if (hasKey(record)) counted.set(record.amount, record);
      differences.push(difference);
    }
  }
  return { matches, differences };
}

/** Nearly every key has at most one record a side. This finds its difference without the sets that the rules build. */
function findPlainDifference(
  ours: MoneyRecord | undefined,
  theirs: MoneyRecord | undefined,
  settings: MatchSettings,
): Difference | undefined {
  if (ours?.absent || theirs?.absent) return undefined;
  if (!ours || !theirs) return toOneSided(ours ? 'ours' : 'theirs', (ours ?? theirs)!, false);
  if (isRefund(ours) !== isRefund(theirs)) return undefined;
  const fields = findDifferingFields(ours, theirs, settings);
  const mayBeTolerated = settings.tolerance && fields.length === 1 && ours.amount !== theirs.amount;
  return fields.length > 0 && !mayBeTolerated ? { kind: 'mismatch', ours, theirs } : undefined;
}

/** Counts the records that have the key of the one at `start`. */
function countOfKey(records: MoneyRecord[], start: number): number {
  let end = start + 1;
  while (end < records.length && compareKeys(records[start]!, records[end]!) === 0) end++;
  return end - start;
}

/** Matches the records of two sides, in order of key. It sorts the lists that it is given. */
export function matchRecords(
  { ours, theirs }: Records,
  settings: MatchSettings,
  repeats = NO_REPEATS,
): Matched {
  const result = { equal: 0, matches: [] as Match[], differences: [] as Difference[] };
  function applyRules(ofKey: Records): void {
    const { matches, differences } = matchKey(ofKey, settings, repeats);
    for (const difference of differences) result.differences.push(difference);
    for (const match of matches) {
      if (match.rule === 'equal') result.equal++;
      else result.matches.push(match);
    }
  }

  ours.sort(compareKeys);
  theirs.sort(compareKeys);
  for (let our = 0, their = 0; our < ours.length || their < theirs.length; ) {
    const order =
      our === ours.length ? 1 : their === theirs.length ? -1 : compareKeys(ours[our]!, theirs[their]!);
    const ourCount = order <= 0 ? countOfKey(ours, our) : 0;
    const theirCount = order >= 0 ? countOfKey(theirs, their) : 0;
    const plain =
      repeats.size === 0 &&
      ourCount <= 1 &&
      theirCount <= 1 &&
      findPlainDifference(ourCount ? ours[our] : undefined, theirCount ? theirs[their] : undefined, settings);
    if (plain) result.differences.push(plain);
    else
      applyRules({ ours: ours.slice(our, our + ourCount), theirs: theirs.slice(their, their + theirCount) });
    our += ourCount;
    their += theirCount;
  }
  return result;
}
