import { resolveCurrency } from '../model/currency.ts';
import type { RuleName } from '../model/difference.ts';
import { type Amount, abs, parseDecimal } from '../model/money.ts';
import { type MoneyRecord, readField, sumRecords } from '../model/record.ts';
import { SIDES } from '../model/sides.ts';
import type { MatchSettings } from './comparison.ts';
import {
  allAgree,
  pairInOrder,
  type Records,
  removeTaken,
  splitBy,
  takeAmongAgreeing,
  takeFromEach,
} from './grouping.ts';

/**
 * A rule gets the records of one key that no earlier rule took, in order of amount, and returns the sets of them that
 * belong together.
 */
type Rule<Name = RuleName> = {
  name: Name;
  find(records: Records, settings: MatchSettings): Records[];
};

export const isRefund = (record: MoneyRecord): boolean => record.amount < 0n;
export const isChargeback = (record: MoneyRecord): boolean => record.fields.status === 'chargeback';
const getAmount = (record: MoneyRecord): Amount => record.amount;

const pairByAmount = (records: Records): Records[] => takeFromEach(splitBy(records, getAmount), pairInOrder);

function findTolerance({ ours, theirs }: Records, { tolerance = '0' }: MatchSettings): Amount {
  if (typeof tolerance === 'string') return parseDecimal(tolerance);
  return parseDecimal(readField(tolerance, resolveCurrency(ours[0]!.currency, theirs[0]!.currency)) ?? '0');
}

/** Records that agree in everything pair off, one for one. */
const equal: Rule = {
  name: 'equal',
  find: (records, settings) => takeAmongAgreeing(records, settings, pairByAmount),
};

/** Several records of one sign settle each other when they add up to the same on both sides. */
const group: Rule = {
  name: 'group',
  find(records, settings) {
    if (!settings.group) return [];
    const addsUp = (set: Records): boolean =>
      abs(sumRecords(set.ours) - sumRecords(set.theirs)) <= findTolerance(set, settings);
    const groups = takeAmongAgreeing(records, settings, (agreeing) =>
      splitBy(agreeing, isRefund).filter(addsUp),
    );
    // An order may also be paid in parts through sources that have different fields.
    const acrossSources = splitBy(removeTaken(records, groups), isRefund).filter(
      (set) => addsUp(set) && allAgree(set, settings),
    );
    return [...groups, ...acrossSources];
  },
};

/** Walks both sides in order of amount, which makes as many pairs as the tolerance allows. */
function pairWithin({ ours, theirs }: Records, tolerance: Amount): Records[] {
  const pairs = [];
  for (let our = 0, their = 0; our < ours.length && their < theirs.length; ) {
    const gap = ours[our]!.amount - theirs[their]!.amount;
    if (abs(gap) <= tolerance) pairs.push({ ours: [ours[our++]!], theirs: [theirs[their++]!] });
    else if (gap < 0n) our++;
    else their++;
  }
  return pairs;
}

/** Records of one sign pair off when they differ only in amount, and by no more than the tolerance. */
const tolerance: Rule = {
  name: 'tolerance',
  find(records, settings) {
    if (!settings.tolerance) return [];
    return takeAmongAgreeing(records, settings, (agreeing) =>
      takeFromEach(splitBy(agreeing, isRefund), (set) => pairWithin(set, findTolerance(set, settings))),
    );
  },
};

/** A chargeback that was won comes back with the opposite sign, and the two cancel on their own side. */
const reversal: Rule = {
  name: 'reversal',
  find: (records) =>
    takeFromEach(SIDES, (side) => {
      if (!records[side].some(isRefund)) return [];
      const chargebacks = records[side].filter(isChargeback);
      const bySign = {
        ours: chargebacks.filter(isRefund),
        theirs: chargebacks.filter((one) => !isRefund(one)),
      };
      return splitBy(bySign, ({ amount, currency }) => `${currency} ${abs(amount)}`)
        .flatMap(pairInOrder)
        .map(({ ours: taken, theirs: returned }) => ({
          ours: [],
          theirs: [],
          [side]: [...taken, ...returned],
        }));
    }),
};

/** Pairs records of the same amount, and then the others that share a label. */
export function pairByAmountThen(records: Records, getLabel: (record: MoneyRecord) => unknown): Records[] {
  const sameAmount = pairByAmount(records);
  return [...sameAmount, ...takeFromEach(splitBy(removeTaken(records, sameAmount), getLabel), pairInOrder)];
}

/** Records of one sign that are still left describe the same payment, and disagree about it. */
const mismatch: Rule<'mismatch'> = {
  name: 'mismatch',
  find: (records) => pairByAmountThen(records, isRefund),
};

/** The rules, in the order in which they are tried. */
export const RULES = [equal, reversal, group, tolerance, mismatch];
