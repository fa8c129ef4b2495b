import { addDays, DAY_MS, datesBetween } from '../../../shared/calendar.ts';
import { chunks } from '../../../shared/lists.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import { transfersKey } from '../keys.ts';
import { RETENTION_DAYS } from '../limits.ts';
import { createSetApartTest } from '../match/bank.ts';
import type { Comparison } from '../match/comparison.ts';
import { RETURN_DAYS } from '../match/returns.ts';
import { type BankLine, isBankLine, type Transfer, toTransfer } from '../model/bank.ts';
import { parseDecimal } from '../model/money.ts';
import type { Profile } from '../model/profile.ts';
import type { StoredProfile } from '../profiles.ts';

// Where debits are set apart, each day's transfers are kept, so that a debit which takes one back is no bill.

/** One day's transfers may be half as large as a reply from Redis can be. */
const DAYS_PER_READ = 2;
/** A statement may cover a month, so a line may be booked this long before its run. */
const STATEMENT_DAYS = 31;

const setsDebitsApart = ({ match, setApart }: Profile): boolean =>
  match !== 'payouts' && setApart?.debits === true;

function listTransfers({ matches, differences }: Comparison, profile: Profile): Transfer[] {
  const isUnrelated = createSetApartTest(profile);
  const unmatched = [...differences].flatMap(({ theirs }) => theirs ?? []).filter(isBankLine);
  return [
    ...matches.flatMap(({ theirs }) => theirs.filter(isBankLine)),
    ...unmatched.filter((line) => !isUnrelated(line)),
  ]
    .filter(({ amount }) => amount > 0n)
    .map(toTransfer);
}

export async function saveTransfers(
  redis: Redis,
  { name, settings }: StoredProfile,
  date: string,
  comparison: Comparison,
): Promise<void> {
  if (!setsDebitsApart(settings)) return;
  const json = JSON.stringify(listTransfers(comparison, settings));
  await redis.call(['SET', transfersKey(redis, name, date), json, 'PX', RETENTION_DAYS * DAY_MS]);
}

function listRunsBefore([{ bank }, runDate]: [BankLine, string]): string[] {
  const booked = [addDays(runDate, -STATEMENT_DAYS), bank.date, runDate].sort()[1]!;
  return datesBetween(addDays(booked, -RETURN_DAYS), runDate);
}

/** Finds the recent transfers that have the amount of a debit among these lines. Each line comes with its run's day. */
export async function findTransfers(
  redis: Redis,
  { name, settings }: StoredProfile,
  date: string,
  comparison: Comparison,
  lines: [BankLine, string][],
): Promise<Transfer[]> {
  const debits = lines.filter(([{ amount }]) => amount < 0n);
  if (!setsDebitsApart(settings) || debits.length === 0) return [];
  const amounts = new Set(debits.map(([{ amount }]) => -amount));
  const isWanted = ({ amount }: Transfer): boolean => amounts.has(parseDecimal(amount));
  const days = new Set(debits.flatMap(listRunsBefore));
  days.delete(date);
  let found = listTransfers(comparison, settings).filter(isWanted);
  for (const some of chunks([...days], DAYS_PER_READ)) {
    const keys = some.map((day) => transfersKey(redis, name, day));
    for (const json of await redis.call<(string | null)[]>(['MGET', ...keys]))
      if (json) found = found.concat(JSON.parse(json).filter(isWanted));
  }
  return found;
}
