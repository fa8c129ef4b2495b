import { MIN_EVIDENCE_ROWS, takeSample } from '../model/sampling.ts';
import { SIDES, type Sides } from '../model/sides.ts';
import { describeCandidate } from './amount-candidates.ts';
import { blockDefaultColumn, type Choices, isRival, listChanges, type Option } from './choices.ts';
import {
  type AmountCandidate,
  countWhere,
  formatShare,
  isInKey,
  looksCounted,
  type RowPair,
  type Table,
} from './table.ts';
import { AMOUNT_NAME, LIST_PRICE_NAME } from './words.ts';

// Finds the columns of two tables whose amounts agree, once their rows are paired by a key.

export type AmountFit = Sides<AmountCandidate> & { agreeing: number };

/** Amounts are first tried on this many keys, and only those that fit there are tried on all. */
const FIRST_PAIRS = 100;

function countAgreeing(pairs: RowPair[], ours: AmountCandidate, theirs: AmountCandidate): number {
  return countWhere(pairs, (pair) =>
    pair.ours.some((our) => {
      // Signs are settled later. Two zeros prove nothing.
      const amount = Math.abs(ours.read(our));
      return amount > 0 && pair.theirs.some((their) => Math.abs(theirs.read(their)) === amount);
    }),
  );
}

/** Lists the pairs of amounts that agree on at least half of the keys, the best first. */
export function fitAmounts(
  key: Sides<string>,
  pairs: RowPair[],
  candidates: Sides<AmountCandidate[]>,
): AmountFit[] {
  const some = takeSample(pairs, FIRST_PAIRS);
  const fits = [];
  for (const ours of candidates.ours.filter((one) => !isInKey(one, key.ours))) {
    for (const theirs of candidates.theirs.filter((one) => !isInKey(one, key.theirs))) {
      if (ours.settings.minorUnits && theirs.settings.minorUnits && candidates.ours.length > 1) continue;
      if (countAgreeing(some, ours, theirs) < some.length / 3) continue;
      const agreeing = countAgreeing(pairs, ours, theirs);
      if (agreeing >= pairs.length / 2) fits.push({ ours, theirs, agreeing });
    }
  }
  return fits.sort((a, b) => b.agreeing - a.agreeing);
}

/** Tells whether amounts that agree prove the key that paired their rows. */
export function provesKey(pairs: RowPair[], { ours, theirs }: AmountFit): boolean {
  if (pairs.length < MIN_EVIDENCE_ROWS) return true;
  const some = takeSample(pairs, FIRST_PAIRS);
  // A line's number may agree because the "key" is really the amount.
  const isNamed = [...ours.columns, ...theirs.columns].some((column) => AMOUNT_NAME.test(column));
  if (!isNamed && looksCounted(some.map((pair) => ours.read(pair.ours[0]!) / 1e6))) return false;
  // Columns with few values agree whichever rows are paired.
  const mixed = some.map((pair, at) => ({ ours: pair.ours, theirs: some.at(at - 1)!.theirs }));
  return countAgreeing(mixed, ours, theirs) <= countAgreeing(some, ours, theirs) / 2;
}

const sharesColumn = (a: AmountCandidate, b: AmountCandidate): boolean =>
  a.columns.some((column) => b.columns.includes(column));

