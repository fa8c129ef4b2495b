import { formatThousands } from '../model/money.ts';
import type { Sides } from '../model/sides.ts';
import { SET_THE_ORDER } from '../model/time.ts';

// The words of a day's hints. They are `words.hints`. Fields, keys and values come already in quotes.

export const englishHintWords = {
  wrongKey: (key: string[]) =>
    `Hardly any record has a counterpart, so the key (${key.join(', ')}) may be wrong, or the files of different days.`,
  nearKeys: ({ ours, theirs }: Sides<string>) => `Keys are text, so our ${ours} is not their ${theirs}.`,
  ambiguousDate: (date: string) => `${date} ${SET_THE_ORDER}`,
  reversedSigns: (label: string) =>
    `The amounts of ${label} are positive, but the other side has them as money going back. It may be a table of refunds.`,
  differsIn: (field: string, advice: string) =>
    `Nearly every pair differs in ${field}.${advice && ` ${advice}`}`,
  otherColumns: ({ ours, theirs }: Sides<string>) =>
    `One has our ${ours} against their ${theirs}. If the two columns hold different things, name the fields that you want in "compare".`,
  judgeValues: (values: (Sides<string> & { count: number })[]) => {
    const pairs = values.map(
      ({ ours, theirs, count }) => `our ${ours} against their ${theirs} (${formatThousands(count)})`,
    );
    return `These may be real differences, so decide on each yourself: ${pairs.join(', ')}.`;
  },
};

export type HintWords = typeof englishHintWords;

export const chineseHintWords: HintWords = {
  wrongKey: (key) =>
    `几乎没有记录能对上，可能是单号字段（${key.join('、')}）选错了，或双方的文件不是同一天的。`,
  nearKeys: ({ ours, theirs }) => `单号按文本比较，所以我方的 ${ours} 不等于对方的 ${theirs}。`,
  ambiguousDate: (date) =>
    `无法判断 ${date} 是日在前还是月在前。请把对账方案的 "dateOrder" 设为 "dmy" 或 "mdy"。`,
  reversedSigns: (label) => `${label} 的金额是正数，而另一方把它们记为退回的款项。它可能是一张退款表。`,
  differsIn: (field, advice) => `几乎每一对记录的 ${field} 都不一致。${advice}`,
  otherColumns: ({ ours, theirs }) =>
    `例如我方为 ${ours}，对方为 ${theirs}。如果这两列的含义不同，请在 "compare" 中列出要比较的字段。`,
  judgeValues: (values) => {
    const pairs = values.map(
      ({ ours, theirs, count }) => `我方 ${ours}，对方 ${theirs}（${formatThousands(count)} 笔）`,
    );
    return `以下可能是真实的差异，请逐项判断：${pairs.join('；')}。`;
  },
};
