import { formatThousands, type Totals } from '../model/money.ts';
import { chineseBankWords } from './bank-wording.ts';
import { chineseHintWords } from './hint-wording.ts';
import {
  formatAmount,
  formatDates,
  formatDecisionDay,
  formatTotals,
  listBankOutcomes,
  type Words,
} from './wording.ts';

const inQuestion = (totals: Totals): string => `涉及金额 ${formatTotals(totals).join('、')}`;
const daysNotReconciled = (days: number): string => `${days} 天未对账`;

const joinTotals = (totals: Totals): string => formatTotals(totals).join('、');

const categories = {
  open: '待处理',
  resolved: '已处理',
  carriedIn: '上期转入',
  carriedOut: '转入下期',
  cleared: '已自动核销',
  broughtForward: '上期结转',
};

const FIELD_NAMES = new Map([
  ['amount', '金额'],
  ['currency', '币种'],
  ['status', '状态'],
  ['direction', '收支方向'],
  ['refund', '退款'],
]);
const nameField = (field: string): string => FIELD_NAMES.get(field) ?? ` ${field}`;

/** Leaves out a count that is 0. */
const unlessZero = (count: number | undefined, describe: (count: string) => string): string[] =>
  count ? [describe(formatThousands(count))] : [];

/** The words of the verdicts and the report pages, in Simplified Chinese. */
export const chineseWords: Words = {
  languageTag: 'zh-CN',
  bank: chineseBankWords,
  hints: chineseHintWords,
  noDifferences: '无差异',
  differences: (count: number) => `${formatThousands(count)} 笔差异`,
  aged: (count: number) => `其他日期的 ${formatThousands(count)} 笔记录转为待处理`,
  waiting: (count: number) => `${formatThousands(count)} 笔在途`,
  notCompared: (fields: string[]) => `未完全核对（未比较${fields.map(nameField).join('、')}）`,
  beforeFirstDay: (count: number) => `${formatThousands(count)} 笔收款视为首日之前的订单，已单独列出`,
  openInLedger: (count: number) => `台账中共有 ${formatThousands(count)} 笔差异待处理`,
  waitingInLedger: (count: number) => `台账中共有 ${formatThousands(count)} 笔在途`,
  open: (count: number, unreconciledDays: number) =>
    (count === 0 ? '无待处理差异' : `${formatThousands(count)} 笔差异待处理`) +
    (unreconciledDays === 0 ? '' : `，${daysNotReconciled(unreconciledDays)}`),
  broughtForward: (count: number) => `上期结转 ${formatThousands(count)} 笔待处理差异`,
  daysNotReconciled,
  daysUnchecked: (days: number) => `${days} 天未完全核对`,
  inQuestion,
  headline: (title: string, money: Totals | undefined) => (money ? `${title}，${inQuestion(money)}` : title),
  andMore: (count: number) => `另有 ${formatThousands(count)} 笔`,
  period: (from: string, to: string) => `${from} 至 ${to}`,
  kinds: {
    onlyOurs: '仅我方有',
    onlyTheirs: '仅对方有',
    mismatch: '不一致',
    duplicate: '重复',
    fee: '手续费',
    setApart: '已单列',
    pending: '在途',
    cleared: '已自动核销',
  },
  statuses: {
    open: '待处理',
    proposed: '待审批',
    pending: '在途',
    resolved: '已处理',
    cleared: '已自动核销',
  },
  emptyValue: '（空）',
  noCurrency: '未注明',
  columns: {
    ...categories,
    currency: '币种',
    ours: '我方',
    theirs: '对方',
    gap: '差额',
    differences: '差异',
    carried: '跨日',
    absorbed: '容差',
    setApart: '已单列',
    side: '所属方',
    source: '来源',
    format: '格式',
    records: '笔数',
    total: '合计',
    fees: '手续费',
    notes: '说明',
    day: '日期',
    status: '状态',
    matched: '一致',
    kind: '类型',
    key: '单号',
    inQuestion: '涉及金额',
    whatDiffers: '差异内容',
    remark: '备注',
    details: '详情',
  },
  daysToCome: (days, isAlone) => `${isAlone ? '目前无待处理差异，' : ''}本期还有 ${days} 天`,

  // What a run did
  dayOutcomes: (facts) =>
    [
      `${formatThousands(facts.matched)} 笔一致`,
      ...unlessZero(facts.tolerated, (count) => `其中 ${count} 笔在容差内`),
      ...unlessZero(facts.grouped, (count) => `其中 ${count} 笔为合并匹配`),
      ...unlessZero(facts.pending, (count) => `${count} 笔在途`),
      ...unlessZero(facts.cleared, (count) => `${count} 笔已自动核销`),
      ...unlessZero(facts.expectedAbsent, (count) => `${count} 笔本就不应出现在账单中`),
      ...listBankOutcomes(facts, chineseBankWords),
    ].join('，'),
  periodOutcomes: ({ matched, cleared, resolved }) =>
    `${formatThousands(matched)} 笔当日一致，${formatThousands(cleared)} 笔跨日核销，${formatThousands(resolved)} 笔已处理`,
  compared: ({ key, compared, bank }) =>
    `按 ${bank ? 'bank.csv 所列规则' : `${key.join('、')} `}匹配，${compared.length > 0 ? `比较 ${compared.join('、')}` : '未比较其他字段'}。`,
  sourceNotes: ({ control, otherDays, repeated, leftOut, leftOutTotals = {}, fees = {}, apart = {} }) => [
    ...(control === 'passed' ? ['汇总校验通过'] : []),
    ...unlessZero(otherDays, (count) => `${count} 笔属于其他日期`),
    ...(repeated ? [chineseBankWords.repeated(repeated)] : []),
    ...unlessZero(leftOut, (count) => `已排除 ${count} 行 ${joinTotals(leftOutTotals)}`.trim()),
    ...(Object.values(fees).some(Number) ? [`手续费 ${joinTotals(fees)}`] : []),
    ...Object.entries(apart).map(
      ([kind, { rows, totals }]) => `${formatThousands(rows)} 行 ${kind} 已单列：${joinTotals(totals)}`,
    ),
  ],
  sourceWarnings: (sources) =>
    sources.flatMap(({ label, warnings = [] }) => warnings.map((warning) => `${label}：${warning}`)),
  periodWarnings: (facts) =>
    Object.entries({
      '以下日期缺少对账结果，未计入任何数字': facts.missingDays,
      '以下日期在台账中不完整，重新对账前不计入任何数字': facts.unrecordedDays,
      '以下日期最近一次对账失败，按更早的报告计算': facts.staleDays,
      '以下日期未完全核对，原因见当日报告': facts.uncheckedDays,
    })
      .filter(([, dates]) => dates.length > 0)
      .map(([what, dates]) => `${what}：${formatDates(dates, ' 至 ', '、')}。`),
  notComparedLeadIn: (field) => `未比较${nameField(field)}，这方面的差异不会被发现。`,
  notInLedger: '该日未完整记入台账。',
  sentence: (text) => `${text}。`,
  tryInProfile: '可在对账方案中尝试：',

  // One difference
  chargeback: '拒付',
  origin: (source, line) => (line > 0 ? `${source} 第 ${line} 行` : source),
  repeats: (origin) => `重复记录，首次出现于 ${origin}`,
  decided: (author) => `${author.by}：${author.reason}（${formatDecisionDay(author)}）`,
  approved: (author) => `审批人 ${author.by}（${formatDecisionDay(author)}）`,
  matchedByHand: (count, writeOff) =>
    `共 ${count} 笔手工匹配${writeOff ? `，核销差额 ${formatThousands(writeOff)}` : ''}`,
  against: '对',
  differsIn: (fields) => `${fields.map((field) => FIELD_NAMES.get(field) ?? `${field} `).join('、')}不一致`,
  counterpartOn: (date) => `对应记录在 ${date}`,
  assumedCounterpart: '视为首日之前的订单',
  pairedWith: (other) =>
    `对应 ${other.date} 的 ${formatAmount(other.amount, other.currency)}，${other.fields.join('、')} 不一致`,

  // Pages
  defaultTitle: '对账报告',
  closed: (author) =>
    `${author.by} 于 ${formatDecisionDay(author)} 结账。${author.reason && `原因：${author.reason}`}`,
  counted: (heading, count) => `${heading}：${formatThousands(count)} 笔`,
  tools: {
    search: '搜索单号、金额或内容',
    any: { kind: '全部类型', currency: '全部币种' },
    order: '排序',
    orders: { largest: '金额从大到小', smallest: '金额从小到大', key: '按单号' },
    dateOrders: { oldest: '日期从早到晚', newest: '日期从晚到早' },
    showing: (shown, found) => `共 ${found} 条，已显示 ${shown} 条`,
    showAll: '显示全部',
    nothingFound: '没有符合条件的记录。',
    nothingAmongLargest: (file) => `本页没有符合条件的记录。金额较小的记录只在 ${file} 中。`,
  },
  currencyNotStated: '未注明币种',
  sections: {
    totals: '各币种合计',
    kinds: '差异分类',
    sources: '数据来源',
    days: '每日明细',
    waiting: '在途',
    aged: '其他日期转为待处理',
    beforeFirstDay: '首日之前的订单',
    ...categories,
  },
  explanations: {
    waiting: '另一方尚无这些记录。宽限期过后仍没有的，将转为待处理。',
    aged: '这些记录在本次对账前为在途或已核销，现需人工处理。',
    beforeFirstDay: '我方没有对应订单。这些收款视为首日之前的订单，未经核对。',
    open: '需要人工处理。',
    broughtForward: '发生在本期之前，仍需人工处理，不计入本期合计。',
    resolved: '已经人工确认。',
    carriedIn: '这些记录核销了本期之前的记录。',
    carriedOut: '这些记录仍在途，或在本期之后才核销。',
  },
  dayStatuses: {
    reconciled: '已对账',
    stale: '最近一次失败',
    unrecorded: '台账不完整',
    missing: '缺失',
    future: '未到期',
  },
  differencesNote: '仅金额不同时，“涉及金额”是两者之差，否则是其中较大的一笔。',
  onlyLargestShown: (shown, leftOut) =>
    `本页只列出金额最大的 ${formatThousands(shown)} 笔，其余 ${formatThousands(leftOut)} 笔未列出。`,
  pairsShareRows: '跨日配对的两笔记录合为一行。',
  allAreIn: '完整清单见',
  seeSourceTotals: '各来源的合计见下文。',
  dayProof: '已验算：每笔记录只计一次，差额恰好等于本报告所列各项之和。',
  absorbedNote: '“容差”是容差范围内放过的金额，见 settled.csv。',
  carriedNote: '“跨日”包括在途、已核销和已单列的记录，见 carried.csv。',
  periodProof: '已验算：差额（我方减对方）恰好等于其下各项之和。',
  sheetIsCut: (rows) => `本表只到第 ${rows} 行，完整内容见 CSV 文件。`,
};
