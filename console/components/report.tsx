import type { VNode } from 'preact';
import type { Gap } from '../../functions/reconcile/model/bank.ts';
import { NO_CURRENCY } from '../../functions/reconcile/model/currency.ts';
import { formatThousands } from '../../functions/reconcile/model/money.ts';
import type { StoredSummary } from '../../functions/reconcile/report/day/schema.ts';
import { lookUp, t } from '../wording/index.ts';
import { Note } from './states.tsx';

// The parts that the reports of a day and of a period share.

export function ReportLinks({ report }: { report: Record<string, string | undefined> }): VNode {
  const files = Object.keys(t.reportFiles).filter((name) => report[name]);
  return (
    <div class="buttons">
      {files.map((name) => (
        <a key={name} class="button" href={report[name]} target="_blank" rel="noreferrer">
          {lookUp(t.reportFiles, name)}
        </a>
      ))}
    </div>
  );
}

const COLUMNS = ['ours', 'theirs', 'gap'] as const;

/** Each says which bank statement is missing, and how much money passed in it. */
export const BankGaps = ({ gaps = [] }: { gaps?: Gap[] }): VNode => (
  <>
    {gaps.map(t.report.bank.gap).map((text) => (
      <Note key={text} tone="red">
        {text}
      </Note>
    ))}
  </>
);

/** Says what to do about each unchecked field that keeps the day from being green. */
export const NotComparedAdvice = ({ notCompared = [] }: Pick<StoredSummary, 'notCompared'>): VNode => (
  <>
    {notCompared
      .filter(({ column }) => column !== undefined)
      .map(({ message, translations }) => (
        <Note key={message} tone="amber">
          <p>{translations?.[t.report.languageTag] ?? <span lang="en">{message}</span>}</p>
        </Note>
      ))}
  </>
);

export function TotalsTable({ proof }: { proof: Record<string, Record<(typeof COLUMNS)[number], string>> }) {
  if (Object.keys(proof).length === 0) return null;
  return (
    <table class="labelled">
      <thead>
        <tr>
          <th>{t.report.columns.currency}</th>
          {COLUMNS.map((column) => (
            <th key={column} class="figure">
              {t.report.columns[column]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {Object.entries(proof).map(([currency, balance]) => (
          <tr key={currency}>
            <th scope="row">{currency === NO_CURRENCY ? t.report.noCurrency : currency}</th>
            {COLUMNS.map((column) => (
              <td key={column} class="figure" data-label={t.report.columns[column]}>
                {formatThousands(balance[column])}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Says what to do about a failed run, and then gives the run's own message, which names the file and the value. */
export function Failure({ error: { code, detail } }: { error: { code: string; detail: string } }): VNode {
  const [, file, line] = /^(.+?), (?:line|row|record) (\d+): /.exec(detail) ?? [];
  return (
    <div class="note red">
      <p>
        <strong>{lookUp(t.failures, code) ?? t.unknownFailure}</strong>
      </p>
      {file && <p>{t.day.lookAt(file, Number(line))}</p>}
      <small>
        {t.day.runSaid} <span lang="en">{detail}</span>
      </small>
    </div>
  );
}
