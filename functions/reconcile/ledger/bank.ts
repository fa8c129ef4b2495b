import { addDays } from '../../../shared/calendar.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import { type BankOptions, type BankResult, createSetApartTest, matchBankLines } from '../match/bank.ts';
import type { Comparison, Match, MatchSettings } from '../match/comparison.ts';
import { findDifferingFields } from '../match/fields.ts';
import { NameIndex } from '../match/name-index.ts';
import {
  type BankLine,
  type Candidate,
  DEFAULT_WITHIN_DAYS,
  isBankLine,
  MAX_CANDIDATES,
} from '../model/bank.ts';
import { parseDecimal } from '../model/money.ts';
import type { Profile } from '../model/profile.ts';
import { joinKey, type MoneyRecord, splitKey } from '../model/record.ts';
import { SIDES } from '../model/sides.ts';
import type { StoredProfile } from '../profiles.ts';
import { linkPair, setApartEarlyPayments } from './clearing.ts';
import { AFTER_ALL, getOnlyRecord, readFirstKeyPart, readKeyHashFromId, toIdPrefix } from './difference.ts';
import type { HandMatches } from './hand-matches.ts';
import type { Known } from './known-references.ts';
import type { LedgerRecord, StoredDifference } from './schemas.ts';
import { type KeyChange, readDifferencesOfKeys, selectIds } from './store.ts';

// A bank line and its order or payout have different keys, so they cannot clear within one key as other records do.
// Each run therefore matches again all that is unmatched, and all the matches that its day could change.

/** A match by amount is looked at again for this long, because a later line or payout may put it in doubt. */
const REVIEW_DAYS = 31;

/** The earliest day of an unmatched line that names one of this run's unmatched orders, or else the run's own. */
function findFirstPaymentDay(
  unmatched: StoredDifference[],
  date: string,
  { differences }: Comparison,
): string {
  const orders = new NameIndex<true>();
  for (const { ours } of differences) if (ours) orders.add(splitKey(ours.key)[0]!, true);
  const payments = unmatched.filter(({ theirs }) => theirs?.bank && orders.find(theirs.bank.text).length > 0);
  return [date, ...payments.map((one) => one.date)].sort()[0]!;
}

/** The first day whose cleared differences this run could change. */
function findFirstDayToReview(
  { match, withinDays, setApart }: Profile,
  date: string,
  comparison: Comparison,
  unmatched: StoredDifference[],
): string {
  // A payment that came before its order may have gone back since, in a line that was set apart.
  if (match !== 'payouts') return setApart ? findFirstPaymentDay(unmatched, date, comparison) : date;
  const [earliest] = [date, ...(comparison.bank?.counted ?? []).map(({ from }) => from)].sort();
  return addDays(earliest!, -REVIEW_DAYS - (withinDays ?? DEFAULT_WITHIN_DAYS));
}

/** Reads the differences of these keys, and of every key that the rules for bank lines must see with them. */
export async function readWithBankLines(
  redis: Redis,
  { name, settings: profile }: StoredProfile,
  date: string,
  comparison: Comparison,
  keyHashes: string[],
): Promise<Map<string, StoredDifference[]>> {
  const byKey = new Map<string, StoredDifference[]>();
  async function readKeys(wanted: string[]): Promise<void> {
    const unread = [...new Set(wanted)].filter((keyHash) => !byKey.has(keyHash));
    if (unread.length === 0) return;
    const found = await readDifferencesOfKeys(redis, name, unread);
    for (const keyHash of unread) byKey.set(keyHash, found.get(keyHash) ?? []);
    // A match or a pair is always read whole.
    const others = [...found.values()]
      .flat()
      .flatMap(({ settledWith = [], pairedWith }): { id: string }[] =>
        pairedWith ? [pairedWith] : settledWith,
      );
    await readKeys(others.map(({ id }) => readKeyHashFromId(id)));
  }

  const ids = await redis.pipeline<string[][]>([
    selectIds(redis, name, 'open', { after: '', before: AFTER_ALL }),
    selectIds(redis, name, 'waiting', { after: '', before: AFTER_ALL }),
  ]);
  await readKeys([...keyHashes, ...ids.flat().map(readKeyHashFromId)]);
  const unmatched = [...byKey.values()].flat().filter(({ state }) => state !== 'cleared');
  const since = toIdPrefix(findFirstDayToReview(profile, date, comparison, unmatched));
  const cleared = await redis.call<string[]>(
    selectIds(redis, name, 'cleared', { after: since, before: AFTER_ALL }),
  );
  await readKeys(cleared.map(readKeyHashFromId));
  return byKey;
}

