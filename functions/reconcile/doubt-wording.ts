import { createAdviser } from './advice-wording.ts';

// What a report says about rows that may have been misread. Columns and texts come already in quotes, and each
// `setting` is JSON for the profile.

const english = {
  readAsPayments: (column: string, label: string, texts: string[], field: string) =>
    `The column ${column} of ${label} was not compared, so rows that say ${texts.join(' or ')} were read as payments. If they are, map that to "paid" in their "values.${field}".`,
  /** One of these three follows `readAsPayments`. */
  ifUnpaid: (setting: string) => ` If they moved no money, add this to the profile: ${setting}`,
  ifRefunded: (setting: string) =>
    ` If each is a payment that was refunded in full, add this to the profile: ${setting}`,
  ifOutgoing: (setting: string) =>
    ` If that money went out, map the other values to "in" too, and add this to the profile: ${setting}`,
  refunds: (column: string, label: string, setting: string) =>
    `The column ${column} of ${label} shows refunds, and was not compared. If the other side has them under another name, map it in "columns". If they are checked elsewhere, add this to the profile: ${setting}`,
  captured: (column: string, label: string, amount: string, setting: string) =>
    `The column ${column} of ${label} was not compared, and is less than the amount in some rows. If it is the money that came, name it as their "columns.${amount}". If it is checked elsewhere, add this to the profile: ${setting}`,
  strayDay: (column: string, label: string, day: string) =>
    `A row of ${label} was not compared, because its ${column} is on ${day}, far from the other rows. If the year is mistyped, correct it and run the row's day again. If it is right, leave the row out with "except".`,
  noDay: (column: string, label: string, day: string) =>
    `A row of ${label} was not compared, because its ${column} is on ${day}, which stands for no time. If it moved money, correct its time and run that day again. If not, name its status in "expectAbsent", or leave it out with "except".`,
  debitMark: (column: string, label: string, mark: string, setting: string) =>
    `Every amount in the column ${column} of ${label} is marked ${mark}, and was read as a payment. If it is one, set "negate" to false. If that money went out, add this to the profile: ${setting}`,
  guessedSign: (id: string, label: string, setting: string) =>
    `The payout ${id} in ${label} is negative and has no description, and was read as money that goes to the bank. If it is a withdrawal from the bank, set "negate" to false. If this report writes every payout as negative, add this to the profile: ${setting}`,
  adjustments: (kind: string, label: string, taken: string[], setting: string) =>
    `Rows of the kind ${kind} in ${label} take ${taken.join(' and ')}, and were not compared, because they belong to no order. Check them with the provider. If such rows are always checked elsewhere, add this to the profile: ${setting}`,
};

export type DoubtWords = typeof english;

const chinese: DoubtWords = {
  readAsPayments: (column, label, texts, field) =>
    `未比较 ${label} 的 ${column} 列，所以标为 ${texts.join('、')} 的行都算作了收款。如果确是收款，请在对方的 "values.${field}" 中把它映射为 "paid"。`,
  ifUnpaid: (setting) => `如果这些行没有资金变动，请在对账方案中加入：${setting}`,
  ifRefunded: (setting) => `如果每行都是已全额退款的收款，请在对账方案中加入：${setting}`,
  ifOutgoing: (setting) => `如果是支出，请把其他值映射为 "in"，并在对账方案中加入：${setting}`,
  refunds: (column, label, setting) =>
    `${label} 的 ${column} 列显示有退款，但未参与比较。如果另一方的同类列名称不同，请在 "columns" 中映射。如果退款已另行核对，请在对账方案中加入：${setting}`,
  captured: (column, label, amount, setting) =>
    `${label} 的 ${column} 列未参与比较，而它在部分行中小于金额。如果它才是实收金额，请把它设为对方的 "columns.${amount}"。如果已另行核对，请在对账方案中加入：${setting}`,
  strayDay: (column, label, day) =>
    `${label} 有一行的 ${column} 是 ${day}，与其他行相隔很远，所以未参与比较。如果年份有误，请更正后重新核对该行所在的日期；如果无误，请用 "except" 排除该行。`,
  noDay: (column, label, day) =>
    `${label} 有一行的 ${column} 是 ${day}，即没有时间，所以未参与比较。如果该行有资金变动，请更正时间后重新核对那一天；否则请把它的状态列入 "expectAbsent"，或用 "except" 排除该行。`,
  debitMark: (column, label, mark, setting) =>
    `${label} 的 ${column} 列中每笔金额都标有 ${mark}，但都算作了收款。如果确是收款，请把 "negate" 设为 false。如果是支出，请在对账方案中加入：${setting}`,
  guessedSign: (id, label, setting) =>
    `${label} 中的结算款 ${id} 是负数且没有说明，已算作转入银行的款项。如果它是从银行扣回的，请把 "negate" 设为 false。如果该报表的结算款都写成负数，请在对账方案中加入：${setting}`,
  adjustments: (kind, label, taken, setting) =>
    `${label} 中类型为 ${kind} 的行扣除了 ${taken.join('、')}，因为不属于任何订单，所以未参与比较。请向支付渠道核实。如果这类行总是另行核对，请在对账方案中加入：${setting}`,
};

export const adviseOnDoubt = createAdviser(english, chinese);
