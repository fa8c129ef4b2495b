import {
  type BankLine,
  type Candidate,
  DEFAULT_WITHIN_DAYS,
  isPayout,
  MAX_CANDIDATES,
  type Transfer,
  toCandidate,
  toTransfer,
} from '../model/bank.ts';
import type { Difference } from '../model/difference.ts';
import type { Profile } from '../model/profile.ts';
import type { MoneyRecord } from '../model/record.ts';
import type { Sides } from '../model/sides.ts';
import { matchByAmountAndDate } from './amount-and-date.ts';
import type { Match, MatchSettings } from './comparison.ts';
import { matchFailedPayouts } from './failed-payouts.ts';
import { collectRecords } from './grouping.ts';
import { NameIndex } from './name-index.ts';
import { listNamedProviders, readWholeText } from './providers.ts';
import { type GetRunDate, matchByReference, type ReferenceResult } from './reference.ts';
import {
  matchReturnedOrders,
  type ReturnSearch,
  saysReturn,
  searchPayouts,
  searchTransfers,
} from './returns.ts';

// The rules for bank lines, in order: reference, amount and date, failed payouts, and then what is set apart. A day's
// run and the ledger both use them.

export type BankOptions = Pick<Profile, 'match' | 'withinDays' | 'setApart'> & {
  /** Without it, all records are of one run. */
  getRunDate?: GetRunDate;
  /** Leaves matching by amount to the ledger, which also knows the payouts and lines of other days. */
  byReferenceOnly?: boolean;
  /** Lines that are known to name a key, which may have been settled and so not be among our records. */
  knownToNameKey?: MoneyRecord[];
  /** The payouts and the transfers of other runs, which a debit may return. */
  knownPayouts?: Candidate[];
  knownTransfers?: Transfer[];
};

export type BankResult = {
  matches: Match[];
  mismatches: Sides<MoneyRecord>[];
  duplicates: Set<MoneyRecord>;
  /** The records that an unmatched record could belong to. */
  candidates: Map<MoneyRecord, MoneyRecord[]>;
  /** Debits that name nothing, with the payouts or transfers that they may return. */
  returns: Map<MoneyRecord, Candidate[]>;
  /** Lines that have nothing to do with our records, such as rent. */
  setApart: Set<MoneyRecord>;
  /** Lines that clearly name one of our keys, whether it is open or settled. */
  namesKey: Set<MoneyRecord>;
  /** The records that are in no match and no mismatch. */
  left: ReferenceResult['left'];
};

/** The bank's own references are long numbers, which an order number could equal by chance. */
export const readSearchedText = (line: BankLine, { match }: BankOptions): string =>
  match === 'payouts' ? readWholeText(line) : line.bank.text;

function createWordTest({ setApart: { words = [] } = {} }: BankOptions): (line: BankLine) => boolean {
  const index = new NameIndex<string>();
  for (const word of words) index.add(word, word);
  return (line) => words.length > 0 && index.find(readWholeText(line)).length > 0;
}

/** Makes the test for an unmatched line that names none of our records. */
export function createSetApartTest(options: BankOptions): (line: BankLine) => boolean {
  const { match, setApart = {} } = options;
  const hasWord = createWordTest(options);
  return (line) =>
    line.amount === 0n ||
    (match === 'payouts' && listNamedProviders(line).length === 0) ||
    (setApart.debits === true && line.amount < 0n && !saysReturn(line)) ||
    hasWord(line);
}

/** `related` are the lines that are not set apart. */
function createReturnSearch(ours: MoneyRecord[], related: BankLine[], options: BankOptions): ReturnSearch {
  const { match, knownPayouts = [], knownTransfers = [], withinDays = DEFAULT_WITHIN_DAYS } = options;
  return match === 'payouts'
    ? searchPayouts([...knownPayouts, ...ours.filter(isPayout).map(toCandidate)], withinDays)
    : searchTransfers([...knownTransfers, ...related.filter(({ amount }) => amount > 0n).map(toTransfer)]);
}

/** The profile's words decide for a debit that could be a return, such as a transfer to another account. */
function findReturns(
  ours: MoneyRecord[],
  lines: BankLine[],
  unrelated: Set<BankLine>,
  options: BankOptions,
): BankResult['returns'] {
  const returns: BankResult['returns'] = new Map();
  const hasWord = createWordTest(options);
  const debits = [...unrelated].filter((line) => line.amount < 0n && !hasWord(line));
  if (debits.length === 0) return returns;
  const search = createReturnSearch(
    ours,
    lines.filter((line) => !unrelated.has(line)),
    options,
  );
  for (const [debit, returned] of search(debits)) {
    // What this run has may be known from the ledger too.
    const found = new Map(returned.map((one) => [`${one.date} ${one.key} ${one.amount}`, one]));
    const first = [...found.keys()].sort().slice(0, MAX_CANDIDATES);
    if (first.length > 0)
      returns.set(
        debit,
        first.map((name) => found.get(name)!),
      );
  }
  return returns;
}