function toRecord({ key }: StoredDifference, stored: LedgerRecord, settings: MatchSettings): MoneyRecord {
  const { amount, currency, absent = false, source, line, bank, payout } = stored;
  const name = bank || payout ? key : readFirstKeyPart(key, settings);
  const origin = { source, line };
  return {
    key: joinKey([name]),
    amount: parseDecimal(amount),
    currency,
    fields: {},
    absent,
    origin,
    bank,
    payout,
  };
}

/** A mismatch with a bank line takes part as its two records, because a further line or order may explain it. */
const isMatchable = ({ state, ours, theirs, pairedWith }: StoredDifference): boolean =>
  theirs ? theirs.bank !== undefined : ours !== undefined && state !== 'cleared' && !pairedWith;

function toCandidate(difference: StoredDifference, { bank, payout }: MoneyRecord): Candidate {
  const { id, key, date } = difference;
  const { amount, currency } = bank ? difference.theirs! : getOnlyRecord(difference);
  return { id, key, date: (bank ?? payout)?.date ?? date, amount, currency };
}

function clearMatch(
  { rule, ours, theirs }: Match,
  differenceByRecord: Map<MoneyRecord, StoredDifference>,
): void {
  const [our, their] = [ours, theirs].map((records) =>
    records.map((record) => differenceByRecord.get(record)!),
  );
  const members = new Set([...our!, ...their!]);
  const isOneSided = theirs.length === 0;
  const isHalf = (one: StoredDifference): boolean =>
    one.kind === 'mismatch' && our!.includes(one) !== their!.includes(one);
  if ([...members].some(isHalf)) return;
  const days = [...members].map(({ date }) => date).sort();
  for (const difference of members) {
    const others =
      difference.kind === 'mismatch' || isOneSided ? [...members] : difference.ours ? their! : our!;
    difference.state = 'cleared';
    difference.counterpartDate = difference.date < days.at(-1)! ? days.at(-1)! : days[0]!;
    difference.rule = rule;
    difference.setApart = undefined;
    difference.settledWith = others.filter((one) => one !== difference).map(({ id, key }) => ({ id, key }));
  }
}

/**
 * Finds the real counterparts of records that were matched by hand, among what the rules have left. Only a reference
 * shows one, because a person often chooses between records of the same amount.
 */
function findRealCounterparts(
  byHand: MoneyRecord[],
  { left, candidates }: BankResult,
  settings: MatchSettings,
  options: BankOptions,
): Match[] {
  if (byHand.length === 0) return [];
  const isFree = (record: MoneyRecord): boolean => !candidates.has(record);
  const match = (ours: MoneyRecord[], lines: BankLine[]): Match[] =>
    matchBankLines(ours, lines, settings, { ...options, byReferenceOnly: true }).matches;
  const ours = byHand.filter((record) => !isBankLine(record));
  return [
    ...match(ours, left.lines.filter(isFree)),
    ...match(left.ours.filter(isFree), byHand.filter(isBankLine)),
  ];
}

/** Lists the records of these differences, and notes the difference of each. */
function listRecords(
  differences: StoredDifference[],
  settings: MatchSettings,
  differenceByRecord: Map<MoneyRecord, StoredDifference>,
): MoneyRecord[] {
  return differences.flatMap((difference) =>
    SIDES.flatMap((side) => {
      if (!difference[side]) return [];
      const record = toRecord(difference, difference[side], settings);
      differenceByRecord.set(record, difference);
      return record;
    }),
  );
}

/** Writes what the rules have concluded into the differences. */
function applyResult(
  { matches, mismatches, candidates, returns, setApart }: BankResult,
  settings: MatchSettings,
  differenceByRecord: Map<MoneyRecord, StoredDifference>,
): void {
  for (const match of matches) clearMatch(match, differenceByRecord);
  for (const pair of mismatches) {
    const [our, their] = [differenceByRecord.get(pair.ours)!, differenceByRecord.get(pair.theirs)!];
    if (our.kind === 'mismatch' || their.kind === 'mismatch') continue;
    linkPair(
      { ours: our, theirs: their, fields: findDifferingFields(pair.ours, pair.theirs, settings) },
      settings,
    );
  }
  for (const [record, others] of candidates) {
    const first = others.slice(0, MAX_CANDIDATES);
    differenceByRecord.get(record)!.candidates = first.map((other) =>
      toCandidate(differenceByRecord.get(other)!, other),
    );
  }
  for (const line of setApart) {
    const difference = differenceByRecord.get(line)!;
    if (difference.kind === 'mismatch') continue;
    difference.state = 'cleared';
    difference.setApart = true;
  }
  for (const [line, returned] of returns) differenceByRecord.get(line)!.candidates = returned;
}

