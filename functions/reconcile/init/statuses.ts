import { findMeaningOfWord, looksDelivered, looksLikeStatus } from '../model/column-words.ts';
import type { SourceSettings } from '../model/profile.ts';
import { quote } from '../sources/faults.ts';
import { type Choices, NOT_CHOSEN, type Option } from './choices.ts';
import { findUsual, MAJORITY, type Observation, type Outcome, observeOutcomes } from './outcomes.ts';
import { type Candidate, chooseStatusColumn, listStatusCandidates, MAX_VALUES } from './status-column.ts';
import {
  countWhere,
  formatShare,
  groupByFrequency,
  listFreeColumns,
  mapColumn,
  type Row,
  type Table,
} from './table.ts';
import { chooseRefundTime } from './times.ts';
import { AFTER_PAYMENT, BEFORE_PAYMENT } from './words.ts';

// Finds what each value of a status means.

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

/** A rare value is not mapped on its count alone, because its few rows may be the very differences to be found. */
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
  const other = listStatusCandidates(table, expected).find(
    ({ column, gain }) => column !== status && gain >= 3,
  );
  for (const [value, alike] of other?.groups ?? []) {
    const missing = countWhere(alike, ({ outcome }) => outcome === 'absent');
    if (missing < Math.max(3, 0.9 * alike.length)) continue;
    const question = `${other!.column} ${quote(value)}: ${formatShare(missing, alike.length)} ${EVIDENCE_TEXTS.absent}. If another provider has them, give its statement too.`;
    await choices.offer(question, [
      { label: 'leave these rows out', changes: [[table, { except: { [other!.column]: [value] } }]] },
    ]);
  }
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
  const status = await chooseStatusColumn(
    table,
    listStatusCandidates(table, observations),
    isExpected,
    choices,
  );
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