export function matchBankLines(
  ours: MoneyRecord[],
  lines: BankLine[],
  settings: MatchSettings,
  options: BankOptions,
): BankResult {
  const { match, withinDays = DEFAULT_WITHIN_DAYS, getRunDate = () => '', byReferenceOnly } = options;
  const readText = (line: BankLine): string => readSearchedText(line, options);
  const byReference = matchByReference(ours, lines, settings, readText, getRunDate);
  const { mismatches, duplicates, named, unclear } = byReference;
  const clearlyNamed = [...named].filter(([line]) => !unclear.has(line));
  const namesKey = new Set([...clearlyNamed.map(([line]) => line), ...(options.knownToNameKey ?? [])]);
  let { matches, left } = byReference;
  let candidates: BankResult['candidates'] = new Map();
  const isUnrelated = createSetApartTest(options);
  function take(found: Match[]): void {
    if (found.length === 0) return;
    const taken = collectRecords(found);
    const isLeft = (record: MoneyRecord): boolean => !taken.has(record);
    matches = matches.concat(found);
    left = { ours: left.ours.filter(isLeft), lines: left.lines.filter(isLeft) };
  }

  if (match === 'payouts' && !byReferenceOnly) {
    // A line that names a payout is about that payout, so neither of them is given another partner. But a line that
    // takes a payout back shows that it did come, perhaps in a line that names nothing.
    const namedPayouts = clearlyNamed.flatMap(([line, records]) =>
      records.filter(({ amount }) => amount < 0n === line.amount < 0n),
    );
    const reserved = new Set([...namesKey, ...namedPayouts]);
    const isFree = (record: MoneyRecord): boolean => !reserved.has(record);
    const takeByAmount = (): void => {
      const payouts = left.ours.filter(isPayout).filter(isFree);
      const byAmount = matchByAmountAndDate(payouts, left.lines.filter(isFree), withinDays);
      take(byAmount.matches);
      candidates = byAmount.candidates;
    };
    takeByAmount();
    const failed = matchFailedPayouts(left.ours.filter(isPayout));
    take(failed);
    // With a failed payout gone, it may be clear whose line another of its amount is.
    if (failed.length > 0) takeByAmount();
  } else if (!byReferenceOnly && clearlyNamed.length > 0) {
    const unnamed = left.lines.filter(
      (line) => !named.has(line) && !namesKey.has(line) && !isUnrelated(line),
    );
    take(matchReturnedOrders(clearlyNamed, left.ours, unnamed));
  }
  const ourLeft = new Set(named.size > 0 ? left.ours : []);
  for (const line of left.lines) {
    const records = named.get(line);
    if (!records?.length || candidates.has(line)) continue;
    candidates.set(line, records);
    for (const record of records.filter((one) => ourLeft.has(one))) {
      if (!candidates.has(record)) candidates.set(record, []);
      candidates.get(record)!.push(line);
    }
  }

  const unrelated = left.lines.filter(
    (line) => !named.has(line) && !namesKey.has(line) && !candidates.has(line) && isUnrelated(line),
  );
  const returns = findReturns(ours, lines, new Set(unrelated), options);
  const setApart = new Set(unrelated.filter((line) => !returns.has(line)));
  return { matches, mismatches, duplicates, candidates, returns, setApart, namesKey, left };
}

/**
 * Gives bank lines to the records of ours that nothing else has matched, and returns the new list of differences.
 * `absent` are our records that should have moved no money.
 */
export function addBankLines(
  differences: Difference[],
  absent: MoneyRecord[],
  lines: BankLine[],
  settings: MatchSettings,
  options: BankOptions,
): { matches: Match[]; differences: Difference[] } {
  const unmatched = differences.filter(({ theirs }) => !theirs).map(({ ours }) => ours!);
  const result = matchBankLines(unmatched.concat(absent), lines, settings, options);
  const { duplicates, setApart, namesKey, candidates, returns } = result;
  const ourLeft = new Set(result.left.ours);

  const left = differences.filter(({ ours, theirs }) => theirs || ourLeft.has(ours!));
  for (const pair of result.mismatches) left.push({ kind: 'mismatch', ...pair });
  for (const line of result.left.lines) {
    const kind = duplicates.has(line) ? 'duplicate' : 'onlyTheirs';
    const difference: Difference = { kind, ours: undefined, theirs: line };
    if (setApart.has(line)) difference.carried = 'setApart';
    if (namesKey.has(line)) difference.namesKey = true;
    if (returns.has(line)) difference.candidates = returns.get(line);
    left.push(difference);
  }
  for (const difference of candidates.size > 0 ? left : []) {
    const found = difference.kind !== 'mismatch' && candidates.get((difference.ours ?? difference.theirs)!);
    if (found) difference.candidates = found.slice(0, MAX_CANDIDATES).map(toCandidate);
  }
  return { matches: result.matches, differences: left };
}
