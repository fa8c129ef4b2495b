import { type Content, type Html, html } from '../../../../shared/html.ts';
import type { LedgerDifference } from '../../ledger/schemas.ts';
import { findDifferingFields } from '../../match/fields.ts';
import { resolveCurrency } from '../../model/currency.ts';
import { type Difference, findReportCurrency, RECORD_KINDS } from '../../model/difference.ts';
import { formatMoney, formatThousands } from '../../model/money.ts';
import { formatKey, type MoneyRecord } from '../../model/record.ts';
import { SIDES } from '../../model/sides.ts';
import { renderPage, renderTable } from '../html.ts';
import { type ListedDifference, renderLedgerList, renderList } from '../list.ts';
import { renderBalances, renderHeader, renderNotes, renderTotals } from '../sections.ts';
import { judgeDay } from '../verdict.ts';
import { englishWords, type Words } from '../wording.ts';
import { formatCandidate, renderBankSection } from './bank.ts';
import { findHints } from './hints.ts';
import type { Balance, DayFacts } from './schema.ts';
import { type DayResult, measureDifference } from './summary.ts';

function toListed(
  day: DayResult,
  difference: Difference,
  recorded: LedgerDifference | undefined,
  words: Words,
): ListedDifference {
  const { kind, ours, theirs, repeats, candidates } = difference;
  const { settings } = day.comparison;
  const hasAmount = settings.amount !== '';
  const describeRecord = (record: MoneyRecord): ListedDifference['ours'] => ({
    source: record.origin.source,
    line: record.origin.line,
    amount: hasAmount
      ? formatMoney(record.amount, resolveCurrency(record.currency, findReportCurrency(difference)))
      : '',
    currency: record.currency,
    values: record.fields,
    notes: Object.entries(record.shown ?? {}).flatMap(([name, value]) => (value ? `${name}: ${value}` : [])),
  });
  const { amount, currency } = measureDifference(day, difference);
  return {
    id: recorded?.id,
    pairedWith: recorded?.pairedWith,
    kind,
    key: formatKey((ours ?? theirs!).key),
    fields: ours && theirs ? findDifferingFields(ours, theirs, settings) : [],
    ours: ours && describeRecord(ours),
    theirs: theirs && describeRecord(theirs),
    amount: hasAmount ? formatMoney(amount, currency) : '',
    currency,
    remarks: [
      ...(repeats ? [words.repeats(words.origin(repeats.origin.source, repeats.origin.line))] : []),
      ...(candidates ? [words.bank.candidates(candidates.map(formatCandidate))] : []),
    ],
  };
}

function renderDifferences(day: DayResult, words: Words): Html | false {
  const { comparison, ledger, open, largest } = day;
  if (open.length === 0) return false;
  const recorded = new Map(ledger?.today.map((one, index) => [comparison.differences.at(index)!, one]));
  const differences = largest.map((difference) => toListed(day, difference, recorded.get(difference), words));
  const heading = words.counted(words.columns.differences, open.length);
  const explanation = words.differencesNote;
  return renderList(
    { heading, explanation, differences, count: open.length, file: 'differences.csv' },
    words,
  );
}

function renderChart({ differences, pending, cleared }: DayFacts, words: Words): Html | false {
  const counts = { ...differences, fee: differences.fee ?? 0, pending, cleared };
  const highest = Math.max(...Object.values(counts));
  if (highest === 0) return false;
  const kinds = [
    ...RECORD_KINDS,
    ...(['fee', 'pending', 'cleared'] as const).filter((kind) => counts[kind] > 0),
  ];
  const bars = kinds.map((kind) => {
    const width = counts[kind] && Math.max((100 * counts[kind]) / highest, 0.5);
    return html`<span>${words.kinds[kind]}</span><div class="bar ${kind}" style="width:${width.toFixed(1)}%"></div><b class="figure">${formatThousands(counts[kind])}</b>`;
  });
  return html`<section><h2>${words.sections.kinds}</h2><div class="chart">${bars}</div></section>`;
}

function renderProof({ proof }: DayFacts, words: Words): Html {
  const balances = Object.values(proof);
  const isUsed = (column: keyof Balance): boolean =>
    balances.some((balance) => Number(balance[column]) !== 0);
  const otherParts = (['carried', 'absorbed'] as const).filter(isUsed);
  const parts = otherParts.length > 0 ? (['differences', ...otherParts] as const) : [];
  return html`<section><h2>${words.sections.totals}</h2>${balances.length > 0 ? renderBalances(proof, parts, words) : words.seeSourceTotals}
<p class="soft">${words.dayProof} ${isUsed('absorbed') && words.absorbedNote} ${isUsed('carried') && words.carriedNote}</p></section>`;
}

function renderSources(facts: DayFacts, words: Words): Html {
  const rows = SIDES.flatMap((side) =>
    facts[side].sources.map((source) => [
      words.columns[side],
      source.label,
      source.format,
      formatThousands(source.records),
      renderTotals(source.totals),
      words.sourceNotes(source).map((note) => html`<div class="soft">${note}</div>`),
    ]),
  );
  const table = renderTable(['side', 'source', 'format', 'records', 'total', 'notes'], rows, words);
  return html`<section><h2>${words.sections.sources}</h2>${table}</section>`;
}

function listNotes(
  day: DayResult,
  { notCompared, ours, theirs, hints, bank }: DayFacts,
  words: Words,
): Content[] {
  const { ledger } = day;
  // The summary's hints are in English, so for another language they are found again.
  const pageHints = hints.length === 0 || words === englishWords ? hints : findHints(day, words.hints);
  // Some advice on the profile and the files exists only in English.
  const markAsEnglish = (text: string): Html => html`<span lang="en">${text}</span>`;
  return [
    ...(ledger?.unrecorded ? [[words.notInLedger, ' ', markAsEnglish(ledger.unrecorded)]] : []),
    ...(bank?.gaps ?? []).map(words.bank.gap),
    ...notCompared.map(
      ({ field, message, translations }) =>
        translations?.[words.languageTag] ?? [words.notComparedLeadIn(field), markAsEnglish(message)],
    ),
    ...words.sourceWarnings([...ours.sources, ...theirs.sources]).map(markAsEnglish),
    ...pageHints.map(({ message, profile }) => [
      message,
      profile ? html` ${words.tryInProfile} <code>${JSON.stringify(profile)}</code>` : '',
    ]),
  ];
}

export function renderDayPage(title: string, day: DayResult, facts: DayFacts, words: Words): string {
  const heading = facts.date ? `${title} · ${facts.date}` : title;
  const verdict = judgeDay(facts, words);
  const { aged = [], waiting = [], beforeFirstDay = [] } = day.ledger ?? {};
  const outcomes = `${words.sentence(words.dayOutcomes(facts))} ${words.compared(facts)}`;
  const body = html`${renderHeader(heading, verdict, outcomes, words)}
${renderNotes(listNotes(day, facts, words))}
<div class="columns">${renderProof(facts, words)}${renderChart(facts, words)}</div>
${renderDifferences(day, words)}
${renderLedgerList('aged', aged, 'aged.csv', words)}
${renderLedgerList('waiting', waiting, 'carried.csv', words)}
${renderLedgerList('beforeFirstDay', beforeFirstDay, 'carried.csv', words)}
${renderBankSection(day.comparison, words)}
${renderSources(facts, words)}`;
  return renderPage(`${heading}: ${verdict.title}`, body, words);
}
