import type { MatchSettings } from './match/comparison.ts';
import { NO_CURRENCY } from './model/currency.ts';
import type { Profile } from './model/profile.ts';
import {
  type FieldNames,
  findFieldOfColumn,
  listShownColumns,
  resolveFieldNames,
  resolveSourceSettings,
} from './model/settings.ts';
import { getOtherSide, mapSides, SIDES, type SideName, type Sides } from './model/sides.ts';
import { addTallies } from './model/totals.ts';
import type { PlannedSource, ReadSource } from './prefilter/prefilter.ts';
import type { Source } from './sources/source.ts';
import { mayHoldClues } from './sources/table/clue-columns.ts';

// Decides which fields a run compares.

/** Lists the fields that at least one source of each side offers. A side with no records and no columns is ignored. */
function listFieldsOnBothSides(sources: Sides<Source[]>): string[] {
  const offers = SIDES.map((side) => sources[side].flatMap(({ fields }) => (fields ? [fields] : [])))
    .filter((lists) => lists.length > 0)
    .map((lists) => new Set(lists.flat()));
  return [...(offers[0] ?? [])].filter((field) => offers.every((offer) => offer.has(field)));
}

const hasChargebacks = ({ format, fields }: Source): boolean =>
  ['stripe', 'adyen', 'paypal'].includes(format) && Boolean(fields?.includes('status'));

/** Lists the columns of a plain table that may hold clues and go uncompared: the profile leaves them out, or the other side lacks them. */
function listUnchecked(
  { tables: [table] = [] }: Source,
  others: Source[],
  { key, amount, compare }: FieldNames,
): string[] {
  if (!table || table.layout.provider) return [];
  return table.layout.header.filter((column) => {
    const field = findFieldOfColumn(table.settings, column);
    if (key.includes(field) || field === amount || !mayHoldClues(column, field)) return false;
    return !compare.includes(field) || others.some(({ fields }) => !fields?.includes(field));
  });
}

/** Names the run's fields, and says which of them to ask of each source. */
export function planRequests(
  sources: Sides<Source[]>,
  profile: Partial<Profile>,
  date: string | undefined,
): { names: FieldNames; planned: Sides<PlannedSource[]> } {
  const names = resolveFieldNames(profile, listFieldsOnBothSides(sources));
  const findUnchecked = (source: Source, side: SideName): string[] =>
    listUnchecked(source, sources[getOtherSide(side)], names);
  const comparesClues = SIDES.every((side) =>
    sources[side].some((source) => source.format === 'pushed' || findUnchecked(source, side).length > 0),
  );
  const plan = (source: Source, side: SideName): PlannedSource => {
    const offersField = (field: string): boolean => source.fields?.includes(field) ?? true;
    // A field that the profile names is required, so a source that lacks it is refused.
    const compare = profile.compare ? [...names.compare] : names.compare.filter(offersField);
    // A chargeback and its reversal cancel only if they are known for what they are.
    if (hasChargebacks(source) && ![...names.key, ...compare].includes('status')) compare.push('status');
    const request = {
      names: { ...names, compare },
      side,
      date,
      timeZone: profile.timeZone ?? 'UTC',
      unchecked: findUnchecked(source, side),
      comparesClues,
    };
    return { source, request, hasCurrency: offersField('currency') };
  };
  return { names, planned: mapSides((side) => sources[side].map((source) => plan(source, side))) };
}

export const hasRecords = ({ tallies }: ReadSource): boolean => addTallies(tallies).records > 0;

/** A source also has currencies if each of its amounts turned out to have a code beside it. */
export function hasField(read: ReadSource, field: string): boolean {
  if (read.source.fields?.includes(field)) return true;
  const currencies = Object.keys(addTallies(read.tallies).totals);
  return field === 'currency' && currencies.length > 0 && !currencies.includes(NO_CURRENCY);
}

export function resolveMatchSettings(
  names: FieldNames,
  profile: Partial<Profile>,
  read: Sides<ReadSource[]>,
): MatchSettings {
  const { tolerance, group, ours, theirs } = profile;
  const listShown = (side: SideName): string[] =>
    read[side].flatMap(({ source }) => listShownColumns(resolveSourceSettings(profile, side, source.name)));
  const withRecords = [...read.ours, ...read.theirs].filter(hasRecords);
  const everySourceHasCurrency = withRecords.every((source) => hasField(source, 'currency'));
  return {
    ...names,
    tolerance,
    group,
    dateOrder: ours?.dateOrder ?? theirs?.dateOrder,
    everySourceHasCurrency,
    shown: mapSides((side) => [...new Set(listShown(side))].filter((name) => !names.compare.includes(name))),
  };
}

/** Lists the fields that were compared wherever both records had them. */
export function listCompared(names: FieldNames, read: Sides<ReadSource[]>): string[] {
  const hasCurrency = (side: SideName): boolean =>
    read[side].some((one) => hasField(one, 'currency')) || read[side].every(({ source }) => !source.fields);
  return [names.amount, ...(SIDES.every(hasCurrency) ? ['currency'] : []), ...names.compare].filter(Boolean);
}