/** Applies the rules for bank lines across keys and days. It changes each `after` in place, after `assignStates`. */
export async function settleBankLines(
  changes: KeyChange[],
  { resolvedIds, handMatches }: { resolvedIds: Set<string>; handMatches: HandMatches },
  daySettings: MatchSettings,
  profile: Profile,
  findKnown: (runDates: Map<BankLine, string>) => Promise<Known>,
): Promise<void> {
  const settings = { ...daySettings, compare: [], everySourceHasCurrency: false };
  const differenceByRecord = new Map<MoneyRecord, StoredDifference>();
  // What a person has signed off is no longer open, and must not put another match in doubt. A pair stays a pair.
  const pairedIds = new Set(
    changes.flatMap(({ before }) => before.flatMap(({ pairedWith }) => pairedWith?.id ?? [])),
  );
  const takesPart = ({ id }: StoredDifference): boolean => !resolvedIds.has(id) || pairedIds.has(id);
  const all = changes
    .flatMap(({ after }) => after)
    .filter(isMatchable)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const matchable = all.filter(takesPart);
  const records = listRecords(matchable, settings, differenceByRecord);
  const decided = all.filter((one) => !takesPart(one) && handMatches.has(one.id));
  const byHand = listRecords(decided, settings, differenceByRecord);
  const lines = records.filter(isBankLine);
  // Only a failed payout clears without a line.
  if (lines.length + byHand.length === 0 && profile.match !== 'payouts') return;

  const getRunDate = (record: MoneyRecord): string => differenceByRecord.get(record)!.date;
  const known = await findKnown(new Map(lines.map((line) => [line, getRunDate(line)])));
  const options = { ...profile, getRunDate };
  const ours = records.filter((record) => !isBankLine(record));
  const result = matchBankLines(ours, lines, settings, {
    ...options,
    knownToNameKey: lines.filter((line) => differenceByRecord.get(line)!.namesKey).concat(known.lines),
    knownPayouts: known.payouts,
    knownTransfers: known.transfers,
  });
  applyResult(result, settings, differenceByRecord);

  // A later run may not read the record that a line names, and must not set the line apart then.
  const isUnrelated = createSetApartTest(profile);
  for (const line of result.left.lines)
    if (result.namesKey.has(line) && isUnrelated(line)) differenceByRecord.get(line)!.namesKey = true;

  const real = findRealCounterparts(byHand, result, settings, options);
  for (const match of real) clearMatch(match, differenceByRecord);
  // Those matches by hand now lapse. Their lines are money that came twice, whatever their text.
  const settledIds = real.flatMap((match) => match.ours).map((record) => differenceByRecord.get(record)!.id);
  const lapsing = new Set(settledIds.flatMap((id) => handMatches.get(id) ?? []));
  for (const one of decided) if (one.theirs && lapsing.has(one.id)) one.namesKey = true;

  const explained = new Set(known.lines.map((line) => differenceByRecord.get(line)));
  const unexplained = matchable.filter(
    (one) => one.theirs && one.state === 'waiting' && !one.candidates && !one.namesKey && !explained.has(one),
  );
  setApartEarlyPayments(unexplained, profile);
}

/**
 * Orders the changes so that a job which dies between two keys loses nothing. Keys that reopen come first, because every
 * later run reads what is open. This day's own keys come next, because its next run finds the other keys through them.
 */
export function orderChanges(changes: KeyChange[], date: string): KeyChange[] {
  function rank({ before, after }: KeyChange): number {
    const uncleared = new Set(after.filter(({ state }) => state !== 'cleared').map(({ id }) => id));
    if (before.some(({ id, state }) => state === 'cleared' && uncleared.has(id))) return 0;
    return [...before, ...after].some((one) => one.date === date) ? 1 : 2;
  }
  const byRank = Map.groupBy(changes, rank);
  return [0, 1, 2].flatMap((one) => byRank.get(one) ?? []);
}
