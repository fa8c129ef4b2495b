import type { SourceSettings } from '../model/profile.ts';
import { NEARLY_ALL } from '../model/sampling.ts';
import { mapSides, SIDES, type Sides } from '../model/sides.ts';
import { quote } from '../sources/faults.ts';
import { listAmountCandidates } from './amount-candidates.ts';
import { type AmountFit, askForAmount, chooseAmount, fitAmounts, provesKey } from './amounts.ts';
import { blockDefaultColumn, type Choices, isRival, listChanges, type Option } from './choices.ts';
import { indexByReference } from './references.ts';
import {
  type AmountCandidate,
  formatShare,
  isInKey,
  isPair,
  mapColumn,
  pairRows,
  type RowPair,
  splitParts,
  type Table,
} from './table.ts';
import { AMOUNT_NAME, BUYER_OR_ARTICLE_NAME, KEY_PART_NAME } from './words.ts';

// Finds the key and the amount of two tables. Columns share values by chance, as two counters do, so a key must also
// bring together rows whose amounts agree.

/** It `isProven` if it brings together amounts that agree, and would not agree by chance. */
export type KeyFit = Sides<string> & {
  pairs: RowPair[];
  amounts: AmountFit[];
  isProven: boolean;
  score: number;
};

const MAX_KEY_FITS = 8;

/** Amounts in minor units, and customers, may differ from row to row as ids do. */
export const isUnlikelyKey = ({ ours, theirs }: Sides<string>): boolean =>
  [AMOUNT_NAME, BUYER_OR_ARTICLE_NAME].some((name) => name.test(ours) && name.test(theirs));

/** Says how much the names of the columns count for or against a key. */
function weighNames({ ours, theirs }: Sides<string>): number {
  if (isUnlikelyKey({ ours, theirs })) return 0.5;
  if (isPair(ours))
    return [ours, theirs].some((key) => splitParts(key).every((column) => KEY_PART_NAME.test(column)))
      ? 2
      : 1;
  // Two ids of one payment both fit. The merchant's own is better, because unpaid orders and refunds have it too.
  return theirs === 'order_no' ? 2 : ours === 'order_no' ? 1.5 : 1;
}

/** Lists the keys of ours and of theirs that share values, the best first. */
export function fitKeys(tables: Sides<Table>, candidates: Sides<AmountCandidate[]>): KeyFit[] {
  const listKeys = ({ key, rowsByValue }: Table): string[] => (key ? [key] : [...rowsByValue.keys()]);
  const shared = listKeys(tables.ours).flatMap((ours) =>
    listKeys(tables.theirs).flatMap((theirs) => {
      const pairs = pairRows(tables.ours.rowsByValue.get(ours)!, tables.theirs.rowsByValue.get(theirs)!);
      return pairs.length > 0 ? { ours, theirs, pairs } : [];
    }),
  );
  const fits = shared
    .sort((a, b) => b.pairs.length - a.pairs.length)
    .slice(0, MAX_KEY_FITS)
    .map((key): KeyFit => {
      const amounts = fitAmounts(key, key.pairs, candidates);
      const isProven = amounts.some((amount) => provesKey(key.pairs, amount));
      return { ...key, amounts, isProven, score: key.pairs.length * weighNames(key) };
    })
    .sort((a, b) => b.score - a.score);
  const proven = fits.filter(({ isProven }) => isProven);
  const agreeing = fits.filter(({ amounts }) => amounts.length > 0);
  return [proven, agreeing].find(({ length }) => length > 0) ?? fits;
}

/** Says which columns hold the key. Only a key of two columns has `fields`. */
function mapKey({ hasReferences, isStatement }: Table, key: string, fields = ['order_no']): SourceSettings {
  if (hasReferences) return isStatement ? {} : { columns: { reference: key } };
  const renamed = splitParts(key).flatMap((column, at) =>
    column === fields[at] ? [] : [[fields[at], column]],
  );
  return renamed.length > 0 ? { columns: Object.fromEntries(renamed) } : {};
}

/** The parts of a key take the names of our columns. */
function nameKeyFields({ ours, theirs }: Sides<Table>, fit: KeyFit): string[] | undefined {
  return ours.keyFields ?? theirs.keyFields ?? (isPair(fit.ours) ? splitParts(fit.ours) : undefined);
}

const quoteKey = (key: string): string => splitParts(key).map(quote).join(' with ');

/** Lists the fits that are too close to the best one to be dismissed. */
function listRivals(theirs: Table, [best, ...others]: [KeyFit, ...KeyFit[]]): KeyFit[] {
  if (best.ours === 'order_no' && best.theirs === 'order_no') return [];
  const isSameChoice = (fit: KeyFit): boolean =>
    // A statement may have one id in two columns, and that is no choice of the user's.
    (fit.ours === best.ours && theirs.isStatement) ||
    // Two other ids that pair the same rows would give the same report. Two other columns may do so only by chance.
    (fit.ours !== best.ours && fit.theirs !== best.theirs && best.isProven && !isPair(fit.ours));
  return others.filter((fit) => isRival(fit.score, best.score) && !isSameChoice(fit));
}

