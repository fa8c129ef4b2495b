import { adviseOnDoubt, type DoubtWords } from './doubt-wording.ts';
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
import { getOtherSide, mapSides, SIDES, type SideName, type Sides } from './model/sides.ts';
import { addTallies } from './model/totals.ts';
import { hasField, hasRecords } from './plan.ts';
import type { ReadSource } from './prefilter/prefilter.ts';
import { quote } from './sources/faults.ts';
import { findFormat } from './sources/formats/index.ts';
import { addDigests, type Clue } from './sources/source.ts';
import { findStrayDay, meansNoDay } from './sources/stray-days.ts';

// Finds rows whose money a run may have misread or passed over, so that its verdict is amber at best.

/** A source with its settings, and with those of its clues that the run has not checked. */
type Suspect = { read: ReadSource; side: SideName; settings: SourceSettings; clues: Clue[] };

const MAX_LISTED_TEXTS = 10;

/** Words one doubt for each column that has clues of these kinds. `say` gets the column's texts, in order. */
function describeByColumn(
  { read, clues }: Suspect,
  field: string,
  kinds: Clue['kind'][],
  say: (words: DoubtWords, column: string, texts: string[]) => string | undefined,
): NotCompared[] {
  const { label } = read.source;
  const byColumn = Map.groupBy(
    clues.filter(({ kind }) => kinds.includes(kind)),
    ({ column }) => column,
  );
  // Threads find the clues in any order.
  return [...byColumn.keys()].sort().flatMap((column) => {
    const texts = [...new Set(byColumn.get(column)!.map(({ text }) => text))].sort();
    const advice = adviseOnDoubt((words) => say(words, column, texts) ?? '');
    return advice.message ? { field, sources: [label], column, ...advice } : [];
  });
}

const hasNegativeRows = ({ clues = [] }: ReadSource): boolean =>
  clues.some(({ kind }) => kind === 'negative');

/** A table of theirs may list refunds, debits, or attempts that took no money. Each such row pays its order. */
function describeFalsePayments(suspect: Suspect): NotCompared[] {
  const { read, settings } = suspect;
  const { label, readStatements: isBank } = read.source;
  const describe = (
    field: string,
    kinds: Clue['kind'][],
    cause: 'ifUnpaid' | 'ifRefunded' | 'ifOutgoing',
    suggest: (column: string, texts: string[]) => SourceSettings,
  ): NotCompared[] =>
    describeByColumn(suspect, field, kinds, (words, column, all) => {
      const texts = all.slice(0, MAX_LISTED_TEXTS);
      return (
        words.readAsPayments(quote(column), label, texts.map(quote), findFieldOfColumn(settings, column)) +
        words[cause](JSON.stringify({ theirs: suggest(column, texts) }))
      );
    });

  // A bank lists a return as a line of its own, so `refundedWhen` does not suit it.
  const unpaid: Clue['kind'][] = isBank ? ['failed', 'refundedStatus'] : ['failed'];
  // Where amounts have signs, a positive "debit" is a kind of card. At a bank, a positive refund is one that we got.
  const debits: Clue['kind'][] = hasNegativeRows(read) ? [] : ['debit'];
  return [
    ...describe('status', unpaid, 'ifUnpaid', (column, texts) => ({ except: { [column]: texts } })),
    ...describe('status', isBank ? [] : ['refundedStatus'], 'ifRefunded', (column, texts) => ({
      columns: { status: column },
      refundedWhen: texts,
    })),
    ...describe('direction', isBank ? debits : [...debits, 'refund'], 'ifOutgoing', (column, texts) => ({
      columns: { direction: column },
      values: { direction: Object.fromEntries(texts.map((text) => [text, 'out'])) },
    })),
  ];
}

/** Tells whether a source gives refunds as records of their own. A column of refunds then only repeats them. */
function listsRefunds({ read, settings: { negate, columns } }: Suspect): boolean {
  const totals = Object.values(addTallies(read.tallies).totals);
  const isOutgoing =
    Boolean(negate || columns?.direction) || totals.some((total) => parseDecimal(total) < 0n);
  return isOutgoing || hasNegativeRows(read);
}

/** Describes the columns which say that less money stayed than a row's amount. The profile's `show` accepts them. */
function describeLesserAmounts(suspect: Suspect, amount: string, hasRefundRecords: boolean): NotCompared[] {
  const { read, side, settings } = suspect;
  const shown = listShownColumns(settings);
  const unshown = { ...suspect, clues: suspect.clues.filter(({ column }) => !shown.includes(column)) };
  const show = (column: string): string => JSON.stringify({ [side]: { show: [...shown, column] } });
  const refunds: Clue['kind'][] = hasRefundRecords ? [] : ['refundedAmount', 'refundTime'];
  return [
    ...describeByColumn(unshown, 'refund', refunds, (words, column) =>
      words.refunds(quote(column), read.source.label, show(column)),
    ),
    ...describeByColumn(unshown, 'amount', side === 'theirs' ? ['capturedAmount'] : [], (words, column) =>
      words.captured(quote(column), read.source.label, amount, show(column)),
    ),
  ];
}

