import type { Candidate } from './bank.ts';
import { currenciesConflict, resolveCurrency } from './currency.ts';
import { type Amount, abs } from './money.ts';
import { getCountedAmount, type MoneyRecord } from './record.ts';
import type { Sides } from './sides.ts';

/** The kinds of difference between the records of two sides. They explain the gap between the totals. */
export const RECORD_KINDS = ['onlyOurs', 'onlyTheirs', 'mismatch', 'duplicate'] as const;

/** In a difference of the kind `fee`, ours is the fee of the contract and theirs the fee charged. Neither is in a total. */
export const KINDS = [...RECORD_KINDS, 'fee'] as const;
export type Kind = (typeof KINDS)[number];

/** `fee` is there only where fees are checked. */
export type CountsByKind = Record<(typeof RECORD_KINDS)[number], number> & { fee?: number | undefined };

export const createCounts = (): Record<Kind, number> => ({
  onlyOurs: 0,
  onlyTheirs: 0,
  mismatch: 0,
  duplicate: 0,
  fee: 0,
});

export function toCountsByKind(counts: Record<Kind, number>, checksFees: boolean): CountsByKind {
  const { fee, ...ofRecords } = counts;
  return checksFees || fee > 0 ? counts : ofRecords;
}

export function countByKind(differences: { kind: Kind }[], checksFees: boolean): CountsByKind {
  const counts = createCounts();
  for (const { kind } of differences) counts[kind]++;
  return toCountsByKind(counts, checksFees);
}

/** The rules that match records, by the names that reports show. */
export const RULE_NAMES = [
  'equal',
  'group',
  'tolerance',
  'reversal',
  'reference',
  'amountAndDate',
  'failedPayout',
] as const;
export type RuleName = (typeof RULE_NAMES)[number];

/** A record of ours, of theirs, or one of each. */
export type Pair = Sides<MoneyRecord | undefined>;

export type Difference = Pair & {
  kind: Kind;
  /** A difference that has this needs no person, and is counted under this name instead. Only a bank line is `setApart`. */
  carried?: 'pending' | 'cleared' | 'setApart' | undefined;
  /** Of a duplicate: the record that it repeats. */
  repeats?: MoneyRecord | undefined;
  /** The records that an unmatched record could belong to. */
  candidates?: Candidate[] | undefined;
  /** Set on an unmatched bank line whose text names one of our keys. */
  namesKey?: true | undefined;
  /** Set when the ledger has cleared it by a rule for bank lines, with the keys of its counterparts. */
  settled?: { rule: RuleName; keys: string[] } | undefined;
};

/** A day may have too many differences to hold as objects, so this asks only for a part of what an array can do. */
export type Differences = Iterable<Difference> & Pick<Difference[], 'length' | 'at'>;

/** The currency in which a difference is reported. */
export const findReportCurrency = ({ ours, theirs }: Pair): string =>
  ours ? resolveCurrency(ours.currency, theirs?.currency) : theirs!.currency;

/** Our amount less theirs. Two currencies cannot be subtracted, so then the whole of ours is at stake. */
export function measureStake({ ours, theirs }: Pair): Amount {
  if (ours && theirs && currenciesConflict(ours.currency, theirs.currency)) return getCountedAmount(ours);
  return getCountedAmount(ours) - getCountedAmount(theirs);
}

export type Money = Pick<MoneyRecord, 'amount' | 'currency'>;

/**
 * The money that a person must account for, without a sign. Where only the amount differs, that is the gap.
 * Otherwise it is the larger amount, or ours if the currencies differ. `listDifferingFields` is called only if needed.
 */
export function measureInQuestion(
  ours: Money | undefined,
  theirs: Money | undefined,
  listDifferingFields: () => string[],
): Money {
  if (!ours || !theirs || currenciesConflict(ours.currency, theirs.currency)) {
    const { amount, currency } = (ours ?? theirs)!;
    return { amount: abs(amount), currency };
  }
  const currency = resolveCurrency(ours.currency, theirs.currency);
  if (ours.amount !== theirs.amount && listDifferingFields().length === 1)
    return { amount: abs(ours.amount - theirs.amount), currency };
  return { amount: abs(abs(ours.amount) > abs(theirs.amount) ? ours.amount : theirs.amount), currency };
}
