import { Sums, sumAmounts } from '../../model/money.ts';
import type { Format, Measure } from './format.ts';

/** By event code, direction and status (which only TRR has). The first that fits decides. */
const KINDS: [RegExp, string][] = [
  [/ D$/, 'denied'],
  // A withdrawal that is pending has already left the account.
  [/^T04/, 'payout'],
  [/ P$/, 'pending'],
  [/^T00\d\d CR/, 'paid'],
  [/^T1107/, 'refunded'],
  [/^T(1106|1201|1202)/, 'chargeback'],
  [/^T11/, 'reversal'],
  [/^T1[29]/, 'adjustment'],
  [/^T(15|21)/, 'hold'],
  [/^T01/, 'fee'],
  [/^T02/, 'conversion'],
  [/^T\d{4}/, 'other'],
];
const GROSS = { from: ['gross_transaction_amount'], by: ['transaction_debit_or_credit'] };
const measureGross = (direction: string): Measure => ({ terms: [{ ...GROSS, sign: { [direction]: 1 } }] });

export const paypal: Format = {
  name: 'paypal',
  signature: ['ch', 'transaction_id', 'transaction_event_code', 'gross_transaction_amount'],
  others: [[/^\W*Record Type\W.*Balance/im, 'a PayPal balance report']],
  wanted: 'the settlement (STL) or transaction detail (TRR) report',
  marker: { column: 'ch', is: 'SB' },
  isNote: ([type]) => /^(RH|FH|SH|CH|SF|SC|RF|RC|FF)$/.test(type!),
  kind: {
    from: ['transaction_event_code', 'transaction_debit_or_credit', 'transactional_status'],
    of: (...cells) => KINDS.find(([mark]) => mark.test(cells.join(' ')))?.[1],
  },
  kindsApart: /^(denied|pending|fee|conversion|payout|hold)$/,
  day: {
    columns: [['transaction_completion_date', 'transaction_initiation_date']],
    inTitle: /^\W*SH\W+([\d/]{10})(?:[^,\t]*[,\t]"?([\d/]{10}))?/m,
  },
  fields: () => ({
    order_no: ['invoice_id', 'custom_field', 'transaction_id'],
    outer_order_no: ['transaction_id'],
    refund_no: [],
  }),
  currency: ['gross_transaction_currency'],
  // Hundredths in every currency, yen included.
  minorUnits: 2,
  amount: [{ ...GROSS, sign: { CR: 1, DR: -1 } }],
  fee: { terms: [{ from: ['fee_amount'], by: ['fee_debit_or_credit'], sign: { DR: 1, CR: -1 } }] },
  measures: { credits: measureGross('CR'), debits: measureGross('DR') },
  continues: (title) => /^\W*FH\W+(?!0*1\b)\d/m.test(title),
  control({ title, notes, sums }, control) {
    const listFooters = (type: string): string[][] =>
      notes.map((note) => note.cells).filter((cells) => cells[0] === type);
    for (const type of ['SF', 'SC', 'RF', 'RC', 'FF'].filter((type) => listFooters(type).length > 0)) {
      const byCurrency = listFooters(type).filter((cells) => /^[A-Z]{3}$/.test(cells[1]!));
      for (const [index, name] of byCurrency.length > 0 ? ['credits', 'debits'].entries() : []) {
        const stated = new Sums();
        for (const cells of byCurrency) stated.add(cells[1]!, control.parseFigure(cells[2 + index]) / 100n);
        for (const currency of new Set([...stated.keys(), ...sums[name]!.keys()])) {
          control.expect(
            `${type} gross ${name} in ${currency}`,
            stated.of(currency),
            sums[name]!.of(currency),
          );
        }
      }
      const rows = sumAmounts(listFooters(type).map((cells) => control.parseFigure(cells.at(-1))));
      control.expect(`${type} row count`, rows, control.countRows());
    }
    // A report that opens with RH or FH must close with the matching footers, in its last part.
    const closing = /^\W*(RH|FH)\b/m.test(title) ? [['RF', 'RC'], ['FF']] : [['SF', 'SC']];
    const missing = closing.find((types) => types.every((type) => listFooters(type).length === 0));
    if (missing)
      control.fail(
        `its footer (${missing[0]}) is missing. If the report has several parts, give them all, in order`,
      );
  },
};

/** By type, status and balance impact, in lower case with a bar between them. The first that fits decides. */
const ACTIVITY_KINDS: [RegExp, string][] = [
  [/\|(denied|failed|cancell?ed|expired|voided)\|/, 'denied'],
  [
    /\|memo$|^(general authori[sz]ation|void of|(re)?authori[sz]ation|order\||invoice|request|shopping cart item)/,
    'memo',
  ],
  [/^[^|]*\bfee\b/, 'fee'],
  [/^[^|]*conversion/, 'conversion'],
  [/^[^|]*(withdraw|auto.?sweep)/, 'payout'],
  [/^[^|]*refund/, 'refunded'],
  [/^[^|]*chargeback/, 'chargeback'],
  [/^[^|]*dispute|^payment reversal/, 'reversal'],
  [/^[^|]*(hold|reserve|release)/, 'hold'],
  [/\|(pending|unclaimed)\|/, 'pending'],
  [/^[^|]*(payment|donation)/, 'paid'],
];

/** The Activity download of an account whose language is English. */
export const paypalActivity: Format = {
  name: 'paypal',
  id: 'paypal-activity',
  signature: ['date', /^time_?zone$/, 'type', 'status', 'currency', 'gross', 'transaction_id'],
  others: [
    [/^\W*Date\W+Time\W+Time ?Zone\W+Description\W.*\bGross\b/im, 'a PayPal monthly statement'],
    [/^\W*Date\W+Time\W+Time ?Zone\W.*\bReceipt ID\W+Balance\W*$/im, "a personal PayPal account's download"],
    [
      /^\W*Date\W+Time\W+Time ?Zone\W.*\bGross\b.*Transaction ID/im,
      'a PayPal activity download that lacks a column',
    ],
    [
      /^\W*(Datum|Date|Data|Fecha|"?日期|"?日付)\W.{2,16}\W(Zeitzone|Tijdzone|Fuseau horaire|Fuso (orario|horário)|Zona horaria|时区|タイムゾーン)/im,
      'a PayPal activity download in another language',
    ],
  ],
  wanted:
    'the Activity download in English, with its default columns, or name the columns in the profile\'s "columns"',
  kind: {
    from: ['type', 'status', 'balance_impact'],
    of(type, ...rest) {
      const text = [type, ...rest].join('|').toLowerCase();
      return type ? (ACTIVITY_KINDS.find(([mark]) => mark.test(text))?.[1] ?? type.toLowerCase()) : undefined;
    },
  },
  kindsApart: /^(denied|pending|memo|fee|conversion|payout|hold)$/,
  day: { columns: [['date']] },
  fields: () => ({
    order_no: ['invoice_number', 'custom_number', 'transaction_id'],
    outer_order_no: ['transaction_id'],
    refund_no: [],
  }),
  currency: ['currency'],
  amount: [{ from: ['gross'], required: true }],
  fee: { terms: [{ from: ['fee'], sign: -1 }] },
};
