import type { NotCompared } from './match/comparison.ts';
import { parseDecimal } from './model/money.ts';
import type { Profile, SourceSettings } from './model/profile.ts';
import {
  type FieldNames,
  findFieldOfColumn,
  listShownColumns,
  normalizeName,
  resolveSourceSettings,
} from './model/settings.ts';
import { SIDES, type SideName, type Sides } from './model/sides.ts';
import { addTallies } from './model/totals.ts';
import { hasField, hasRecords } from './plan.ts';
import type { ReadSource } from './prefilter/prefilter.ts';
import { quote } from './sources/faults.ts';
import { findFormat } from './sources/formats/index.ts';
import type { Clue } from './sources/source.ts';
import { findStrayDay } from './sources/stray-days.ts';

// Finds rows whose money a run may have misread or passed over, so that its verdict is amber at best.

/** Groups the clues of one kind by column. Their texts are sorted, because threads find them in any order. */
function listTextsByColumn(clues: Clue[], ...kinds: Clue['kind'][]): [column: string, texts: string[]][] {
  const byColumn = Map.groupBy(
    clues.filter(({ kind }) => kinds.includes(kind)),
    ({ column }) => column,
  );
  return [...byColumn.keys()]
    .sort()
    .map((column) => [column, [...new Set(byColumn.get(column)!.map(({ text }) => text))].sort()]);
}

const hasNegativeRows = ({ clues = [] }: ReadSource): boolean =>
  clues.some(({ kind }) => kind === 'negative');

const MAX_LISTED_TEXTS = 10;

/** A table of theirs may list refunds, debits, or attempts that took no money. Each such row pays its order. */
function describeFalsePayments(read: ReadSource, settings: SourceSettings, clues: Clue[]): NotCompared[] {
  const { label, readStatements: isBank } = read.source;
  const describe = (
    field: string,
    kinds: Clue['kind'][],
    advise: (column: string, texts: string[]) => [advice: string, setting: SourceSettings],
  ): NotCompared[] =>
    listTextsByColumn(clues, ...kinds).map(([column, all]) => {
      const texts = all.slice(0, MAX_LISTED_TEXTS);
      const [advice, theirs] = advise(column, texts);
      const message = `The column ${quote(column)} of ${label} was not compared, so rows that say ${texts.map(quote).join(' or ')} were read as payments. ${advice} add this to the profile: ${JSON.stringify({ theirs })}`;
      return { field, sources: [label], column, message };
    });

  // Where amounts have signs, a positive "debit" is a kind of card. At a bank, a positive refund is one that we got.
  const outgoing: Clue['kind'][] = hasNegativeRows(read) ? [] : ['debit'];
  const adviseIfPaid = (column: string): string =>
    `map that to "paid" in their "values.${findFieldOfColumn(settings, column)}".`;
  // A bank lists a return as a line of its own, so `refundedWhen` does not suit it.
  const unpaid: Clue['kind'][] = ['failed', 'otherStatus', ...(isBank ? ['refundedStatus' as const] : [])];
  return [
    ...describe('status', unpaid, (column, texts) => [
      `If they are, ${adviseIfPaid(column)} If they moved no money,`,
      { except: { [column]: texts } },
    ]),
    ...describe('status', isBank ? [] : ['refundedStatus'], (column, texts) => [
      'If each is a payment that was refunded in full,',
      { columns: { status: column }, refundedWhen: texts },
    ]),
    // Nothing in a table tells a debit card from a debit.
    ...describe('direction', isBank ? outgoing : [...outgoing, 'refund'], (column, texts) => [
      `If they are, as when that is a kind of card, ${adviseIfPaid(column)} If that money went out, map the other values to "in" too, and`,
      {
        columns: { direction: column },
        values: { direction: Object.fromEntries(texts.map((text) => [text, 'out'])) },
      },
    ]),
  ];
}

/** A status that we do not know may well mean paid, unless its column has another word for that. */
function dropUnprovenStatuses(clues: Clue[]): Clue[] {
  const withPaid = new Set(clues.filter(({ kind }) => kind === 'paidStatus').map(({ column }) => column));
  return clues.filter(({ kind, column }) => kind !== 'otherStatus' || withPaid.has(column));
}

function describeDebitMarks({ source: { label }, clues = [] }: ReadSource): NotCompared[] {
  return listTextsByColumn(clues, 'debitMark').map(([column, [mark]]) => {
    const message = `Every amount in the column ${quote(column)} of ${label} is marked ${quote(mark!)}, and was read as a payment. If it is one, set "negate" to false. If that money went out, add this to the profile: {"theirs":{"negate":true}}`;
    return { field: 'direction', sources: [label], column, message };
  });
}

