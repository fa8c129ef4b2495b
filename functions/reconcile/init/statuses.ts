import { sum } from '../../../shared/lists.ts';
import {
  findMeaningOfWord,
  looksDelivered,
  looksLikeChannel,
  looksLikeStatus,
} from '../model/column-words.ts';
import type { SourceSettings } from '../model/profile.ts';
import { quote } from '../sources/faults.ts';
import { type Choices, isRival, NOT_CHOSEN, type Option, requireChoice } from './choices.ts';
import {
  countWhere,
  formatShare,
  getRowsByKey,
  groupByFrequency,
  isMoney,
  listFreeColumns,
  mapColumn,
  type Row,
  type Table,
} from './table.ts';
import { chooseRefundTime } from './times.ts';
import { AFTER_PAYMENT, BEFORE_PAYMENT, QUANTITY_NAME, STAGE_NAME } from './words.ts';

/** How a row of ours appears on the statement. A `refund` is a row that is itself money going back. */
type Outcome = 'paid' | 'absent' | 'refunded' | 'refund';
type Observation = { row: Row; outcome: Outcome; hasOwnRefund?: boolean };

/** A column that could be the status. `gain` is how many more outcomes its values predict than one guess for all would. */
type Candidate = { column: string; groups: [string, Observation[]][]; gain: number; looksRight: boolean };

const MAX_VALUES = 30;
/** In a small table, a status may have this many values although each has few rows. */
const FEW_VALUES = 6;
/** A column that is not named like a status must predict this many more outcomes than one guess would. Fewer may be chance. */
const MIN_GAIN = 4;
/** This share of a status's rows must have the same outcome. The other rows may be real differences. */
const MAJORITY = 0.75;

const EVIDENCE_TEXTS: Record<Outcome, string> = {
  paid: 'are payments on the statement',
  absent: 'are not on the statement',
  refunded: 'have a refund on the statement',
  refund: 'are refunds on the statement',
};
const MEANING_TEXTS: Record<Outcome, string> = {
  paid: 'means paid',
  absent: 'is expected to be absent',
  refunded: 'stands for a payment and its refund',
  refund: 'means refunded',
};

function toSettings(value: string, outcome: Outcome): SourceSettings {
  if (outcome === 'absent') return { expectAbsent: [value] };
  if (outcome === 'refunded') return { refundedWhen: [value] };
  const status = outcome === 'paid' ? 'paid' : 'refunded';
  return value === status ? {} : { values: { status: { [value]: status } } };
}

function observeOutcomes(table: Table, ours: Table[], theirs: Table[]): Observation[] {
  const listAmounts = (tables: Table[], key: string): number[] =>
    tables.flatMap((one) =>
      (getRowsByKey(one).get(key) ?? []).filter((row) => !one.isInDoubt?.(row)).map(one.amount!.read),
    );
  const keyed = [...getRowsByKey(table)].filter(([key]) => table.isKeySampled(key));
  // Where the key is the provider's id, an order that was never paid has none.
  const keyless = table.rows.filter((row) => row[table.key!] === '');
  return [...keyed, ['', keyless] as const].flatMap(([key, rows]) => {
    const theirAmounts = listAmounts(theirs, key);
    const hasOwnRefund = listAmounts(ours, key).some((amount) => amount < 0);
    return rows.flatMap((row): Observation | never[] => {
      const amount = table.amount!.read(row);
      if (theirAmounts.length === 0) return table.isOfOtherDay?.(row) ? [] : { row, outcome: 'absent' };
      if (amount < 0) return { row, outcome: theirAmounts.some((their) => their < 0) ? 'refund' : 'absent' };
      // One row can stand only for a refund in full. A partial one is missing from our table.
      const isRefunded = theirAmounts.some(
        (their) => their < 0 && (their === -amount || theirAmounts.includes(-their)),
      );
      return { row, outcome: isRefunded && !hasOwnRefund ? 'refunded' : 'paid', hasOwnRefund };
    });
  });
}

