import { type BankLine, MAX_CANDIDATES } from '../model/bank.ts';
import { currenciesConflict } from '../model/currency.ts';
import { type MoneyRecord, splitKey, sumRecords } from '../model/record.ts';
import type { Sides } from '../model/sides.ts';
import type { Match, MatchSettings } from './comparison.ts';
import { collectRecords } from './grouping.ts';
import { matchKey } from './match.ts';
import { NameIndex } from './name-index.ts';
import { mayBeChance } from './short-numbers.ts';

/** Our records of one order or payout. */
type Key = {
  name: string;
  /** Those that no line has settled yet. */
  open: MoneyRecord[];
  /** How many lines name it. */
  mentions: number;
  /** The lines that settled it, where it has several. */
  settledBy?: MoneyRecord[];
};

/** A bank line and the keys that it names. It is unclear if a word could be either of two keys, or no key at all. */
type LineWithKeys = { line: BankLine; keys: Key[]; isUnclear: boolean; isSettled: boolean };

export type ReferenceResult = {
  matches: Match[];
  mismatches: Sides<MoneyRecord>[];
  /** The records that are in no match and no mismatch. */
  left: { ours: MoneyRecord[]; lines: BankLine[] };
  /** Lines that pay again what another line has settled. */
  duplicates: Set<MoneyRecord>;
  /** For each line that is left and names keys, the first of their records that no line has settled. */
  named: Map<BankLine, MoneyRecord[]>;
  /** Those of the named lines in which a word could be either of two keys, or no key at all. */
  unclear: Set<MoneyRecord>;
};

/** Gives the day of the run that brought a record. */
export type GetRunDate = (record: MoneyRecord) => string;

function indexKeys(ours: MoneyRecord[]): { keys: Map<string, Key>; index: NameIndex<Key> } {
  const index = new NameIndex<Key>();
  const keys = new Map<string, Key>();
  for (const record of ours) {
    // Of a key with several parts, a customer knows only the first.
    const name = splitKey(record.key)[0]!;
    let key = keys.get(name);
    if (key) key.open.push(record);
    else {
      key = { name, open: [record], mentions: 0 };
      keys.set(name, key);
      if (!record.payout) index.add(name, key);
    }
    for (const reference of record.payout?.references ?? []) index.add(reference, key);
  }
  return { keys, index };
}

function findKeys(line: BankLine, text: string, index: NameIndex<Key>): LineWithKeys {
  const found = index.find(text).map((alike) => {
    const exact = alike.length > 1 ? alike.filter(({ name }) => text.includes(name)) : alike;
    return exact.length === 1 ? exact : alike;
  });
  // A payout may be named by two of its references.
  let keys = found.length === 1 ? found[0]! : [...new Set(found.flat())];
  const certain = keys.filter(({ name }) => !mayBeChance(name, text));
  // Beside a certain key, a doubtful one counts only if the line pays for them all.
  if (certain.length > 0 && certain.length < keys.length) {
    const ours = keys.flatMap(({ open }) => open);
    if (!paysFor(line, ours)) keys = certain;
  }
  const isUnclear = found.some(({ length }) => length > 1) || (keys.length > 0 && certain.length === 0);
  if (certain.length > 0) for (const key of keys) key.mentions++;
  return { line, keys, isUnclear, isSettled: false };
}

/** A line can become a match on its own day, and on each later day that brings a record or a line of a key that it names. */
function groupByDay(lines: LineWithKeys[], getRunDate: GetRunDate): [string, LineWithKeys[]][] {
  const daysOfKey = new Map<Key, Set<string>>();
  for (const { line, keys } of lines) {
    for (const key of keys)
      daysOfKey.set(key, (daysOfKey.get(key) ?? new Set(key.open.map(getRunDate))).add(getRunDate(line)));
  }
  const byDay = new Map<string, LineWithKeys[]>();
  for (const entry of lines) {
    for (const day of new Set(entry.keys.flatMap((key) => [...daysOfKey.get(key)!]))) {
      if (day < getRunDate(entry.line)) continue;
      if (!byDay.has(day)) byDay.set(day, []);
      byDay.get(day)!.push(entry);
    }
  }
  return [...byDay].sort(([a], [b]) => a.localeCompare(b));
}

const paysFor = (line: MoneyRecord, ours: MoneyRecord[]): boolean =>
  sumRecords(ours) === line.amount &&
  ours.every(({ currency, absent }) => !absent && !currenciesConflict(currency, line.currency));

/** Nearly every order is one record and has one line. Settling those first spares them all the work below. */
function matchPlainPairs(lines: LineWithKeys[]): Match[] {
  const matches: Match[] = [];
  for (const entry of lines) {
    const { line, keys } = entry;
    const key = keys[0];
    if (entry.isUnclear) continue;
    if (keys.length !== 1 || key!.mentions > 1 || key!.open.length > 1 || !paysFor(line, key!.open)) continue;
    matches.push({ rule: 'reference', ours: key!.open, theirs: [line] });
    key!.open = [];
    entry.isSettled = true;
  }
  return matches;
}

