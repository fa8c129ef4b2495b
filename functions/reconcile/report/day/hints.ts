import type { Comparison, MatchSettings } from '../../match/comparison.ts';
import { findDifferingFields } from '../../match/fields.ts';
import { listFirstOfKind } from '../../match/packed.ts';
import type { DifferenceTotals } from '../../match/totals.ts';
import { findMeaningOfWord } from '../../model/column-words.ts';
import type { Differences } from '../../model/difference.ts';
import { parseDecimal } from '../../model/money.ts';
import type { Profile } from '../../model/profile.ts';
import { decodeOnce, formatKey, type MoneyRecord, readField } from '../../model/record.ts';
import { MIN_EVIDENCE_ROWS, NEARLY_ALL, takeSample } from '../../model/sampling.ts';
import { getOtherSide, mapSides, SIDES, type SideName, type Sides } from '../../model/sides.ts';
import { needsDateOrder } from '../../model/time.ts';
import { quote } from '../../sources/faults.ts';
import { englishHintWords, type HintWords } from '../hint-wording.ts';
import { findReversedSigns } from './sign-hint.ts';

// People apply a suggested setting without checking each row, so a hint suggests only what cannot hide a real
// difference. It never stops a field from being compared, and it leaves rare or meaningful values for a person to judge.

/** A likely cause of many differences, and what to add to the profile if it is the cause. */
export type Hint = { message: string; profile?: Partial<Profile> };

const SAMPLE_SIZE = 1000;
const MAX_EXAMPLES = 100_000;
const MAX_DATE_EXAMPLES = 100;
const MAX_DISTINCT_VALUES = 20;

type Mismatch = Sides<MoneyRecord>;
/** Two values that differ, and how many pairs have them. */
type ValueCount = Sides<string> & { count: number };

/** There may be millions of differences, so a hint looks only at the first of a kind. */
const listMismatches = (open: Differences, limit: number): Mismatch[] =>
  listFirstOfKind(open, 'mismatch', limit) as Mismatch[];

/** Suggests minor units for a side whose amounts are all whole, and nearly all a hundred times the other side's. */
function suggestMinorUnits(pairs: Mismatch[]): Partial<Profile> | undefined {
  const one = parseDecimal('1');
  const side = SIDES.find((name) => {
    const hundredfold = pairs.filter((pair) => pair[name].amount === 100n * pair[getOtherSide(name)].amount);
    return (
      hundredfold.length >= NEARLY_ALL * pairs.length && pairs.every((pair) => pair[name].amount % one === 0n)
    );
  });
  return side && { [side]: { minorUnits: 2 } };
}

/** Counts the combinations of values in a field, the most common first. */
function countValues(field: string, pairs: Mismatch[]): ValueCount[] {
  const read = (record: MoneyRecord): string =>
    field === 'currency' ? record.currency : (readField(record.fields, field) ?? '');
  const values = pairs.map((pair) => mapSides((side) => read(pair[side])));
  const alike = Map.groupBy(values, (both) => JSON.stringify(both)).values();
  return [...alike].map((same) => ({ ...same[0]!, count: same.length })).sort((a, b) => b.count - a.count);
}

const NUMBER = /^-?\d+(\.\d+)?$/;
/** Zero is left out, because it nearly always means "not yet". */
const CODE = /^[1-9]\d{0,3}([.,]0+)?$/;

/** Tells whether a value may be another name for a meaning. A word such as `unpaid` has a meaning of its own. */
function mayMean(field: string, value: string, meaning: string): boolean {
  if (field === 'currency') return value === 'RMB' && meaning === 'CNY';
  if (value.toLowerCase() === meaning.toLowerCase()) return true;
  if (field !== 'status') return CODE.test(value) && /^\p{L}/u.test(meaning);
  const wanted = findMeaningOfWord(meaning);
  return (
    (wanted === 'paid' || wanted === 'refunded') && (CODE.test(value) || findMeaningOfWord(value) === wanted)
  );
}

/** Picks the values of one side that can be mapped: for each meaning, only the value that most of its pairs have. */
function findMappable(field: string, counts: ValueCount[], side: SideName): ValueCount[] {
  const countWith = (name: SideName, value: string): number =>
    counts.reduce((total, other) => total + (other[name] === value ? other.count : 0), 0);
  const other = getOtherSide(side);
  return counts.filter(
    (one) =>
      one.count >= MIN_EVIDENCE_ROWS &&
      one.count > countWith(other, one[other]) / 2 &&
      one.count >= NEARLY_ALL * countWith(side, one[side]) &&
      mayMean(field, one[side], one[other]),
  );
}

const quoteBoth = (values: Sides<string>): Sides<string> => mapSides((side) => quote(values[side]));

/** Gives advice, to follow the first sentence, on a field other than the amount. */
function explainValues(field: string, pairs: Mismatch[], settings: MatchSettings, words: HintWords): Hint {
  const counts = countValues(field, pairs);
  const trimZeros = (text: string): string => text.replace(/\.0*$|(\.\d*[1-9])0+$/, '$1');
  if (
    counts.every(
      ({ ours, theirs }) => NUMBER.test(ours) && NUMBER.test(theirs) && trimZeros(ours) === trimZeros(theirs),
    )
  )
    return { message: '', profile: { decimals: [...settings.decimals, field] } };
  if (counts.length > MAX_DISTINCT_VALUES || counts[0]!.count === 1)
    return { message: words.otherColumns(quoteBoth(counts[0]!)) };

  const side = SIDES.find((name) => findMappable(field, counts, name).length > 0) ?? 'ours';
  const mapped = findMappable(field, counts, side);
  const others = counts
    .filter((one) => !mapped.includes(one))
    .map((one) => ({ ...quoteBoth(one), count: one.count }));
  const message = others.length > 0 ? words.judgeValues(others) : '';
  if (mapped.length === 0) return { message };
  const mapping = Object.fromEntries(mapped.map((one) => [one[side], one[getOtherSide(side)]]));
  return { message, profile: { [side]: { values: { [field]: mapping } } } };
}

