import { type Content, type Html, html } from '../../../../shared/html.ts';
import type { Total } from '../../ledger/totals.ts';
import type { Comparison } from '../../match/comparison.ts';
import { type Candidate, formatBankText, MAX_CANDIDATES } from '../../model/bank.ts';
import type { Kind, RuleName } from '../../model/difference.ts';
import { MAX_ON_PAGE } from '../../model/largest.ts';
import { abs, formatMoney, Sums } from '../../model/money.ts';
import { formatKey, type MoneyRecord, PAYOUT_PARTS } from '../../model/record.ts';
import { FAILED_PAYOUT } from '../../model/totals.ts';
import type { Heading, Sheet } from '../csv.ts';
import { renderTable } from '../html.ts';
import { formatAmount, type Words } from '../wording.ts';
import type { DayFacts } from './schema.ts';

/** What became of one bank line or payout. */
type LineOutcome = {
  record: MoneyRecord;
  outcome: Kind | 'matched' | 'pending' | 'cleared' | 'setApart';
  rule?: RuleName | undefined;
  /** The keys of the records that it was matched or compared with. */
  counterparts: string[];
  candidates?: Candidate[] | undefined;
};

const listKeys = (records: MoneyRecord[]): string[] => records.map(({ key }) => formatKey(key));

/** Lists every bank line and payout. Those that need a person come first, and those that are set apart last. */
function* listOutcomes({ matches, differences }: Comparison): Generator<LineOutcome> {
  function* listDifferences(wanted: string | undefined): Generator<LineOutcome> {
    for (const { kind, carried, ours, theirs, candidates, settled } of differences) {
      if (carried !== wanted) continue;
      for (const [record, other] of [
        [ours, theirs],
        [theirs, ours],
      ]) {
        if (!record?.bank && !record?.payout) continue;
        const counterparts = settled?.keys ?? listKeys(other ? [other] : []);
        yield { record, outcome: carried ?? kind, rule: settled?.rule, counterparts, candidates };
      }
    }
  }
  for (const carried of [undefined, 'pending', 'cleared']) yield* listDifferences(carried);
  for (const { rule, ours, theirs } of matches) {
    if (!theirs[0]?.bank && !ours[0]?.payout) continue;
    for (const record of ours)
      if (record.payout)
        yield {
          record,
          outcome: 'matched',
          rule,
          counterparts: listKeys(theirs.length > 0 ? theirs : [record]),
        };
    for (const record of theirs) yield { record, outcome: 'matched', rule, counterparts: listKeys(ours) };
  }
  yield* listDifferences('setApart');
}

/** Counts the payouts that failed before their report was made, and those that a later row takes back. */
function countFailedPayouts({ sources, matches, differences }: Comparison): Total {
  const sums = new Sums();
  let count = 0;
  for (const { rows, totals } of sources.ours.flatMap(({ apart }) => apart?.[FAILED_PAYOUT] ?? [])) {
    count += rows;
    sums.addTotals(totals);
  }
  function addReversal(record: MoneyRecord | undefined): void {
    if (!record?.payout?.isReversal) return;
    count++;
    sums.add(record.currency, abs(record.amount));
  }
  for (const { ours } of matches) ours.forEach(addReversal);
  for (const { ours } of differences) addReversal(ours);
  return { count, inQuestion: sums.totals() };
}

export function summarizeBank(comparison: Comparison): DayFacts['bank'] {
  if (!comparison.bank) return undefined;
  const rules: Record<string, number> = {};
  const countRule = (rule: RuleName, { bank }: MoneyRecord): void => {
    if (bank) rules[rule] = (rules[rule] ?? 0) + 1;
  };
  const setApart = { count: 0, sums: new Sums() };
  for (const { rule, theirs } of comparison.matches) for (const record of theirs) countRule(rule, record);
  for (const { carried, settled, theirs } of comparison.differences) {
    if (settled && theirs) countRule(settled.rule, theirs);
    if (carried !== 'setApart') continue;
    setApart.count++;
    setApart.sums.add(theirs!.currency, theirs!.amount);
  }
  const { gaps, otherGaps, unchained } = comparison.bank;
  const failedPayouts = countFailedPayouts(comparison);
  return {
    rules,
    setApart: { count: setApart.count, totals: setApart.sums.totals() },
    gaps,
    otherGaps,
    unchained,
    ...(failedPayouts.count > 0 && { failedPayouts }),
  };
}

export const formatCandidate = ({ key, date, amount, currency }: Candidate): string =>
  `${key} (${[formatAmount(amount, currency), date].filter(Boolean).join(', ')})`;

const HEADINGS: Heading[] = [
  { name: 'type', trusted: true },
  { name: 'outcome', trusted: true },
  { name: 'rule', trusted: true },
  { name: 'date', trusted: true },
  { name: 'currency' },
  { name: 'amount', trusted: true },
  { name: 'text' },
  { name: 'matched_with' },
  { name: 'candidates' },
  { name: 'source' },
  { name: 'line', trusted: true },
  ...PAYOUT_PARTS.map((name) => ({ name, trusted: true })),
];

export function buildBankSheet(comparison: Comparison): Sheet {
  function* listRows(): Generator<string[]> {
    for (const { record, outcome, rule = '', counterparts, candidates = [] } of listOutcomes(comparison)) {
      const { amount, currency, origin, bank, payout } = record;
      yield [
        bank ? 'bank' : 'payout',
        outcome,
        rule,
        (bank ?? payout)!.date,
        currency,
        formatMoney(amount, currency),
        bank ? formatBankText(bank) : formatKey(record.key),
        counterparts.join('; '),
        candidates.map(formatCandidate).join('; '),
        origin.source,
        String(origin.line),
        ...PAYOUT_PARTS.map((part) => payout?.parts?.[part] ?? ''),
      ];
    }
  }
  return { headings: HEADINGS, listRows };
}

function renderRow(
  { record, outcome, rule, counterparts, candidates }: LineOutcome,
  words: Words,
): Content[] {
  const { key, amount, currency, origin, bank, payout } = record;
  const money = html`${formatAmount(formatMoney(amount, currency), currency)}<small>${words.origin(origin.source, origin.line)}</small>`;
  let remark = outcome === 'matched' ? '' : words.kinds[outcome];
  if (rule) remark = words.bank.settled(words.bank.rules[rule], counterparts.slice(0, MAX_CANDIDATES));
  else if (candidates) remark = words.bank.candidates(candidates.map(formatCandidate));
  return [
    html`<span style="white-space:nowrap">${(bank ?? payout)!.date}</span>`,
    html`${formatKey(key)}${payout?.parts && html`<small>${words.bank.parts(payout.parts)}</small>`}`,
    payout ? money : '—',
    bank ? money : '—',
    remark,
  ];
}

export function renderBankSection(comparison: Comparison, words: Words): Html | false {
  const rows: Content[][] = [];
  for (const outcome of comparison.bank ? listOutcomes(comparison) : [])
    if (rows.push(renderRow(outcome, words)) === MAX_ON_PAGE) break;
  if (rows.length === 0) return false;
  return html`<section><h2>${words.bank.section}</h2>${renderTable(['day', 'key', 'ours', 'theirs', 'remark'], rows, words)}
<p class="soft">${words.bank.explanation}</p></section>`;
}