/** Narrows the fits to the one that is plainly the amount, or else to those between which a person must choose. */
function shortlistAmounts(tables: Sides<Table>, fits: AmountFit[]): AmountFit[] {
  const isSame = (a: AmountFit, b: AmountFit): boolean =>
    sharesColumn(a.ours, b.ours) && sharesColumn(a.theirs, b.theirs);
  const distinct = fits.filter((fit, at) => !fits.slice(0, at).some((better) => isSame(fit, better)));

  // Two plain tables also agree in quantities, customers and fees, so the columns that look like money are preferred.
  const listColumnNames = ({ ours, theirs }: AmountFit): string[] => [...ours.columns, ...theirs.columns];
  const hasDecimals = (fit: AmountFit): boolean =>
    [fit.ours, fit.theirs].some((candidate, at) =>
      (at === 0 ? tables.ours : tables.theirs).rows.some((row) => candidate.read(row) % 1e6),
    );
  const clues = [
    (fit: AmountFit) => listColumnNames(fit).includes('amount'),
    (fit: AmountFit) => listColumnNames(fit).some((name) => AMOUNT_NAME.test(name)),
    hasDecimals,
  ];
  const likeliest = clues.map((clue) => distinct.filter(clue)).find((found) => found.length > 0) ?? distinct;
  const related = distinct.filter((fit) =>
    likeliest.some((other) => sharesColumn(fit.ours, other.ours) || sharesColumn(fit.theirs, other.theirs)),
  );
  const isListPrice = (fit: AmountFit): boolean =>
    listColumnNames(fit).some((name) => LIST_PRICE_NAME.test(name));
  // Agreeing more often makes a column better than another only if both are set against the same one.
  const isBeatenBy = (fit: AmountFit, other: AmountFit): boolean =>
    (sharesColumn(fit.ours, other.ours) || sharesColumn(fit.theirs, other.theirs)) &&
    (!isRival(fit.agreeing, other.agreeing) || (isListPrice(fit) && fit.agreeing < other.agreeing));
  const rivals = related.filter((fit, at) => !related.slice(0, at).some((other) => isBeatenBy(fit, other)));
  // The default name settles it, unless another column would give a different report.
  const named = rivals.find((fit) => listColumnNames(fit).every((name) => name === 'amount'));
  const isPlain =
    named &&
    rivals.every((fit) => !sharesColumn(fit.theirs, named.theirs) || fit.agreeing === named.agreeing);
  return isPlain ? [named] : rivals;
}

/** No amounts agree, so all that can be done is to list the columns that hold numbers. */
export async function askForAmount(
  table: Table,
  candidates: AmountCandidate[],
  choices: Choices,
): Promise<void> {
  if (table.amount) return;
  const plain = candidates.filter(
    (one) => one.columns.length === 1 && !one.settings.minorUnits && !isInKey(one, table.key),
  );
  if (table.isStatement) table.amount = plain[0];
  else {
    const options = plain.map((candidate) => ({
      candidate,
      label: describeCandidate(candidate),
      changes: [[table, candidate.settings]] as Option['changes'],
    }));
    const question = `No column of ${table.label} agrees with the other side's amounts. Which is its amount?`;
    table.amount = (await choices.offer(question, options))?.candidate;
  }
}

export async function chooseAmount(
  tables: Sides<Table>,
  { amounts, pairs }: { amounts: AmountFit[]; pairs: RowPair[] },
  candidates: Sides<AmountCandidate[]>,
  choices: Choices,
): Promise<void> {
  const options = shortlistAmounts(tables, amounts).map((fit) => ({
    fit,
    label: `our ${describeCandidate(fit.ours)} equals their ${describeCandidate(fit.theirs)} for ${formatShare(fit.agreeing, pairs.length)} shared keys`,
    changes: listChanges(tables, 'amount', { ours: fit.ours.settings, theirs: fit.theirs.settings }),
  }));
  const best = options[0]!;
  // One row is too little evidence: if its real amount is wrong, another unit or column may agree by chance.
  const needsRows = SIDES.some((side) => {
    const { columns, settings } = best.fit[side];
    const isOther = (other: AmountCandidate): boolean =>
      !sharesColumn(other, best.fit[side]) && !isInKey(other, tables[side].key);
    return (
      !tables[side].amount &&
      (settings.minorUnits || (columns[0] !== 'amount' && candidates[side].some(isOther)))
    );
  });
  const isClear = options.length === 1 && (best.fit.agreeing > 1 || !needsRows);
  if (isClear) choices.decide(`Amount: ${best.label}.`, ...best.changes);
  const question =
    options.length > 1
      ? 'More than one column fits as the amount. Which is it?'
      : 'One row is too few to show the amount. Is it this?';
  const chosen = isClear ? best : await choices.offer(question, options);
  if (!chosen && options.length > 1) for (const [table] of best.changes) blockDefaultColumn(table, 'amount');
  // An open choice is between columns that nearly agree, so any of them serves as evidence for the later steps.
  tables.ours.amount = (chosen ?? best).fit.ours;
  tables.theirs.amount = (chosen ?? best).fit.theirs;
}