async function chooseKey(tables: Sides<Table>, fits: KeyFit[], choices: Choices): Promise<KeyFit> {
  const best = fits[0]!;
  const rivals = listRivals(tables.theirs, [best, ...fits.slice(1)]);
  const options = [best, ...rivals].map((fit) => {
    const theirKeys = tables.theirs.rowsByValue.get(fit.theirs)!.size;
    const key = nameKeyFields(tables, fit);
    const settings = mapSides((side) => mapKey(tables[side], fit[side], key));
    const found = tables.theirs.hasReferences
      ? `is found ${fit.pairs.length} times within the text`
      : `holds ${formatShare(fit.pairs.length, theirKeys)} values`;
    const label = `our ${quoteKey(fit.ours)} ${found} of ${quoteKey(fit.theirs)} in ${tables.theirs.label}`;
    return { fit, key, label, changes: listChanges(tables, 'key', settings) };
  });
  const first = options[0]!;
  if (rivals.length === 0) choices.decide(`Key: ${first.label}.`, ...first.changes);
  const question = `More than one ${first.key ? 'pair of columns' : 'column'} fits as the key. Which is it?`;
  const chosen = rivals.length === 0 ? first : await choices.offer(question, options);
  if (!chosen && !first.key) for (const [table] of first.changes) blockDefaultColumn(table, 'order_no');
  choices.key ??= chosen?.key;
  const { fit, key } = chosen ?? first;
  for (const side of SIDES) Object.assign(tables[side], { key: fit[side], keyFields: key });
  return fit;
}

/** Without amounts to confirm a key, a few shared values may be chance. */
function isBeyondChance(tables: Sides<Table>, fit: KeyFit): boolean {
  const smaller = Math.min(...SIDES.map((side) => tables[side].rowsByValue.get(fit[side])!.size));
  return fit.amounts.length > 0 || fit.pairs.length >= smaller / 2;
}

/** Settles the key and the amount of two tables, as far as they are not settled yet. */
export async function fitTables(
  tables: Sides<Table>,
  choices: Choices,
): Promise<'fitted' | 'noKey' | 'noAmount'> {
  const candidates = { ours: listAmountCandidates(tables.ours), theirs: listAmountCandidates(tables.theirs) };
  const { ours, theirs } = tables;
  let fits = theirs.isStatement && !theirs.format && !theirs.key ? [] : fitKeys(tables, candidates);
  if (!fits[0]?.amounts.length && !theirs.key && !theirs.format && !isPair(fits[0]?.ours)) {
    const rowsByValue = indexByReference(theirs, ours);
    const inText = fitKeys({ ours, theirs: { ...theirs, rowsByValue } }, candidates);
    if (inText[0]?.amounts.length) {
      fits = inText;
      Object.assign(theirs, { rowsByValue, hasReferences: true });
      // Lines were sampled by their text and not by our keys, so a key that the sample lacks may still be in the file.
      if (theirs.rows.length < NEARLY_ALL * theirs.rowCount) ours.isKeySampled = () => false;
    }
  }
  if (!fits[0] || !isBeyondChance(tables, fits[0])) return 'noKey';

  const key = await chooseKey(tables, fits, choices);
  const both = [tables.ours, tables.theirs];
  const hasNumbers = (table: Table): boolean =>
    candidates[table.side].some((one) => !isInKey(one, table.key));
  if (key.amounts.length > 0) await chooseAmount(tables, key, candidates, choices);
  else if (!both.some(hasNumbers)) return 'noAmount';
  else for (const table of both) await askForAmount(table, candidates[table.side], choices);
  return 'fitted';
}

/** The table shares no ids with the other side, so only a person can say what its columns are. */
export async function askForKey(table: Table, choices: Choices): Promise<void> {
  const question = `${table.label} shares no ids with the other side. It may be of another day, or write its ids differently.`;
  const isKnown = table.isStatement || table.columns.includes('order_no');
  const keys = isKnown ? [] : [...table.rowsByValue].filter(([key]) => !isPair(key));
  const options = keys.map(([column, rows]) => ({
    column,
    label: `${quote(column)}, such as ${quote([...rows.keys()][0] ?? '')}`,
    changes: [[table, mapColumn('order_no', column)]] as Option['changes'],
  }));
  const chosen = await choices.offer(
    options.length > 0 ? `${question} Which column is its key?` : question,
    options,
  );
  if (!chosen) return;
  table.key = chosen.column;
  await askForAmount(table, listAmountCandidates(table), choices);
}