/** Tells whether a source gives refunds as records of their own. A column of refunded amounts then only repeats them. */
function listsRefunds(read: ReadSource, { negate, columns }: SourceSettings): boolean {
  const totals = Object.values(addTallies(read.tallies).totals);
  const isOutgoing =
    Boolean(negate || columns?.direction) || totals.some((total) => parseDecimal(total) < 0n);
  return isOutgoing || hasNegativeRows(read);
}

function describeRefundedAmounts(label: string, side: SideName, clues: Clue[]): NotCompared[] {
  return listTextsByColumn(clues, 'refundedAmount').map(([column]) => {
    const setting = JSON.stringify({ [side]: { show: [column] } });
    const message = `The column ${quote(column)} of ${label} shows refunds, and was not compared. If the other side has them under another name, map it in "columns". If they are checked elsewhere, add this to the profile: ${setting}`;
    return { field: 'refund', sources: [label], column, message };
  });
}

function describeStrayDays({ source, recordDays, clues = [] }: ReadSource, date: string): NotCompared[] {
  return listTextsByColumn(clues, 'farDay').flatMap(([column, texts]) => {
    const stray = findStrayDay(texts, recordDays, date);
    if (!stray) return [];
    const message = `A row of ${source.label} was not compared, because its ${quote(column)} is on ${stray}, far from the other rows. If the year is mistyped, correct it and run the row's day again.`;
    return { field: 'amount', sources: [source.label], column, message };
  });
}

function describeGuessedSigns({ source: { label, name }, clues = [] }: ReadSource): NotCompared[] {
  return listTextsByColumn(clues, 'guessedSign').map(([column, [id]]) => {
    const setting = JSON.stringify({
      ours: name ? { sources: { [name]: { negate: true } } } : { negate: true },
    });
    const message = `The payout ${quote(id!)} in ${label} is negative and has no description, and was read as money that goes to the bank. If it is a withdrawal from the bank, set "negate" to false. If this report writes every payout as negative, add this to the profile: ${setting}`;
    return { field: 'direction', sources: [label], column, message };
  });
}

const ADJUSTMENT = /adjust|correct|reversal/;

/** Fees and payouts are expected beside the orders. Money that a provider takes back under no order is not. */
function describeAdjustments(
  { source, tallies }: ReadSource,
  amount: string,
  { setApart }: Partial<Profile>,
): NotCompared[] {
  const format = findFormat(source.tables?.[0]?.layout.provider);
  if (!format) return [];
  const expected = setApart?.kinds ?? [];
  const isExpected = (kind: string): boolean =>
    format.kindsApart?.test(kind) || expected.map(normalizeName).includes(normalizeName(kind));
  return tallies.flatMap(({ label, apart = {} }) =>
    Object.keys(apart)
      .filter((kind) => ADJUSTMENT.test(kind) && !isExpected(kind))
      .sort()
      .flatMap((kind) => {
        const taken = Object.entries(apart[kind]!.totals).filter(([, total]) => parseDecimal(total) < 0n);
        if (taken.length === 0) return [];
        const money = taken.map(([currency, total]) => `${currency} ${total.slice(1)}`).join(' and ');
        const setting = JSON.stringify({ setApart: { kinds: [...expected, kind] } });
        const message = `Rows of the kind ${quote(kind)} in ${label} take ${money}, and were not compared, because they belong to no order. Check them with the provider. If such rows are always checked elsewhere, add this to the profile: ${setting}`;
        return { field: 'amount', sources: [label], column: amount, message };
      }),
  );
}

export function describeDoubtfulRows(
  names: FieldNames,
  profile: Partial<Profile>,
  sources: Sides<ReadSource[]>,
  date: string | undefined,
): NotCompared[] {
  return SIDES.flatMap((side) => {
    const others = sources[side === 'ours' ? 'theirs' : 'ours'].filter(hasRecords);
    const resolve = ({ source }: ReadSource): SourceSettings =>
      resolveSourceSettings(profile, side, source.name);
    const hasRefundRecords = sources[side].some((read) => listsRefunds(read, resolve(read)));
    return sources[side].flatMap((read) => {
      const settings = resolve(read);
      const wasCompared = ({ kind, column }: Clue): boolean => {
        const field = findFieldOfColumn(settings, column);
        if (kind === 'farDay' || !names.compare.includes(field) || read.source.readStatements) return false;
        return others.some((other) => hasField(other, field));
      };
      const clues = dropUnprovenStatuses(read.clues ?? []).filter((clue) => !wasCompared(clue));
      const notShown = clues.filter(({ column }) => !listShownColumns(settings).includes(column));
      return [
        ...describeFalsePayments(read, settings, clues),
        ...(hasRefundRecords ? [] : describeRefundedAmounts(read.source.label, side, notShown)),
        ...(date ? describeStrayDays(read, date) : []),
        ...describeDebitMarks(read),
        ...describeGuessedSigns(read),
        ...describeAdjustments(read, names.amount, profile),
      ];
    });
  });
}
