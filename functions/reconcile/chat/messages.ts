import { formatThousands } from '../model/money.ts';
import type { Language } from '../model/profile.ts';
import type { DifferenceList } from '../report/day/schema.ts';
import { chineseFailures } from '../report/failure-wording.ts';
import { judgeDay, judgePeriod, type Verdict } from '../report/verdict.ts';
import { englishWords, formatTotals } from '../report/wording.ts';
import { chineseWords } from '../report/wording-zh.ts';
import type { Notice, OverdueDay } from './notice.ts';
import type { ChatMessage } from './send.ts';

export type MessageContext = {
  language: Language;
  /** Where the console is served, if anywhere. */
  publicUrl: string | undefined;
  /** Days that still lack a source after their deadline. */
  overdue: OverdueDay[];
};

const ENGLISH = {
  verdicts: englishWords,
  heading: (profile: string, when: string) => `Tallyset: ${profile}, ${when}`,
  updated: ' (updated)',
  matched: (count: number) => `${formatThousands(count)} matched`,
  failed: 'Not reconciled',
  /** Each goes before the run's own message, which is in English. */
  failures: {} as Record<string, string>,
  closed: 'The period is now closed',
  changed: (sources: string[]) => `This day is closed, but its input has changed: ${sources.join(', ')}`,
  waitingFor: (sources: string[]) => `Overdue: nothing has arrived for ${sources.join(', ')}`,
  overdue: ({ date, awaited }: OverdueDay) => `Overdue: ${date} still lacks ${awaited.join(', ')}`,
  open: 'Open in the console',
  folder: (folder: string) => `The report is in ${folder}`,
};

type Wording = typeof ENGLISH;

const CHINESE: Wording = {
  verdicts: chineseWords,
  heading: (profile: string, when: string) => `Tallyset 对账：${profile}，${when}`,
  updated: '（已更新）',
  matched: (count: number) => `${formatThousands(count)} 笔一致`,
  failed: '对账失败',
  failures: chineseFailures,
  closed: '本期已结账',
  changed: (sources: string[]) => `该日已结账，但数据有变动：${sources.join('、')}`,
  waitingFor: (sources: string[]) => `已逾期：仍未收到 ${sources.join('、')}`,
  overdue: ({ date, awaited }: OverdueDay) => `已逾期：${date} 仍缺 ${awaited.join('、')}`,
  open: '在控制台查看',
  folder: (folder: string) => `报告位于 ${folder}`,
};

const MARKS = { green: '🟢', amber: '🟡', red: '🔴' };
const LISTED_RECORDS = 3;
const MAX_KEY_LENGTH = 64;

/** A link to the console never expires, as a presigned link to the report does. It asks the reader to sign in. */
function linkToRun(publicUrl: string, { data }: Notice): string {
  const page = 'date' in data ? `days/${data.date}` : `periods/${data.from}/${data.to}`;
  return `${publicUrl.replace(/\/$/, '')}/console#/reconcile/${data.profile}/${page}`;
}

function listLargest({ count, largest }: DifferenceList, { verdicts }: Wording): string[] {
  const lines = largest
    .slice(0, LISTED_RECORDS)
    .map(
      ({ key, date, inQuestion }) =>
        `${key.slice(0, MAX_KEY_LENGTH)} (${date}) ${formatTotals(inQuestion).join(', ')}`,
    );
  if (count > lines.length) lines.push(verdicts.andMore(count - lines.length));
  return lines.map((line) => `  · ${line}`);
}

/** Each finding has a line. Records are named only where a person must act. */
function describeVerdict({ color, headline, findings }: Verdict, wording: Wording): string[] {
  if (findings.length === 0) return [`${MARKS[color]} ${headline}`];
  return findings.flatMap(({ color, title, inQuestion, list }) => [
    `${MARKS[color]} ${wording.verdicts.headline(title, inQuestion)}`,
    ...(color === 'red' && list ? listLargest(list, wording) : []),
  ]);
}

const describeFailure = (
  { code, detail }: { code: string; detail: string },
  { failures }: Wording,
): string[] => (Object.hasOwn(failures, code) ? [failures[code]!, detail] : [detail]);

function describeNotice(notice: Notice, wording: Wording): string[] {
  switch (notice.type) {
    case 'reconcile.run.done':
    case 'reconcile.period.closed':
    case 'reconcile.period.done': {
      const verdict =
        notice.type === 'reconcile.run.done'
          ? judgeDay(notice.data.summary, wording.verdicts)
          : judgePeriod(notice.data.summary, wording.verdicts);
      const { summary, unrecorded } = notice.data;
      return [
        ...(notice.type === 'reconcile.period.closed' ? [wording.closed] : []),
        ...describeVerdict(verdict, wording),
        wording.matched(summary.matched),
        ...(unrecorded ? describeFailure({ code: 'unrecorded', detail: unrecorded }, wording) : []),
      ];
    }
    case 'reconcile.run.failed':
    case 'reconcile.period.failed':
      return [`${MARKS.red} ${wording.failed}`, ...describeFailure(notice.data.error, wording)];
    case 'reconcile.input.changed':
      return [`${MARKS.red} ${wording.changed(notice.data.sources)}`];
    case 'reconcile.statement.overdue':
      return [`${MARKS.red} ${wording.waitingFor(notice.data.awaited)}`, ...(notice.data.causes ?? [])];
  }
}

/** `isUpdate` is for a day that people were told of before. */
export function composeMessage(notice: Notice, isUpdate: boolean, context: MessageContext): ChatMessage {
  const { language, publicUrl, overdue } = context;
  const wording: Wording = language === 'zh' ? CHINESE : ENGLISH;
  const { data } = notice;
  const when = 'date' in data ? data.date : wording.verdicts.period(data.from, data.to);
  return {
    lines: [
      wording.heading(data.profile, when) + (isUpdate ? wording.updated : ''),
      ...describeNotice(notice, wording),
      ...overdue.filter(({ date }) => date !== when).map(wording.overdue),
      ...(!publicUrl && 'folder' in data ? [wording.folder(data.folder)] : []),
    ],
    link: publicUrl ? { label: wording.open, url: linkToRun(publicUrl, notice) } : undefined,
  };
}
