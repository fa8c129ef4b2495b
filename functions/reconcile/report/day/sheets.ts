import type { Match, MatchSettings } from '../../match/comparison.ts';
import { findDifferingFields } from '../../match/fields.ts';
import { resolveCurrency } from '../../model/currency.ts';
import { haveSameFields, locateFields, locateKey } from '../../model/decoded-record.ts';
import { type Differences, findReportCurrency, measureStake, type Pair } from '../../model/difference.ts';
import { toFigure } from '../../model/figure.ts';
import { readField } from '../../model/record.ts';
import { SIDES } from '../../model/sides.ts';
import type { Cell, Heading, Sheet } from '../csv.ts';

const createHeadingPair = (name: string, trusted = false): Heading[] => [
  { name: `ours_${name}`, trusted },
  { name: `theirs_${name}`, trusted },
];

/** A compared field with one of these names gets a prefix, so that no two columns have the same name. */
const RESERVED_NAMES = ['amount', 'currency', 'source', 'line'];

const toHeadingName = (field: string): string => (RESERVED_NAMES.includes(field) ? `field_${field}` : field);

const listHeadings = (settings: MatchSettings): Heading[] => [
  { name: 'kind', trusted: true },
  { name: 'key' },
  { name: 'currency' },
  { name: 'at_stake', trusted: true },
  { name: 'fields' },
  ...createHeadingPair('amount', true),
  ...createHeadingPair('currency'),
  ...settings.compare.flatMap((field) => createHeadingPair(toHeadingName(field))),
  ...createHeadingPair('source'),
  ...createHeadingPair('line', true),
  ...SIDES.flatMap((side) =>
    (settings.shown?.[side] ?? []).map((name) => ({ name: `${side}_${toHeadingName(name)}` })),
  ),
];

/** How many columns a row has besides the compared and the shown ones. */
const FIXED_COLUMNS = 13;

const toLineCell = (line: number | undefined): Cell => (line ? { units: line, decimals: 0 } : '');

function toRow(kind: string, pair: Pair, settings: MatchSettings): Cell[] {
  const { ours, theirs } = pair;
  const { compare, shown } = settings;
  const currency = findReportCurrency(pair);
  const hasAmount = settings.amount !== '';
  const ourAmount = ours && hasAmount ? toFigure(ours.amount, currency) : '';
  const theirAmount =
    theirs && hasAmount ? toFigure(theirs.amount, resolveCurrency(theirs.currency, currency)) : '';
  const stake = hasAmount && (theirs || ours!.absent) ? toFigure(measureStake(pair), currency) : ourAmount;
  const fields = ours && theirs ? findDifferingFields(ours, theirs, settings) : [];
  const ourValues = ours && locateFields(ours, compare);
  const theirValues =
    theirs && (ours && haveSameFields(ours, theirs) ? ourValues : locateFields(theirs, compare));
  const ourOrigin = ours?.origin;
  const theirOrigin = theirs?.origin;
  // There may be millions of rows, and an array that grew as it was filled would be copied for each.
  const row = new Array<Cell>(FIXED_COLUMNS + 2 * compare.length);
  let at = 0;
  row[at++] = kind;
  row[at++] = locateKey(ours ?? theirs!);
  row[at++] = currency;
  row[at++] = stake;
  row[at++] = fields.length === 1 ? fields[0]! : fields.join(' ');
  row[at++] = ourAmount;
  row[at++] = theirAmount;
  row[at++] = ours?.currency ?? '';
  row[at++] = theirs?.currency ?? '';
  for (let field = 0; field < compare.length; field++) {
    row[at++] = ourValues?.[field] ?? '';
    row[at++] = theirValues?.[field] ?? '';
  }
  row[at++] = ourOrigin?.source ?? '';
  row[at++] = theirOrigin?.source ?? '';
  row[at++] = toLineCell(ourOrigin?.line);
  row[at++] = toLineCell(theirOrigin?.line);
  if (shown?.ours.length || shown?.theirs.length)
    for (const side of SIDES)
      for (const name of shown[side]) row.push(readField(pair[side]?.shown, name) ?? '');
  return row;
}

function* listDifferenceRows(differences: Differences, settings: MatchSettings): Generator<Cell[]> {
  for (const difference of differences)
    yield toRow(difference.carried ?? difference.kind, difference, settings);
}

/** A pair within the tolerance is one row. A group has a row for each of its records. */
function* listMatchRows(matches: Match[], settings: MatchSettings): Generator<Cell[]> {
  for (const { rule, ours, theirs } of matches) {
    const kind = rule === 'reversal' ? rule : 'grouped';
    if (ours.length === 1 && theirs.length === 1)
      yield toRow('tolerated', { ours: ours[0], theirs: theirs[0] }, settings);
    else {
      for (const record of ours) yield toRow(kind, { ours: record, theirs: undefined }, settings);
      for (const record of theirs) yield toRow(kind, { ours: undefined, theirs: record }, settings);
    }
  }
}

export const buildDifferenceSheet = (differences: Differences, settings: MatchSettings): Sheet => ({
  headings: listHeadings(settings),
  listRows: () => listDifferenceRows(differences, settings),
});

export const buildMatchSheet = (matches: Match[], settings: MatchSettings): Sheet => ({
  headings: listHeadings(settings),
  listRows: () => listMatchRows(matches, settings),
});
