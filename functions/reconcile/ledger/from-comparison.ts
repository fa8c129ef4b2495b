import { MAX_DIFFERENCE_BYTES } from '../limits.ts';
import type { MatchSettings } from '../match/comparison.ts';
import { findDifferingFields } from '../match/fields.ts';
import { resolveCurrency } from '../model/currency.ts';
import { type Difference, findReportCurrency, measureStake } from '../model/difference.ts';
import { formatMoney } from '../model/money.ts';
import { type BankDetails, type Fields, formatKey, type MoneyRecord } from '../model/record.ts';
import { digest } from '../storage/ids.ts';
import { createId } from './difference.ts';
import type { LedgerRecord, StoredDifference } from './schemas.ts';

const KEPT_CHARACTERS = 200;
const KEPT_BANK_CHARACTERS = 2000;
/** An abridged value has at most this length: a few of its own characters, and a digest. */
const ABRIDGED_CHARACTERS = 24;

const mapValues = (values: Fields, change: (value: string) => string): Fields =>
  Object.fromEntries(Object.entries(values).map(([field, value]) => [field, change(value)]));

// A value that is cut ends with a digest of the whole, so that two different values still differ.

const shortenValue = (value: string): string =>
  value.length > KEPT_CHARACTERS
    ? `${value.slice(0, KEPT_CHARACTERS).toWellFormed()}… ${digest(value)}`
    : value;

/** A bank's text is cut between words, because half of one order number may be another. */
function shortenBankText({ date, text, details, party }: BankDetails): BankDetails {
  const cut = (whole: string, length: number): string =>
    whole.length > length ? whole.slice(0, whole.lastIndexOf(' ', length) + 1) : whole;
  return {
    date,
    text: cut(text, KEPT_BANK_CHARACTERS),
    details: cut(details, KEPT_CHARACTERS),
    party: party && cut(party, KEPT_CHARACTERS),
  };
}

/** Abridging twice gives the same as abridging once. */
export const abridgeValues = (values: Fields): Fields =>
  mapValues(values, (value) =>
    value.length > ABRIDGED_CHARACTERS ? `${value.slice(0, 6).toWellFormed()}… ${digest(value, 16)}` : value,
  );

export const isSmallEnough = (difference: StoredDifference): boolean =>
  Buffer.byteLength(JSON.stringify(difference)) <= MAX_DIFFERENCE_BYTES;

function replaceValues(difference: StoredDifference, change: (values: Fields) => Fields): StoredDifference {
  const replace = (record: LedgerRecord | undefined): LedgerRecord | undefined =>
    record && { ...record, values: change(record.values), abridged: true };
  return { ...difference, ours: replace(difference.ours), theirs: replace(difference.theirs) };
}

/** Makes a difference with very many columns fit the ledger. The day's report still has all of it. */
function shrinkToFit(difference: StoredDifference): StoredDifference {
  if (isSmallEnough(difference)) return difference;
  // A record on one side needs every field, to be compared with a counterpart on a later day.
  if (difference.kind !== 'mismatch') return replaceValues(difference, abridgeValues);

  const keepDiffering = (values: Fields): Fields =>
    Object.fromEntries(Object.entries(values).filter(([field]) => difference.fields.includes(field)));
  const differing = replaceValues(difference, keepDiffering);
  const choices = [differing, replaceValues(differing, abridgeValues)];
  return choices.find(isSmallEnough) ?? replaceValues(difference, () => ({}));
}

function toLedgerRecord(record: MoneyRecord, currencyOfDifference: string): LedgerRecord {
  return {
    amount: formatMoney(record.amount, resolveCurrency(record.currency, currencyOfDifference)),
    currency: record.currency,
    values: mapValues(record.fields, shortenValue),
    absent: record.absent || undefined,
    ...record.origin,
    bank: record.bank && shortenBankText(record.bank),
    payout: record.payout,
  };
}

/**
 * Converts a day's differences for the ledger, in the same order. An id depends on what a person would judge, and
 * not on line numbers or on fields that agree. So a resolution survives a rerun unless the difference itself changes.
 */
export function toStoredDifferences(
  date: string,
  differences: Difference[],
  settings: MatchSettings,
): StoredDifference[] {
  const usedIds = new Set<string>();
  const repeatsById = new Map<string, number>();

  /** Differences that are alike are numbered from 0. */
  function createUniqueId(key: string, content: unknown[]): string {
    const firstId = createId(date, key, [...content, 0]);
    let id = firstId;
    while (usedIds.has(id)) {
      const repeat = (repeatsById.get(firstId) ?? 0) + 1;
      repeatsById.set(firstId, repeat);
      id = createId(date, key, [...content, repeat]);
    }
    usedIds.add(id);
    return id;
  }

  return differences.map((difference) => {
    const { kind, repeats, namesKey } = difference;
    const key = formatKey((difference.ours ?? difference.theirs!).key);
    const currency = findReportCurrency(difference);
    const ours = difference.ours && toLedgerRecord(difference.ours, currency);
    const theirs = difference.theirs && toLedgerRecord(difference.theirs, currency);
    const fields =
      difference.ours && difference.theirs
        ? findDifferingFields(difference.ours, difference.theirs, settings)
        : [];
    const judged = [ours, theirs].map(
      (record) => record && [record.amount, record.currency, fields.map((field) => record.values[field])],
    );
    const id = createUniqueId(key, [kind, judged]);
    const atStake = formatMoney(measureStake(difference), currency);
    // `assignStates` gives each its real state, once the other differences of its key are known.
    return shrinkToFit({
      state: 'open',
      id,
      date,
      kind,
      key,
      currency,
      atStake,
      fields,
      ours,
      theirs,
      repeats: repeats?.origin,
      namesKey,
    });
  });
}
