import { haveSameFields } from '../model/decoded-record.ts';
import type { MoneyRecord } from '../model/record.ts';
import { mapSides, type Sides } from '../model/sides.ts';
import type { MatchSettings } from './comparison.ts';
import { listValues } from './fields.ts';

// Helpers with which a rule finds the records that could belong together. They group records and never try every
// pair, because one key may have thousands of records.

export type Records = Sides<MoneyRecord[]>;

/** A quicker `flatMap`. The rules call it several times for each key, and there may be a million keys. */
export function takeFromEach<Item>(items: readonly Item[], take: (item: Item) => Records[]): Records[] {
  const taken = [];
  for (const item of items) for (const set of take(item)) taken.push(set);
  return taken;
}

/** Splits records by a label, and keeps the sets that have records on both sides. */
export function splitBy(records: Records, getLabel: (record: MoneyRecord) => unknown): Records[] {
  const { ours, theirs } = records;
  // Most keys have one record of ours, and that needs no map.
  if (ours.length === 1) {
    const label = getLabel(ours[0]!);
    const alike = theirs.filter((record) => getLabel(record) === label);
    return alike.length > 0 ? [{ ours, theirs: alike }] : [];
  }
  const theirsByLabel = Map.groupBy(theirs, getLabel);
  return takeFromEach([...Map.groupBy(ours, getLabel)], ([label, ours]) => {
    const theirs = theirsByLabel.get(label);
    return theirs ? [{ ours, theirs }] : [];
  });
}

/** Pairs our first record with their first, and so on, until one side runs out. */
export const pairInOrder = ({ ours, theirs }: Records): Records[] =>
  ours.slice(0, theirs.length).map((record, at) => ({ ours: [record], theirs: [theirs[at]!] }));

/** Gives every record of these sets, of both sides. */
export function collectRecords(sets: Records[]): Set<MoneyRecord> {
  const records = new Set<MoneyRecord>();
  for (const { ours, theirs } of sets) for (const record of ours.concat(theirs)) records.add(record);
  return records;
}

/** Gives the records that are in none of the `taken` sets. */
export function removeTaken(records: Records, taken: Records[]): Records {
  if (taken.length === 0) return records;
  const gone = collectRecords(taken);
  return mapSides((side) => records[side].filter((record) => !gone.has(record)));
}

/**
 * Calls `take` with each set of records that agree in their currency and fields, and collects what it takes.
 *
 * Records of different sources may have different fields. Those that have the most fields in common are offered first,
 * so that a record which lacks a field cannot take the counterpart of a record which has it.
 */
export function takeAmongAgreeing(
  records: Records,
  settings: MatchSettings,
  take: (agreeing: Records) => Records[],
): Records[] {
  const all = records.ours.concat(records.theirs);
  const first = all[0]!;
  // Usually all the records agree, and then nothing needs decoding.
  if (all.every((one) => one.currency === first.currency && haveSameFields(one, first))) return take(records);

  const values = new Map(all.map((record) => [record, listValues(record, settings)]));
  const findPresent = (record: MoneyRecord): number[] =>
    values.get(record)!.flatMap((value, at) => (value === undefined ? [] : at));
  const groups = mapSides((side) => [
    ...Map.groupBy(records[side], (record) => findPresent(record).join()).values(),
  ]);
  const combinations = groups.ours.flatMap((ours) =>
    groups.theirs.map((theirs) => {
      const shared = findPresent(ours[0]!).filter((at) => values.get(theirs[0]!)![at] !== undefined);
      return { ours, theirs, shared };
    }),
  );

  let taken: Records[] = [];
  for (const { shared, ...both } of combinations.sort((a, b) => b.shared.length - a.shared.length)) {
    const joinSharedValues = (record: MoneyRecord): string =>
      JSON.stringify(shared.map((at) => values.get(record)![at]));
    taken = taken.concat(splitBy(removeTaken(both, taken), joinSharedValues).flatMap(take));
  }
  return taken;
}

/** Tells whether each record of ours agrees with each of theirs in the currency and fields that both have. */
export function allAgree(records: Records, settings: MatchSettings): boolean {
  const rows = mapSides((side) => records[side].map((record) => listValues(record, settings)));
  return rows.ours[0]!.every((_, at) => {
    const { ours, theirs } = mapSides((side) => rows[side].flatMap((row) => row[at] ?? []));
    return ours.length === 0 || theirs.length === 0 || new Set([...ours, ...theirs]).size === 1;
  });
}
