import type { NotCompared } from './match/comparison.ts';
import type { Sides } from './model/sides.ts';

// What a report says about what it did not compare. Fields, columns and signs come already in quotes.

const MAX_LISTED_SOURCES = 3;

const english = {
  missingColumn(field: string, labels: string[]) {
    const more = labels.length - MAX_LISTED_SOURCES;
    const listed = labels.slice(0, MAX_LISTED_SOURCES).join(', ') + (more > 0 ? ` and ${more} more` : '');
    return `The field ${field} was not compared for ${listed}, which ${labels.length === 1 ? 'has' : 'have'} no column of that name.`;
  },
  /** Follows `missingColumn`. */
  probableColumn: (column: string, setting: string) =>
    ` The column ${column} probably holds it. If so, add this to the profile: ${setting}`,
  statusLeftOut: 'The field "status" was not compared, because "compare" leaves it out.',
  differentSigns: ({ ours, theirs }: Sides<{ label: string; sign: string }>) =>
    `The currency was not compared, but ${ours.label} has amounts in ${ours.sign} and ${theirs.label} in ${theirs.sign}. Set "currency" for each in the profile.`,
  noticeWithAmount: (label: string, line: number) =>
    `The amount on line ${line} of ${label} was not compared. If that line is a record, make it a whole row with its key. Otherwise remove it.`,
  doubtfulTotal: (label: string, line: number) =>
    `The amount on line ${line} of ${label} was not compared, because it is the sum of the rows above it. If that line is a record, give it its key. If it is a total, label it "Total".`,
};

const chinese: typeof english = {
  missingColumn(field, labels) {
    const more = labels.length > MAX_LISTED_SOURCES ? `等 ${labels.length} 个文件` : '';
    return `${labels.slice(0, MAX_LISTED_SOURCES).join('、')} ${more}没有名为 ${field} 的列，所以未比较该字段。`;
  },
  probableColumn: (column, setting) => `它很可能在 ${column} 这一列。如果是，请在对账方案中加入：${setting}`,
  statusLeftOut: '对账方案的 "compare" 中没有 "status"，所以未比较状态。',
  differentSigns: ({ ours, theirs }) =>
    `未比较币种，但 ${ours.label} 的金额带有 ${ours.sign}，而 ${theirs.label} 的带有 ${theirs.sign}。请在对账方案中分别设置 "currency"。`,
  noticeWithAmount: (label, line) =>
    `${label} 第 ${line} 行的金额未参与比较。如果该行是一笔记录，请把它补成带单号的完整一行；否则请删除该行。`,
  doubtfulTotal: (label, line) =>
    `${label} 第 ${line} 行的金额等于上面各行之和，所以未参与比较。如果该行是一笔记录，请补上单号；如果是合计，请标上“合计”。`,
};

/** Says the same in each language, because the console's reader chooses one after the run. */
export const createAdviser =
  <Words>(inEnglish: Words, inChinese: Words) =>
  (say: (words: Words) => string): Pick<NotCompared, 'message' | 'translations'> => ({
    message: say(inEnglish),
    translations: { 'zh-CN': say(inChinese) },
  });

export const advise = createAdviser(english, chinese);
