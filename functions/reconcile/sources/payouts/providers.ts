import type { ColumnChoice, Term } from '../formats/format.ts';

/** Where a provider's file shows its payouts. The rows of the kinds `payout` and `payout_reversal` are the payouts. */
export type PayoutColumns = {
  id: ColumnChoice;
  date: ColumnChoice;
  isUtc?: boolean;
  /** What a row adds to the balance at the provider, if that is not the format's `amount`. */
  net?: Term[];
  currency?: ColumnChoice;
  /** A report with this column lists only payouts, with either sign. A description may mark one as a withdrawal from the bank. */
  payoutsReport?: { column: string; description: ColumnChoice; isWithdrawal: RegExp };
  /** Further columns whose values may appear on the bank statement. */
  references?: string[];
  /** Picks what identifies a payout out of `id`. Without such a part, the payout is named after its `group`. */
  shortenId?: (id: string) => string | undefined;
  status?: ColumnChoice;
  /** The payout that each other row is a part of, and the day of that payout if it has no row of its own. */
  group?: ColumnChoice;
  groupDate?: ColumnChoice;
  /** A file that has neither payouts nor one of these columns is another of the provider's reports. */
  needs?: { columns: string[]; report: string };
};

const withUtc = (...names: string[]): string[] => names.flatMap((name) => [`${name}_utc`, name]);

const paypal: PayoutColumns = {
  id: ['transaction_id'],
  date: ['transaction_initiation_date', 'transaction_completion_date', 'date'],
  references: ['bank_reference_id'],
};

const stripe: PayoutColumns = {
  id: ['payout_id', 'source_id', 'automatic_payout_id', 'balance_transaction_id'],
  date: withUtc(
    'effective_at',
    'created',
    'automatic_payout_effective_at',
    'payout_expected_arrival_date',
    'available_on',
  ),
  isUtc: true,
  net: [{ from: ['net', 'gross'], required: true }],
  currency: ['currency'],
  payoutsReport: {
    column: 'payout_id',
    description: ['description', 'payout_description'],
    isWithdrawal: /cover a negative balance/i,
  },
  references: ['trace_id', 'payout_reference_token'],
  status: ['payout_status'],
  group: ['automatic_payout_id'],
  groupDate: withUtc('automatic_payout_effective_at'),
  needs: {
    columns: ['payout_id', 'automatic_payout_id'],
    report: 'the payouts report or the payout reconciliation report',
  },
};

/** By the id of the format. */
export const PAYOUT_COLUMNS: Record<string, PayoutColumns> = {
  stripe,
  'stripe-payouts': stripe,
  adyen: {
    id: ['modification_reference'],
    date: ['creation_date'],
    net: [{ from: ['net_credit_(nc)'] }, { from: ['net_debit_(nc)'], sign: -1 }],
    currency: ['net_currency'],
    // A merchant may choose a text that is the same for every payout.
    shortenId: (text) => /\bTX\d+XT\b/i.exec(text)?.[0] ?? (/\d/.test(text) ? text : undefined),
    group: ['batch_number', 'merchant_account', 'net_currency'],
  },
  paypal,
  'paypal-activity': paypal,
  'wechat-funds': {
    id: ['资金流水单号'],
    date: ['记账时间'],
    references: ['微信支付业务单号', '业务凭证号'],
  },
  'alipay-funds': { id: ['账务流水号'], date: ['发生时间'], references: ['业务流水号'] },
};