const findUsual = (observations: Observation[]): { outcome: Outcome; rows: number } => {
  const [outcome, alike] = groupByFrequency(observations, (one) => one.outcome)[0]!;
  return { outcome: outcome as Outcome, rows: alike.length };
};

function listCandidates(table: Table, observations: Observation[]): Candidate[] {
  if (observations.length === 0) return [];
  const usual = findUsual(observations).outcome;
  const candidates = listFreeColumns(table).flatMap((column) => {
    const groups = groupByFrequency(observations, ({ row }) => row[column]!);
    const values = groups.map(([value]) => value);
    const looksRight = looksLikeStatus(column, values) || STAGE_NAME.test(column);
    const mostValues = Math.max(observations.length / 4, Math.min(FEW_VALUES, observations.length * 0.75));
    const mayBeStatus = values.length <= mostValues && !values.some(isMoney) && !QUANTITY_NAME.test(column);
    if (values.length > MAX_VALUES || !(looksRight || mayBeStatus)) return [];
    const gains = groups.map(([, alike]) => {
      const { rows } = findUsual(alike);
      // Small or mixed groups differ from the rest by chance.
      return rows >= Math.max(2, MAJORITY * alike.length)
        ? rows - countWhere(alike, ({ outcome }) => outcome === usual)
        : 0;
    });
    // A column such as the means of payment is blank for unpaid orders. It predicts the outcome, but is not the status.
    const isDetail = !looksRight && values.includes('');
    return isDetail ? [] : { column, groups, gain: sum(gains), looksRight };
  });
  return candidates.sort((a, b) => b.gain - a.gain || b.groups.length - a.groups.length);
}

/** A rare value is never mapped on the data alone, because its few rows may be the very differences to be found. */
function isCommon(rows: number, all: number): boolean {
  return (
    (rows >= 10 && rows >= 0.01 * all) ||
    (rows >= 4 && rows >= 0.05 * all) ||
    (rows >= 2 && rows >= 0.25 * all)
  );
}

/** Tells whether these rows lack the time that every payment on the statement has. Our table then says that they are unpaid. */
function lackPaymentTime({ settings: { time } }: Table, alike: Observation[], all: Observation[]): boolean {
  if (!time || alike.length < 2) return false;
  return (
    alike.every(({ row }) => !row[time]) && all.every(({ row, outcome }) => outcome === 'absent' || row[time])
  );
}

/** Gives what a value means, if its rows show that. */
function findMeaning(
  table: Table,
  value: string,
  alike: Observation[],
  all: Observation[],
): Outcome | undefined {
  const word = findMeaningOfWord(value);
  const { outcome, rows } = findUsual(alike);
  const onStatement = (observations: Observation[]): number =>
    countWhere(observations, (one) => one.outcome !== 'absent');
  // Orders that are missing from the statement must stay findings, however many they are.
  const holdsMostPayments = countWhere(alike, (one) => one.outcome === 'paid') > onStatement(all) / 2;
  if (word === 'paid') return outcome === 'refund' ? 'refund' : 'paid';
  if (holdsMostPayments) return word ? undefined : 'paid';
  if (word === 'absent') return outcome === 'absent' ? 'absent' : undefined;
  // Where the refunds are rows of their own, the order's row is only the payment.
  if (outcome === 'paid' && countWhere(alike, (one) => one.hasOwnRefund) >= MAJORITY * alike.length)
    return 'paid';
  if (word === 'refunded') return alike.some((one) => one.outcome === 'refund') ? 'refund' : 'refunded';
  if (rows < MAJORITY * alike.length || value === '') return undefined;
  const shouldBePaid = looksDelivered(value) || AFTER_PAYMENT.test(value);
  if (shouldBePaid && outcome === 'absent') return undefined;
  if (shouldBePaid && outcome === 'paid') return 'paid';
  if (outcome === 'absent' && (BEFORE_PAYMENT.test(value) || lackPaymentTime(table, alike, all)))
    return 'absent';
  // A few rows are enough for a refund, because a wrong guess adds differences and cannot hide any.
  const isRefund = outcome === 'refunded' || outcome === 'refund';
  return isCommon(rows, all.length) || (isRefund && rows >= 3) ? outcome : undefined;
}