function describeStrayDays(suspect: Suspect, date: string): NotCompared[] {
  const { source, recordDays } = suspect.read;
  return describeByColumn(suspect, 'amount', ['farDay'], (words, column, texts) => {
    const stray = findStrayDay(texts, recordDays, date);
    return stray && words[meansNoDay(stray) ? 'noDay' : 'strayDay'](quote(column), source.label, stray);
  });
}

function describeGuessedSigns(suspect: Suspect): NotCompared[] {
  const { label, name } = suspect.read.source;
  const ours = name ? { sources: { [name]: { negate: true } } } : { negate: true };
  return [
    ...describeByColumn(suspect, 'direction', ['debitMark'], (words, column, [mark]) =>
      words.debitMark(quote(column), label, quote(mark!), JSON.stringify({ theirs: { negate: true } })),
    ),
    ...describeByColumn(suspect, 'direction', ['guessedSign'], (words, _column, [id]) =>
      words.guessedSign(quote(id!), label, JSON.stringify({ ours })),
    ),
  ];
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
  const isDoubtful = (kind: string): boolean =>
    (format.ordinaryKinds ? !format.ordinaryKinds.test(kind) : ADJUSTMENT.test(kind)) &&
    !format.kindsApart?.test(kind) &&
    !expected.map(normalizeName).includes(normalizeName(kind));
  return tallies.flatMap(({ label, apart = {} }) =>
    Object.keys(apart)
      .filter(isDoubtful)
      .sort()
      .flatMap((kind) => {
        const taken = Object.entries(apart[kind]!.totals)
          .filter(([, total]) => parseDecimal(total) < 0n)
          .map(([currency, total]) => `${currency} ${total.slice(1)}`);
        if (taken.length === 0) return [];
        const setting = JSON.stringify({ setApart: { kinds: [...expected, kind] } });
        const advice = adviseOnDoubt((words) => words.adjustments(quote(kind), label, taken, setting));
        return { field: 'amount', sources: [label], column: amount, ...advice };
      }),
  );
}

/** Names what a clue says and in which field, so that the clues of a side's sources can be added up. */
const nameSign = ({ settings }: Suspect, { kind, column }: Clue): string =>
  `${kind} ${findFieldOfColumn(settings, column)}`;

/** For each sign of a side, gives its kind with the digest of all the records that show it. */
function digestSigns(suspects: Suspect[]): Map<string, string> {
  const all = suspects.flatMap((suspect) => suspect.clues.map((clue) => ({ ...clue, suspect })));
  const digests = new Map<string, string>();
  for (const [name, clues] of Map.groupBy(all, (clue) => nameSign(clue.suspect, clue))) {
    const digest = addDigests(clues);
    if (digest !== undefined) digests.set(name, `${clues[0]!.kind} ${digest}`);
  }
  return digests;
}

/** Drops the clues that the run has checked: their field was compared, or the other side says the same of the same records. */
function listSuspects(
  names: FieldNames,
  profile: Partial<Profile>,
  sources: Sides<ReadSource[]>,
): Sides<Suspect[]> {
  const all = mapSides((side) =>
    sources[side].map((read) => {
      const settings = resolveSourceSettings(profile, side, read.source.name);
      return { read, side, settings, clues: read.clues ?? [] };
    }),
  );
  const digests = mapSides((side) => digestSigns(all[side]));
  return mapSides((side) => {
    const other = getOtherSide(side);
    const otherDigests = new Set<string | undefined>(digests[other].values());
    function wasChecked(suspect: Suspect, clue: Clue): boolean {
      if (clue.kind === 'farDay' || suspect.read.source.readStatements) return false;
      const field = findFieldOfColumn(suspect.settings, clue.column);
      const isCompared =
        names.compare.includes(field) &&
        sources[other].some((one) => hasRecords(one) && hasField(one, field));
      return isCompared || otherDigests.has(digests[side].get(nameSign(suspect, clue)));
    }
    return all[side].map((one) => ({ ...one, clues: one.clues.filter((clue) => !wasChecked(one, clue)) }));
  });
}

export function describeDoubtfulRows(
  names: FieldNames,
  profile: Partial<Profile>,
  sources: Sides<ReadSource[]>,
  date: string | undefined,
): NotCompared[] {
  const suspects = listSuspects(names, profile, sources);
  return SIDES.flatMap((side) => {
    const hasRefundRecords = suspects[side].some(listsRefunds);
    return suspects[side].flatMap((suspect) => [
      ...(side === 'theirs' ? describeFalsePayments(suspect) : []),
      ...describeLesserAmounts(suspect, names.amount, hasRefundRecords),
      ...(date ? describeStrayDays(suspect, date) : []),
      ...describeGuessedSigns(suspect),
      ...describeAdjustments(suspect.read, names.amount, profile),
    ]);
  });
}
