import { normalizeName } from '../../model/settings.ts';
import type { Format } from './format.ts';

const KINDS = new Map([
  ['charge', 'paid'],
  ['refund', 'refunded'],
  ['refund_failure', 'refunded'],
  ['charge_failure', 'refunded'],
  ['partial_capture_reversal', 'refunded'],
  ['dispute', 'chargeback'],
  ['dispute_reversal', 'chargeback'],
]);
const IDS = ['payment_intent_id', 'charge_id', 'source_id', 'balance_transaction_id'];

/** Finds the metadata column that is named like an order number, or else the only one that was exported. */
function findOrderColumn(header: string[], metadata: RegExp): string | undefined {
  const all = header.filter((name) => metadata.test(name));
  const named = all.filter((name) => /^order_?(no|id|number)?$/.test(metadata.exec(name)![1]!));
  const candidates = named.length > 0 ? named : all;
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** The itemized balance and payout reconciliation reports. */
export const stripe: Format = {
  name: 'stripe',
  signature: ['reporting_category', 'gross', 'currency'],
  others: [
    [/^(?=.*reporting_category)(?=.*\bcount\b)/i, 'a Stripe summary report'],
    [/^\W*category\W+description\W+net_amount/i, 'a Stripe balance summary'],
  ],
  wanted: 'the itemized balance or payout reconciliation report',
  kind: {
    from: ['reporting_category'],
    of: (category) => KINDS.get(category.toLowerCase()) ?? (category || undefined),
  },
  kindsApart: /^(fee|tax|network_cost|(payout|topup|transfer)(_reversal)?|\w+_reserved_funds)$/,
  ordinaryKinds:
    /^(advance|anticipation|climate|connect|contribution|currency_conversion|financing|issuing|platform_earning|unreconciled_customer_funds)|_(hold|release)$/,
  day: {
    columns: [
      ['created', 'created_utc'],
      ['automatic_payout_effective_at', 'automatic_payout_effective_at_utc'],
    ],
    isUtc: true,
  },
  fields(header) {
    const column = findOrderColumn(header, /^payment_metadata\[(.*)\]$/);
    // A payment made outside the shop has no order number, and is reported under its own id.
    const order_no = column ? [column, column.replace('payment', 'refund'), ...IDS] : [];
    return { order_no, outer_order_no: IDS, refund_no: ['refund_id'] };
  },
  withoutOrder:
    'Export it with one payment_metadata[…] column that holds your order number, or map a column in a profile: ' +
    '{"theirs": {"columns": {"order_no": "payment_intent_id"}}}.',
  currency: ['customer_facing_currency', 'currency'],
  amount: [{ from: ['customer_facing_amount', 'gross'], required: true }],
  fee: { terms: [{ from: ['fee'] }], currency: ['currency'] },
};

/** The statuses of a payment that took no money. */
const UNPAID = /^(failed|cancell?ed|blocked|expired|incomplete|pending|processing|uncaptured|requires_\w+)$/;
const PAID = /^(paid|succeeded|refunded|partial(ly)?_refund(ed)?|refund_pending|dispute(d|_won|_lost))$/;
/** The states of a dispute in which Stripe has taken the money back. */
const WITHDRAWN = ['LOST', 'NEEDS_RESPONSE', 'UNDER_REVIEW', 'DISPUTED', 'DISPUTE LOST', 'DISPUTE_LOST'];
const PAYMENT_IDS = ['paymentintent_id', 'id'];

/** The dashboard's Payments export. It has one row for each attempt, and refunds and disputes are columns of that row. */
export const stripePayments: Format = {
  name: 'stripe',
  id: 'stripe-payments',
  // People choose the columns of this export, so it is recognised by few of them.
  signature: [/^created(_date)?_\(utc\)$/, 'amount', 'currency', /^(amount_refunded|captured)$/],
  others: [
    [/^\W*id\W+Type\W+Source\W+Amount\W+Fee\b/im, "Stripe's export of balance transactions"],
    [/^\W*id\W.*\bArrival Date \(UTC\)/im, "Stripe's export of payouts"],
    [/^\W*Type\W+ID\W+Created\W.*\bConverted Amount\W+Fees\W+Net\b/im, "Stripe's export of one payout"],
    [
      /^\W*id\W.*\b(Created|Date)( date)? \(UTC\)/im,
      "an export of Stripe's dashboard that is not of payments, or lacks a column",
    ],
  ],
  wanted: 'the Payments export, with its default columns',
  kind: {
    from: ['status', 'captured'],
    of(text, captured) {
      const status = normalizeName(text);
      if (UNPAID.test(status)) return status;
      if (/^false$/i.test(captured)) return 'uncaptured';
      return PAID.test(status) || (status === '' && /^true$/i.test(captured)) ? 'paid' : undefined;
    },
  },
  kindsApart: UNPAID,
  day: { columns: [['created_date_(utc)', 'created_(utc)']], isUtc: true },
  fields(header) {
    const column = findOrderColumn(header, /^(.*)_\(metadata\)$/);
    return { order_no: column ? [column, ...PAYMENT_IDS] : [], outer_order_no: PAYMENT_IDS, refund_no: [] };
  },
  withoutOrder:
    'Export it with one metadata column that holds your order number, or map a column in a profile: ' +
    '{"theirs": {"columns": {"order_no": "id"}}}.',
  currency: ['currency'],
  amount: [{ from: ['amount'], required: true }],
  reversals: {
    refunded: [{ from: ['amount_refunded'] }],
    chargeback: [
      {
        from: ['disputed_amount', 'amount'],
        by: ['dispute_status', 'status'],
        sign: Object.fromEntries(WITHDRAWN.map((state) => [state, 1])),
      },
    ],
  },
  fee: { terms: [{ from: ['fee'] }], currency: ['converted_currency', 'currency'] },
};
