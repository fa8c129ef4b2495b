import type { VNode } from 'preact';
import type { Summary } from '../../functions/reconcile/report/day/schema.ts';
import { judgeDay } from '../../functions/reconcile/report/verdict.ts';
import { addDays } from '../../shared/calendar.ts';
import { api, type Reply } from '../api.ts';
import { Badge } from '../components/badges.tsx';
import { DAY_STYLES, describeDay } from '../components/calendar.tsx';
import { Heading } from '../components/heading.tsx';
import { ProfilePicker } from '../components/profile-picker.tsx';
import { BankGaps, Failure, NotComparedAdvice, ReportLinks, TotalsTable } from '../components/report.tsx';
import { ErrorMessage, Loaded, Note } from '../components/states.tsx';
import { formatDate, formatInstant, formatPeriod, monthOf } from '../dates.ts';
import { DifferenceTable } from '../differences/table.tsx';
import { useAction, useLoad } from '../hooks.ts';
import { links } from '../navigation.ts';
import { useSession } from '../session.ts';
import { t } from '../wording/index.ts';
import { SourceInputs } from './day-inputs.tsx';

type Props = { profile: string; date: string };
type DayData = Awaited<ReturnType<typeof readDay>>;

const LISTED_DIFFERENCES = 10;

async function readDay({ profile, date }: Props) {
  const range = { profile, from: date, to: date };
  // The run is read first. If it has ended, everything that is read after it shows its result.
  const run = await api.getRun({ profile, date });
  const [days, inputs, found] = await Promise.all([
    api.listDays(range),
    api.listInputs({ profile, date }),
    api.searchDifferences({ ...range, status: 'open,proposed,pending', limit: LISTED_DIFFERENCES }),
  ]);
  return { run, day: days.items[0]!, inputs, found };
}

/** Keeps a line from breaking between a currency and its amount. */
const keepAmountsWhole = (text: string): string => text.replace(/\b([A-Z]{3}) (?=\d)/g, '$1\u00a0');

const isRunning = ({ run, day }: DayData): boolean => run.status === 'running' || day.status === 'running';

function Verdict({ profile, date, data }: Props & { data: DayData }): VNode {
  const { day, run, inputs } = data;
  const { can } = useSession();
  const starting = useAction();
  const status = isRunning(data) ? 'running' : day.status;
  const hasRun = run.status !== 'collecting';
  // A connection's file is fetched by the run itself.
  const isReady = inputs.sources.every((source) => source.status !== 'missing' || source.connection);
  const isDue = isReady && (inputs.changed || ['missing', 'failed', 'none'].includes(status));
  const error = status === 'running' ? undefined : (day.error ?? inputs.problem);

  return (
    <section class={`card stack verdict ${DAY_STYLES[status].tone}`} aria-label={t.overview.summary}>
      <div class="card-title">
        <h2 aria-live="polite">{keepAmountsWhole(describeDay({ ...day, status }))}</h2>
        {day.closed && <Badge tone="grey">{t.period.closed}</Badge>}
        {can('reconcile:run') && !day.closed && (
          <div class="buttons at-end">
            <button
              type="button"
              class={isDue ? 'primary' : undefined}
              disabled={!isReady || status === 'running'}
              onClick={() => starting.run(() => api.startRun({ profile, date }))}
            >
              {hasRun ? t.day.runAgain : t.day.run}
            </button>
          </div>
        )}
      </div>
      <ErrorMessage error={starting.error} />
      {error && <Failure error={error} />}
      {day.closed && <p>{t.day.closedExplanation}</p>}
      {day.changed && <Note tone="red">{t.day.changedAfterClosing}</Note>}
      {!day.closed && !isReady && <p>{can('reconcile:run') ? t.day.notReady : t.day.notReadyForViewer}</p>}
      {!day.closed && isReady && hasRun && inputs.changed && status !== 'running' && (
        <Note tone="amber">{t.day.changed}</Note>
      )}
    </section>
  );
}

function Report({ run }: { run: Reply<'getRun'> }): VNode | null {
  const { summary, report, finishedAt } = run.previous ?? run;
  if (!summary || !report || !finishedAt) return null;
  // A summary that release 1.0.0 wrote lacks what a verdict is made from.
  const verdict = summary.verdict && judgeDay(summary as Summary, t.report);
  return (
    <section class="card stack">
      <div>
        <h2>{run.previous ? t.day.earlierReport : t.day.report}</h2>
        <small>{t.day.reportedAt(formatInstant(finishedAt))}</small>
      </div>
      <ul class="findings">
        <li>{t.day.matched(summary.matched)}</li>
        {verdict?.findings.map(({ color, title, inQuestion }) => (
          <li key={title} class={color}>
            {t.report.headline(title, inQuestion)}
          </li>
        ))}
      </ul>
      <BankGaps gaps={summary.bank?.gaps} />
      <NotComparedAdvice notCompared={summary.notCompared} />
      <TotalsTable proof={summary.proof} />
      <ReportLinks report={report} />
    </section>
  );
}

function Undecided({ profile, date, found }: Props & Pick<DayData, 'found'>): VNode {
  const filters = { from: date, to: date, status: 'all' };
  return (
    <section class="card stack">
      <div class="card-title">
        <h2>{t.day.undecided}</h2>
        <a class="at-end" href={links.differences(profile, filters)}>
          {t.day.allDifferences}
        </a>
      </div>
      <DifferenceTable profile={profile} items={found.items} filters={filters} />
      {found.next && <small>{t.report.andMore(found.total.rows - found.items.length)}</small>}
    </section>
  );
}

export function DayScreen({ profile, date }: Props): VNode {
  const loading = useLoad(() => readDay({ profile, date }), [profile, date], isRunning);
  const { can } = useSession();
  const month = <a href={links.period(profile, monthOf(date))}>{formatPeriod(monthOf(date))}</a>;

  return (
    <>
      <Heading
        title={formatDate(date, { dateStyle: 'full' })}
        above={
          <>
            <ProfilePicker profile={profile} linkTo={(other) => links.day(other, date)} /> · {month}
          </>
        }
      >
        <a class="button" href={links.day(profile, addDays(date, -1))}>
          {t.day.previous}
        </a>
        <a class="button" href={links.day(profile, addDays(date, 1))}>
          {t.day.next}
        </a>
      </Heading>
      <Loaded from={loading}>
        {(data) => (
          <>
            <Verdict profile={profile} date={date} data={data} />
            {data.found.items.length > 0 && <Undecided profile={profile} date={date} found={data.found} />}
            <div class="columns">
              <section class="card stack">
                <h2>{t.inputs.title}</h2>
                {data.inputs.sources.map((source) => (
                  <SourceInputs
                    key={`${source.side}/${source.source}`}
                    profile={profile}
                    date={date}
                    source={source}
                    isEditable={can('reconcile:run') && !data.day.closed && !isRunning(data)}
                  />
                ))}
              </section>
              <Report run={data.run} />
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
