import { findMeaningOfWord } from '../../model/column-words.ts';
import type { Clue } from '../source.ts';

// The columns that may show a row to be no payment, and the words that do so. A word that is not listed here is no sign,
// because every shop has words of its own for an order that was paid.

/** Each kind of clue, with the test for its words. The first that fits decides. */
export type Words = [kind: Clue['kind'], pattern: Pick<RegExp, 'test'>][];

/** Besides the words for a payment that failed, these say that its money has not come, or not yet. */
const NOT_SETTLED =
  /^(authori[sz]ed|uncaptured|incomplete|blocked|(wc-)?(on[ _-]hold|pending)|(trade_)?closed|(pay)?error|userpaying|revoked|requires_\w+)$|^(交易|支付)?处理中$|[待未](买家|用户|完成)?(付款|支付)|支付中|撤销|作废|过期|拒绝|失敗|關閉/i;
const REFUND =
  /^((partial(ly)?|full)[ _-]|wc-)?(refund(ed)?|charged?[ _-]?back|disputed?|revers(al|ed)|return(ed)?|credit[ _-]note)$|^(已|部分|全额|转入|交易)*(退款|冲正)(成功|完成|中)?([(（].*)?$/i;
const DEBIT = /^(debit|dbit|dr|withdrawal|out(going)?|借方?|支出)$/i;

export const saysRefund = (text: string): boolean => REFUND.test(text);
const saysUnpaid = (text: string): boolean => findMeaningOfWord(text) === 'absent' || NOT_SETTLED.test(text);

const STATUS_WORDS: Words = [
  ['failed', { test: saysUnpaid }],
  ['refundedStatus', REFUND],
];

/** An order may be pending, on hold or closed after it was paid. */
const ORDER_STAGE = /^(wc-)?(pending|on[ _-]hold|closed|处理中)$/i;
const ORDER_STATUS_WORDS: Words = [
  ['failed', { test: (text) => saysUnpaid(text) && !ORDER_STAGE.test(text) }],
  ['refundedStatus', REFUND],
];
const STATUS_NAME = /^((transaction|txn|trade)_?)?(status|state|result|outcome)$|^(交易|当前)?(状态|结果)$/;
const ORDER_STATUS_NAME = /^(order_?stat(us|e)|订单状态)$/;
const PAYMENT_STATUS_NAME =
  /^((pay(ment)?|financial)_?(status|state|result|outcome)|(支付|付款|收款)(状态|结果))$/;

const WORDS_BY_NAME: [name: RegExp, words: Words][] = [
  [/^(refund_?status|退款状态)$/, [['refundedStatus', REFUND]]],
  [
    /^(is_?)?(paid|success(ful)?|succeeded|captured|live_?mode)$|^是否(支付|付款|成功)$/,
    [['failed', /^(f(alse)?|no?|0|否)$/i]],
  ],
  [/^(is_?)?(test(_?mode)?|sandbox)$/, [['failed', /^(t(rue)?|y(es)?|1)$/i]]],
  [
    /^((transaction|trans|txn?|trade|entry|record|operation|movement|event)_?)?(type|kind)$|^(event|(交易|业务|账务)?类型)$/,
    [
      ['failed', /^(void(ed)?|auth(ori[sz]ation)?)$/i],
      ['refund', REFUND],
      ['debit', DEBIT],
    ],
  ],
  // Here a debit is a kind of card.
  [/^(pay(ment)?_?type|支付类型)$/, [['refund', REFUND]]],
  [
    /^(direction|(debit|credit|d[rb]?|cr?)[_/]*(or_)?(debit|credit|d[rb]?|cr?)(_indicator)?|cdtdbtind|in[_/]*out|soll[_/]*haben(_kennzeichen)?|s\/h|af_bij|(借\/?贷|收\/?支)(标志|方向|类型)?)$/,
    [
      ['refund', REFUND],
      ['debit', DEBIT],
      // Under another name, `S` may be a sale and `D` a deposit.
      ['debit', /^(db?|s|soll|af|支|-)$/i],
    ],
  ],
];

export const REFUNDED_AMOUNT_NAME =
  /^((total|amount|amt|is)_?)?(refund(ed|s)?|chargebacks?|disputed)(_?(amount|amt|total|sum|fee))?(_cents|_?\(.*\))?$|^(已|累计)?退款金额(\(.*\))?$/;
export const REFUND_TIME_NAME =
  /^refund(ed)?_?(at|on|time|date)(_?\(?utc\)?)?$|^退款(成功|完成)?(时间|日期)$/;
export const CAPTURED_AMOUNT_NAME = /^(amount_?captured|captured_?amount)$/;

/** Lists the words to look for in a column. `field` is what the profile reads it as. */
export function listWords(column: string, field: string, header: string[] = []): Words {
  if (PAYMENT_STATUS_NAME.test(column)) return STATUS_WORDS;
  if (ORDER_STATUS_NAME.test(column)) return ORDER_STATUS_WORDS;
  // Beside the status of the payment, any other is the order's.
  if (field === 'status' || STATUS_NAME.test(column))
    return header.some((name) => PAYMENT_STATUS_NAME.test(name)) ? ORDER_STATUS_WORDS : STATUS_WORDS;
  return WORDS_BY_NAME.find(([name]) => name.test(column))?.[1] ?? [];
}

export const mayHoldClues = (column: string, field: string): boolean =>
  listWords(column, field).length > 0 ||
  [REFUNDED_AMOUNT_NAME, REFUND_TIME_NAME, CAPTURED_AMOUNT_NAME].some((name) => name.test(column));