async function chooseMeanings(
  table: Table,
  { column, groups }: Candidate,
  all: Observation[],
  isCompared: boolean,
  choices: Choices,
): Promise<void> {
  // Unless their side has a status to compare with, a row whose status has no meaning matches like any payment.
  const meanwhile = isCompared ? 'are reported' : 'count as payments';
  for (const [value, alike] of groups) {
    const meaning = findMeaning(table, value, alike, all);
    const outcome = meaning ?? findUsual(alike).outcome;
    const seen = `${column} ${/^[\p{L}\d_-]+$/u.test(value) ? value : quote(value)}: ${formatShare(
      countWhere(alike, (one) => one.outcome === outcome),
      alike.length,
    )} ${EVIDENCE_TEXTS[outcome]}`;
    if (meaning) {
      choices.decide(`${seen}, so it ${MEANING_TEXTS[meaning]}.`, [table, toSettings(value, meaning)]);
      continue;
    }
    if (!isCompared && findMeaningOfWord(value) === 'absent') {
      const evidence = `${seen}. The word says that it was not paid, so each such payment is reported.`;
      choices.decide(evidence, [table, toSettings(value, 'absent')]);
      continue;
    }
    const outcomes: Outcome[] = ['paid', 'absent', outcome === 'refund' ? 'refund' : 'refunded'];
    const options = outcomes
      .filter((one) => value !== '' || one === 'paid')
      .map(
        (one): Option => ({ label: `it ${MEANING_TEXTS[one]}`, changes: [[table, toSettings(value, one)]] }),
      );
    await choices.offer(
      `${seen}. That does not show what it means, so its rows ${meanwhile} until you say.`,
      options,
    );
  }
  const { refundedWhen = [] } = table.settings;
  chooseRefundTime(table, (row) => refundedWhen.includes(row[column]!), choices);
}

/** Finds rows that are missing for another reason, such as being paid elsewhere. Only a person may leave them out. */
async function offerToLeaveOut(
  table: Table,
  status: string | undefined,
  all: Observation[],
  choices: Choices,
): Promise<void> {
  const { expectAbsent = [] } = table.settings;
  const expected = all.filter(({ row }) => !expectAbsent.includes(row[status ?? '']!));
  const other = listCandidates(table, expected).find(({ column, gain }) => column !== status && gain >= 3);
  for (const [value, alike] of other?.groups ?? []) {
    const missing = countWhere(alike, ({ outcome }) => outcome === 'absent');
    if (missing < Math.max(3, 0.9 * alike.length)) continue;
    const question = `${other!.column} ${quote(value)}: ${formatShare(missing, alike.length)} ${EVIDENCE_TEXTS.absent}. If another provider has them, give its statement too.`;
    await choices.offer(question, [
      { label: 'leave these rows out', changes: [[table, { except: { [other!.column]: [value] } }]] },
    ]);
  }
}

