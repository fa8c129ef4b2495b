import { addDays, DAY_MS, datesBetween } from '../../../shared/calendar.ts';
import { chunks } from '../../../shared/lists.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import { referencesKey } from '../keys.ts';
import { RETENTION_DAYS } from '../limits.ts';
import { createSetApartTest, readSearchedText } from '../match/bank.ts';
import type { Comparison } from '../match/comparison.ts';
import { NameIndex } from '../match/name-index.ts';
import {
  type BankLine,
  type Candidate,
  isBankLine,
  isPayout,
  type Transfer,
  toCandidate,
} from '../model/bank.ts';
import type { Profile } from '../model/profile.ts';
import { splitKey } from '../model/record.ts';
import type { StoredProfile } from '../profiles.ts';
import { readFirstKeyPart } from './difference.ts';
import { findTransfers, saveTransfers } from './known-transfers.ts';
import type { KeyChange } from './store.ts';

// The ledger forgets an order or a payout once it is matched, but the bank may return it days later. Each day's
// references and payouts are therefore kept, so that a later line which returns one is never taken for a bill.

/** A direct debit can be taken back for eight weeks. */
const REMEMBERED_DAYS = 60;
/** A payout may be in the report of a later day than its bank lines are. */
const LATE_PAYOUT_DAYS = 31;
const DAYS_PER_READ = 16;

type KeptDay = { references: string[]; payouts: Candidate[] };

/** The lines that name a record of their own run or of the days before it, and the payouts and transfers of the days around them. */
export type Known = { lines: BankLine[]; payouts: Candidate[]; transfers: Transfer[] };

const setsLinesApart = ({ match, setApart }: Profile): boolean =>
  match === 'payouts' || Boolean(setApart?.words || setApart?.debits);

/** Lists the day's records that a bank line has settled, or may settle later. */
function describeDay({ matches, differences }: Comparison): KeptDay {
  const records = [
    ...matches.flatMap(({ ours, theirs }) => (theirs.some(isBankLine) ? ours : [])),
    ...[...differences].flatMap(({ ours, theirs }) => (ours && (!theirs || theirs.bank) ? ours : [])),
  ];
  const references = records.flatMap(({ key, payout }) => payout?.references ?? splitKey(key)[0]!);
  return { references: [...new Set(references)], payouts: records.filter(isPayout).map(toCandidate) };
}

/** An order may be paid long after its own day. */
const listSettledOrders = (changes: KeyChange[], date: string, { settings }: Comparison): string[] =>
  changes
    .flatMap(({ after }) => after)
    .filter(
      ({ ours, settledWith, counterpartDate }) =>
        ours && !ours.payout && settledWith && counterpartDate === date,
    )
    .map(({ key }) => readFirstKeyPart(key, settings));

export async function saveReferences(
  redis: Redis,
  profile: StoredProfile,
  date: string,
  comparison: Comparison,
  changes: KeyChange[],
): Promise<void> {
  const { name, settings } = profile;
  if (!setsLinesApart(settings)) return;
  const { references, payouts } = describeDay(comparison);
  const all = new Set([...references, ...listSettledOrders(changes, date, comparison)]);
  const json = JSON.stringify({ references: [...all], payouts } satisfies KeptDay);
  await redis.call(['SET', referencesKey(redis, name, date), json, 'PX', RETENTION_DAYS * DAY_MS]);
  await saveTransfers(redis, profile, date, comparison);
}

/** `runDates` gives each line's run. */
export async function findKnown(
  redis: Redis,
  profile: StoredProfile,
  date: string,
  comparison: Comparison,
  runDates: Map<BankLine, string>,
): Promise<Known> {
  const { name, settings } = profile;
  const known: Known = { lines: [], payouts: [], transfers: [] };
  if (!setsLinesApart(settings)) return known;
  // With payouts, any line matters, because it could also settle another payout by its amount.
  const matters = settings.match === 'payouts' ? () => true : createSetApartTest(settings);
  const lines = [...runDates].filter(([line]) => matters(line));
  if (lines.length === 0) return known;
  known.transfers = await findTransfers(redis, profile, date, comparison, lines);

  const daysByReference = new NameIndex<string>();
  function addDay(day: string, { references, payouts }: KeptDay): void {
    for (const reference of references) daysByReference.add(reference, day);
    known.payouts = known.payouts.concat(payouts);
  }
  addDay(date, describeDay(comparison));
  const laterDays = settings.match === 'payouts' ? LATE_PAYOUT_DAYS : 0;
  const listDays = (day: string): string[] =>
    datesBetween(addDays(day, -REMEMBERED_DAYS), addDays(day, laterDays));
  const days = new Set([...new Set(lines.map(([, day]) => day))].flatMap(listDays));
  days.delete(date);
  for (const some of chunks([...days], DAYS_PER_READ)) {
    const keys = some.map((day) => referencesKey(redis, name, day));
    const values = await redis.call<(string | null)[]>(['MGET', ...keys]);
    for (const [at, json] of values.entries()) if (json) addDay(some[at]!, JSON.parse(json));
  }

  const namesKnown = ([line, runDate]: [BankLine, string]): boolean =>
    daysByReference
      .find(readSearchedText(line, settings))
      .flat()
      .some((day) => day <= runDate && addDays(day, REMEMBERED_DAYS) >= runDate);
  return { ...known, lines: lines.filter(namesKnown).map(([line]) => line) };
}