/** Groups the unsettled lines that name exactly one open key by that key. */
function groupByOnlyKey(
  lines: LineWithKeys[],
  listOpen: (key: Key) => MoneyRecord[],
): Map<Key, LineWithKeys[]> {
  const byKey = new Map<Key, LineWithKeys[]>();
  for (const entry of lines) {
    if (entry.isSettled) continue;
    const [key, other] = entry.keys.filter((one) => listOpen(one).length > 0);
    if (!key || other) continue;
    if (byKey.has(key)) byKey.get(key)!.push(entry);
    else byKey.set(key, [entry]);
  }
  return byKey;
}

/** Settles what one day's lines can, among our records that had come by that day. */
function matchDay(
  lines: LineWithKeys[],
  listOpen: (key: Key) => MoneyRecord[],
  settings: MatchSettings,
): Match[] {
  const matches: Match[] = [];
  function settle(keys: Key[], entries: LineWithKeys[], found: Match[]): void {
    const taken = collectRecords(found);
    for (const key of keys) key.open = key.open.filter((record) => !taken.has(record));
    for (const entry of entries) {
      entry.isSettled = taken.has(entry.line);
      for (const key of entry.isSettled ? keys : []) {
        key.settledBy ??= [];
        key.settledBy.push(entry.line);
      }
    }
    for (const match of found) matches.push(match);
  }

  function matchOneKey(): void {
    for (const [key, entries] of groupByOnlyKey(lines, listOpen)) {
      const records = { ours: listOpen(key), theirs: entries.map(({ line }) => line) };
      const found = matchKey(records, settings).matches.map(
        (match): Match => (match.rule === 'equal' ? { ...match, rule: 'reference' } : match),
      );
      settle([key], entries, found);
    }
  }

  matchOneKey();
  for (const entry of lines) {
    if (entry.isSettled) continue;
    const keys = entry.keys.filter((key) => listOpen(key).length > 0);
    const ours = keys.flatMap(listOpen);
    if (keys.length > 1 && paysFor(entry.line, ours))
      settle(keys, [entry], [{ rule: 'reference', ours, theirs: [entry.line] }]);
  }
  // What has just been settled may leave another line with only one open key.
  matchOneKey();
  return matches;
}

/**
 * Matches bank lines with the orders or payouts that their texts name. It goes through the days in order, so that a
 * match never depends on a later day, and the ledger need not look at it again.
 */
export function matchByReference(
  ours: MoneyRecord[],
  lines: BankLine[],
  settings: MatchSettings,
  readText: (line: BankLine) => string,
  getRunDate: GetRunDate,
): ReferenceResult {
  const { keys, index } = indexKeys(ours);
  const entries = lines.map((line) => findKeys(line, readText(line), index));
  const plainMatches = matchPlainPairs(entries);
  const others = entries.filter(({ isSettled }) => !isSettled);
  const clear = others.filter(({ isUnclear }) => !isUnclear);
  const otherMatches = groupByDay(clear, getRunDate).flatMap(([day, ofDay]) =>
    matchDay(
      ofDay,
      ({ open }) => open.filter((record) => !record.absent && getRunDate(record) <= day),
      settings,
    ),
  );

  const mismatches: Sides<MoneyRecord>[] = [];
  for (const [key, ofKey] of groupByOnlyKey(clear, ({ open }) => open)) {
    const { differences } = matchKey({ ours: key.open, theirs: ofKey.map(({ line }) => line) }, settings);
    for (const { ours, theirs } of differences) if (ours && theirs) mismatches.push({ ours, theirs });
  }

  const paired = new Set(mismatches.flatMap(({ ours, theirs }) => [ours, theirs]));
  const left = others.filter(({ line, isSettled }) => !isSettled && !paired.has(line));
  const withKeys = left.filter(({ keys }) => keys.length > 0);
  const repeatsPayment = ({ line, keys }: LineWithKeys): boolean =>
    keys.every(
      ({ open, settledBy = [] }) =>
        open.length === 0 && settledBy.some(({ amount }) => amount === line.amount),
    );
  const ourLeft: MoneyRecord[] = [];
  for (const { open } of keys.values())
    for (const record of open) if (!paired.has(record)) ourLeft.push(record);
  return {
    matches: plainMatches.concat(otherMatches),
    mismatches,
    left: { ours: ourLeft, lines: left.map(({ line }) => line) },
    duplicates: new Set(withKeys.filter(repeatsPayment).map(({ line }) => line)),
    named: new Map(
      withKeys.map(({ line, keys }) => [line, keys.flatMap(({ open }) => open.slice(0, MAX_CANDIDATES))]),
    ),
    unclear: new Set(withKeys.filter(({ isUnclear }) => isUnclear).map(({ line }) => line)),
  };
}