async function chooseColumn(
  table: Table,
  all: Candidate[],
  isExpected: boolean,
  choices: Choices,
): Promise<Candidate | undefined> {
  const candidates = all.filter(
    ({ column, groups }) =>
      !looksLikeChannel(
        column,
        groups.map(([value]) => value),
      ),
  );
  const looking = candidates.filter(({ looksRight }) => looksRight);
  const fitting = looking.length > 0 ? looking : candidates.filter(({ gain }) => gain >= MIN_GAIN);
  const [best] = fitting;
  // A column that is named like a status may be about something else, such as shipping.
  const better = candidates.filter(({ gain }) => best && gain >= Math.max(3, 3 * best.gain)).slice(0, 1);
  const isClose = ({ gain }: Candidate): boolean =>
    gain === best!.gain || (isRival(gain, best!.gain) && gain > MAJORITY * best!.gain);
  // Columns that divide the rows in the same way, such as a code and its text, are one choice.
  const describeDivision = ({ groups }: Candidate): string => groups.map(([, alike]) => alike.length).join();
  const close = fitting.filter(
    (one) => one === best || (isClose(one) && describeDivision(one) !== describeDivision(best!)),
  );
  const rivals = [...close, ...better];
  const toOption = (candidate: Candidate): Option & { candidate: Candidate } => ({
    candidate,
    label: `${quote(candidate.column)}, which holds ${candidate.groups
      .slice(0, 5)
      .map(([value]) => quote(value))
      .join(', ')}`,
    changes: [[table, mapColumn('status', candidate.column)]],
  });
  if (best && rivals.length === 1) {
    const reason = best.gain > 0 ? 'best tells how a row appears on the statement' : 'looks like one';
    choices.decide(`Status: ${quote(best.column)} of ${table.label} ${reason}.`, ...toOption(best).changes);
    return best;
  }
  const doubtful = best
    ? rivals
    : candidates.filter(({ groups, gain }) => gain >= 2 || (isExpected && groups.length > 1));
  if (doubtful.length === 0) return undefined;
  const question = best
    ? `More than one column of ${table.label} fits as the status. Which is it?`
    : `No column of ${table.label} shows itself to be the status, so an unpaid order that was charged would go unseen. Is it one of these?`;
  const chosen = await choices.offer(question, doubtful.slice(0, 6).map(toOption));
  if (!chosen && (best || doubtful[0]!.gain >= 2)) requireChoice(table, 'status');
  return chosen?.candidate;
}

/** Finds our status, and what each of its values means, from how its rows appear on their side. */
export async function chooseOurStatus(
  table: Table,
  ours: Table[],
  theirs: Table[],
  choices: Choices,
): Promise<void> {
  const observations = observeOutcomes(table, ours, theirs);
  const isExpected = theirs.some(({ isStatement, isInDoubt }) => isStatement || isInDoubt);
  const status = await chooseColumn(table, listCandidates(table, observations), isExpected, choices);
  const isCompared = theirs.some((one) => (one.isStatement ? one.columns.includes('status') : one.isInDoubt));
  if (status) await chooseMeanings(table, status, observations, isCompared, choices);
  // While the status is open, unpaid orders would look like those of another provider.
  if (table.settings.columns?.status !== NOT_CHOSEN)
    await offerToLeaveOut(table, status?.column, observations, choices);
}

/** Gives a plain table of theirs the statuses that a statement has. Its failed rows must not pass for payments. */
export async function chooseTheirStatus(table: Table, choices: Choices): Promise<void> {
  const groupRows = (column: string): [string, Row[]][] =>
    groupByFrequency(table.rows, (row) => row[column]!);
  const column = listFreeColumns(table).find((name) => {
    const values = groupRows(name).map(([value]) => value);
    return values.length <= MAX_VALUES && looksLikeStatus(name, values);
  });
  if (!column) return;
  choices.decide(`Status: ${quote(column)} of ${table.label} looks like one.`, [
    table,
    mapColumn('status', column),
  ]);
  const doubtful: string[] = [];
  for (const [at, [value, rows]] of groupRows(column).entries()) {
    const word = findMeaningOfWord(value);
    const outcome = rows.every((row) => table.amount!.read(row) < 0) ? 'refund' : 'paid';
    const subject = `${column} ${quote(value)} of ${table.label}, on ${formatShare(rows.length, table.rows.length)} rows,`;
    if (word === 'paid' || (word !== 'absent' && outcome === 'refund') || (!word && at === 0)) {
      choices.decide(`${subject} ${MEANING_TEXTS[outcome]}.`, [table, toSettings(value, outcome)]);
      continue;
    }
    const paid: Option = { label: 'it means paid', changes: [[table, toSettings(value, 'paid')]] };
    const leaveOut: Option = {
      label: 'no money moved, so leave these rows out',
      changes: [[table, { except: { [column]: [value] } }]],
    };
    if (
      (await choices.offer(`${subject} is reported until you say what it means.`, [paid, leaveOut])) !== paid
    )
      doubtful.push(value);
  }
  table.isInDoubt = (row) => doubtful.includes(row[column]!);
}
