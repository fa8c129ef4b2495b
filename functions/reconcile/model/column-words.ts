// What the names and values of columns usually mean. A run never interprets a file by these words. `init` and the hints
// use them to reject a setting that would contradict them, or to confirm one for which the data give little evidence.

type Meaning = 'paid' | 'refunded' | 'absent';

export const CURRENCY_NAME = /currenc|(^|_)(ccy|curr?)($|_)|币种|货币|währung|devise|moneda/;
const STATUS_NAME = /status|state|(^|_)sts?($|_)|状态|statut|estado/;

/** The first that fits decides, so that `unpaid` is not taken for `paid`. */
const WORDS: [Meaning, RegExp][] = [
  [
    'absent',
    /cancel|fail|unpaid|not.?p(ay|aid)|void|expire|^pending$|(pending|wait).*pay(?!.?out)|declin|denied|reject|abandon|取消|失败|未支付|未付|待支付|待付|关闭|超时/i,
  ],
  ['refunded', /^(refund(ed)?|已退款|退款(成功)?)$/i],
  [
    'paid',
    /^(paid|(trade_)?success(ful)?|succeeded|completed?|captured|settled|已支付|已付款|(支付|交易)?成功)$/i,
  ],
];

export const findMeaningOfWord = (value: string): Meaning | undefined =>
  WORDS.find(([, words]) => words.test(value))?.[0];

/** Goods that have left should have been paid for. */
export const looksDelivered = (value: string): boolean =>
  /^(shipped|dispatched|delivered|fulfilled|finished|done|已发货|已收货|已签收|已完成)$/i.test(value);

export const looksLikeStatus = (column: string, values: string[]): boolean =>
  STATUS_NAME.test(column) ||
  values.some((value) => ['paid', 'absent'].includes(findMeaningOfWord(value) ?? ''));

const CHANNEL_NAME = /channel|method|provider|gateway|pay(ment)?_?(type|way)|渠道|方式/;
const CHANNEL_VALUE = /^(wechat|weixin|wx|alipay|paypal|stripe|adyen|card|cash|微信|支付宝|现金)/i;

/** The means of payment also predicts what a statement lacks. But those orders were paid, and still need checking. */
export const looksLikeChannel = (column: string, values: string[]): boolean =>
  CHANNEL_NAME.test(column) || values.some((value) => CHANNEL_VALUE.test(value));

export const looksOutgoing = (value: string): boolean =>
  /^(debit|dbit|dr?|out|refund(ed)?|soll|s|借方?|支出|退款)$/i.test(value);
