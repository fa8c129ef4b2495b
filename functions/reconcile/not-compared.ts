import { advise } from './advice-wording.ts';
import { describeDoubtfulRows } from './doubtful-rows.ts';
import type { NotCompared } from './match/comparison.ts';
import { CURRENCY_NAME } from './model/column-words.ts';
import type { Profile } from './model/profile.ts';
import type { FieldNames } from './model/settings.ts';
import { mapSides, SIDES, type SideName, type Sides } from './model/sides.ts';
import { hasField, hasRecords } from './plan.ts';
import type { ReadSource } from './prefilter/prefilter.ts';
import { quote } from './sources/faults.ts';
import type { ColumnSample, Source } from './sources/source.ts';

// Finds the fields that a run did not compare, so that its report can say so.

/** How to recognise a currency or a status under another column name. Without these two, a match can hide missing money. */
const LOOKS_LIKE = new Map<string, { name: RegExp; isValue: (text: string) => boolean }>([
  [
    'currency',
    {
      name: CURRENCY_NAME,
      isValue: (text) => Intl.supportedValuesOf('currency').includes(text.toUpperCase()),
    },
  ],
  [
    'status',
    {
      name: /status|(^|_)(order|pay|payment|trade|txn|transaction)_?state$|状态|statut|estado/,
      isValue: (text) =>
        /^((un)?paid|refunded|success|succeeded|failed|cancell?ed|closed|已支付|未支付|已退款)$/i.test(text),
    },
  ],
]);

/** Finds the column that probably holds a field: by its first values where they show it, and otherwise by its name. */
function findProbableColumn(field: string, columns: ColumnSample[]): string | undefined {
  const { name, isValue } = LOOKS_LIKE.get(field) ?? {};
  if (!name || !isValue) return undefined;
  const hasSuchValues = ({ examples }: ColumnSample): boolean => {
    const first = examples.slice(0, 10);
    return first.filter(isValue).length > first.length / 2;
  };
  const named = columns.filter((column) => name.test(column.name));
  return (named.find(hasSuchValues) ?? columns.find(hasSuchValues) ?? named[0])?.name;
}

function describeMissing(
  field: string,
  side: SideName,
  sources: Source[],
  column: string | undefined,
): NotCompared {
  const labels = sources.map(({ label }) => label);
  if (column === undefined)
    return { field, sources: labels, ...advise((words) => words.missingColumn(quote(field), labels)) };
  const setting = JSON.stringify({ [side]: { columns: { [field]: column } } });
  const advice = advise(
    (words) => words.missingColumn(quote(field), labels) + words.probableColumn(quote(column), setting),
  );
  return { field, sources: labels, column, ...advice };
}

/** A sign such as `$` names no one currency. But two sides whose amounts have different signs are not plainly the same. */
function describeDifferentSigns(amount: string, sources: Sides<ReadSource[]>): NotCompared[] {
  const signs = mapSides((side) =>
    sources[side].flatMap(({ source }) =>
      source.currencySign ? { sign: quote(source.currencySign), label: source.label } : [],
    ),
  );
  const theirs = signs.theirs.find(({ sign }) => signs.ours.some((our) => our.sign !== sign));
  const ours = theirs && signs.ours.find(({ sign }) => sign !== theirs.sign);
  if (!ours) return [];
  const advice = advise((words) => words.differentSigns({ ours, theirs }));
  return [{ field: 'currency', sources: [ours.label, theirs.label], column: amount, ...advice }];
}

/** A notice that holds an amount, or a doubtful total, may be a damaged row, whose money nothing has checked. */
function describeDoubtfulLines(amount: string, read: Sides<ReadSource[]>): NotCompared[] {
  const tallies = amount ? [...read.ours, ...read.theirs].flatMap(({ tallies }) => tallies) : [];
  return tallies.flatMap(({ label, noticeWithAmount, doubtfulTotal }) =>
    [
      noticeWithAmount && advise((words) => words.noticeWithAmount(label, noticeWithAmount)),
      doubtfulTotal && advise((words) => words.doubtfulTotal(label, doubtfulTotal)),
    ].flatMap((advice) => (advice ? { field: 'amount', sources: [label], column: amount, ...advice } : [])),
  );
}

/** Lists the status, the currency and each compared field wherever records went unchecked in it. */
export function listNotCompared(
  names: FieldNames,
  profile: Partial<Profile>,
  read: Sides<ReadSource[]>,
  date: string | undefined,
): NotCompared[] {
  const sources = mapSides((side) => read[side].filter(hasRecords));
  const inUse = new Set([...names.key, names.amount, ...names.compare]);
  // What the profile names in `compare` was required of every source.
  const fields = [
    'currency',
    ...(inUse.has('status') ? [] : ['status']),
    ...(profile.compare ? [] : names.compare),
  ];

  const notCompared = fields.flatMap((field): NotCompared[] => {
    const missing = SIDES.flatMap((side) => {
      // A bank line has no columns but its amount and currency.
      const lacking = sources[side]
        .filter((one) => !hasField(one, field) && (field === 'currency' || !one.source.readStatements))
        .map(({ source }) => source);
      const byColumn = Map.groupBy(lacking, ({ columns, fields: offered }) =>
        findProbableColumn(
          field,
          columns.filter(({ name }) => offered?.includes(name) && !inUse.has(name)),
        ),
      );
      return [...byColumn].map(([column, alike]) => describeMissing(field, side, alike, column));
    });
    const sidesWithIt = SIDES.filter((side) => sources[side].some((one) => hasField(one, field))).length;
    if (field === 'status' && profile.compare)
      return sidesWithIt === 2 ? [{ field, sources: [], ...advise((words) => words.statusLeftOut) }] : [];
    // Where no source has the field, it is worth a mention only if a column seems to hold it.
    return sidesWithIt > 0 ? missing : missing.filter(({ column }) => column !== undefined);
  });
  return [
    ...describeDifferentSigns(names.amount, sources),
    ...describeDoubtfulLines(names.amount, read),
    ...(names.amount ? describeDoubtfulRows(names, profile, read, date) : []),
    ...notCompared,
  ];
}