/** A rare status is likely to be the real finding, so statuses are counted in every example and not in a sample. */
const listDifferingStatuses = (pairs: Mismatch[]): Mismatch[] =>
  pairs.filter(({ ours, theirs }) => {
    const [our, their] = [ours.fields.status, theirs.fields.status];
    return our !== undefined && their !== undefined && our !== their;
  });

/** Finds the fields in which nearly every pair differs. `share` is the part of all pairs that are mismatches. */
function explainFields(open: Differences, share: number, settings: MatchSettings, words: HintWords): Hint[] {
  const mismatches = share >= NEARLY_ALL ? listMismatches(open, MAX_EXAMPLES) : [];
  if (mismatches.length < MIN_EVIDENCE_ROWS) return [];
  // A record that moved no money is a finding, and no setting should explain it away.
  const moved = mismatches.filter(({ ours, theirs }) => !ours.absent && !theirs.absent);
  const pairs = takeSample(moved, SAMPLE_SIZE).map((pair) => mapSides((side) => decodeOnce(pair[side])));
  const pairsByField = new Map(
    [settings.amount, 'currency', ...settings.compare].map((field) => [field, [] as Mismatch[]]),
  );
  for (const pair of pairs)
    for (const field of findDifferingFields(pair.ours, pair.theirs, settings))
      pairsByField.get(field)!.push(pair);

  return [...pairsByField].flatMap(([field, differing]) => {
    if (differing.length < MIN_EVIDENCE_ROWS || share * differing.length < NEARLY_ALL * pairs.length)
      return [];
    const { message, profile } =
      field === settings.amount
        ? { message: '', profile: suggestMinorUnits(differing) }
        : explainValues(
            field,
            field === 'status' ? listDifferingStatuses(moved) : differing,
            settings,
            words,
          );
    return {
      message: words.differsIn(quote(field), message),
      ...(profile && { profile }),
    };
  });
}

/** Finds two keys that differ only as a spreadsheet or a person would make them differ. */
function findNearKeys(open: Differences, words: HintWords): string | undefined {
  const ours = listFirstOfKind(open, 'onlyOurs', MAX_EXAMPLES).map((one) => one.ours!);
  const theirs = listFirstOfKind(open, 'onlyTheirs', MAX_EXAMPLES).map((one) => one.theirs!);
  const simplifyKey = (key: string): string => key.toLowerCase().replace(/^['`#]?0*|\.0$/g, '');
  const ourKeys = new Map(takeSample(ours, SAMPLE_SIZE).map(({ key }) => [simplifyKey(key), key]));
  for (const { key } of theirs) {
    const near = ourKeys.get(simplifyKey(key)) ?? key;
    if (near !== key) return words.nearKeys(quoteBoth({ ours: formatKey(near), theirs: formatKey(key) }));
  }
  return undefined;
}

function findAmbiguousDate(open: Differences, settings: MatchSettings, words: HintWords): string | undefined {
  if (settings.dateOrder) return undefined;
  for (const { ours, theirs } of listMismatches(open, MAX_DATE_EXAMPLES)) {
    const both = [ours.fields, theirs.fields];
    const values = findDifferingFields(ours, theirs, settings).flatMap((field) =>
      both.map((fields) => readField(fields, field) ?? ''),
    );
    const date = values.find(needsDateOrder);
    if (date) return words.ambiguousDate(quote(date));
  }
  return undefined;
}

type KeyCounts = Record<'onlyOurs' | 'onlyTheirs' | 'both', number>;

/** Says so if hardly any key is on both sides. `key` names the fields that it is made of. */
export function suspectWrongKey(
  { onlyOurs, onlyTheirs, both }: KeyCounts,
  key: string[],
  words: HintWords = englishHintWords,
): string | undefined {
  const unpaired = Math.min(onlyOurs, onlyTheirs);
  if (unpaired < MIN_EVIDENCE_ROWS || unpaired < NEARLY_ALL * (unpaired + both)) return undefined;
  return words.wrongKey(key);
}

type Day = { comparison: Comparison; open: Differences; totals: { open: DifferenceTotals } };

export function findHints({ comparison, open, totals }: Day, words: HintWords = englishHintWords): Hint[] {
  const { differences, equal, matches, settings } = comparison;
  const { counts } = totals.open;
  const matched = equal + matches.length;
  const wrongKey =
    !comparison.bank && suspectWrongKey({ ...counts, both: matched + counts.mismatch }, settings.key, words);
  const messages = [
    wrongKey,
    (wrongKey || differences.length <= SAMPLE_SIZE) && findNearKeys(open, words),
    findAmbiguousDate(open, settings, words),
  ];
  return [
    ...messages.flatMap((message) => (message ? { message } : [])),
    ...findReversedSigns(comparison, words),
    ...explainFields(open, counts.mismatch / (counts.mismatch + matched), settings, words),
  ];
}
