import * as v from 'valibot';
import { isDate, isTimeZone } from '../../../shared/calendar.ts';

const name = v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(200));
const names = v.pipe(v.array(name), v.maxLength(200));
const timeZone = v.pipe(v.string(), v.check(isTimeZone, 'Expected an IANA time zone, such as Asia/Shanghai'));
const currency = v.pipe(v.string(), v.regex(/^[A-Z]{3}$/, 'Expected a currency code, such as CNY'));
const decimal = v.pipe(v.string(), v.regex(/^\d{1,18}(\.\d{1,18})?$/, 'Expected a decimal, such as "0.01"'));
const wholeNumber = (max: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(max));

export const sourceNameSchema = v.pipe(
  v.string(),
  v.regex(/^[a-z][a-z0-9_-]{0,39}$/, 'Expected a short lower-case name, such as wechat'),
);

/**
 * An optional setting, with what editors and OpenAPI say of it. `byDefault` is only shown there, and is not filled in.
 * Where the default is not a plain value, the description says what it is.
 */
const setting = <Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
  byDefault?: v.InferInput<Schema>,
) =>
  v.optional(
    v.pipe(schema, v.metadata({ description, ...(byDefault !== undefined && { default: byDefault }) })),
  );

const percentage = v.pipe(
  v.string(),
  v.regex(/^\d{1,2}(\.\d{1,10})? ?%$/, 'Expected a percentage, such as "2.9%"'),
);
const decimalOrByCurrency = v.union([decimal, v.record(currency, decimal)]);

const valuesByColumn = v.record(
  name,
  v.pipe(v.array(v.pipe(v.string(), v.maxLength(200))), v.nonEmpty(), v.maxLength(200)),
);

/** How one side, or one of its sources, is read. */
const sourceSettings = {
  from: setting(name, 'The name of the connection that supplies it. By default it is uploaded or pushed.'),
  columns: setting(
    v.record(name, name),
    'For each field, the column that holds it. Besides the key, amount, currency and status, there are debit, credit and direction, and for a bank reference, balance, counterparty and account.',
    {},
  ),
  values: setting(
    v.record(name, v.record(v.string(), v.string())),
    'For each field, what each text in the file means. A direction is "in" or "out".',
    {},
  ),
  currency: setting(currency, 'The currency of records that name none. By default they match any currency.'),
  minorUnits: setting(
    v.union([v.boolean(), wholeNumber(18)]),
    "Amounts are in minor units: true for each currency's own, or the number of decimals.",
    false,
  ),
  negate: setting(
    v.boolean(),
    "Its amounts are money going back, as in a refunds table. For Stripe's payouts report, true or false says whether what goes to the bank is negative.",
    false,
  ),
  where: setting(
    valuesByColumn,
    'Keeps only the rows that have one of these values in each of these columns.',
    {},
  ),
  except: setting(
    valuesByColumn,
    'Leaves out the rows that have one of these values in any of these columns.',
    {},
  ),
  show: setting(
    v.pipe(v.array(name), v.maxLength(20)),
    'Columns that the report shows beside each difference, without comparing them.',
    [],
  ),
  decimalMark: setting(v.picklist(['.', ',']), 'The decimal mark. By default the first amounts show it.'),
  encoding: setting(name, 'The encoding of a text file, such as gb18030 or windows-1252.', 'utf-8'),
  sheet: setting(
    name,
    'The sheet of a workbook. By default it is the only one that has the key and the amount.',
  ),
  time: setting(
    name,
    'The column that assigns a record to a day. By default every record is of the day that is run.',
  ),
  timeZone: setting(timeZone, "The zone of times that state none. By default it is the profile's."),
  dateOrder: setting(
    v.picklist(['dmy', 'mdy']),
    'Whether the day or the month comes first in a date such as 01/02/2027. By default such a date is refused.',
  ),
  refundedWhen: setting(names, 'Statuses for which one row stands for a payment and its full refund.', []),
  fees: setting(
    v.strictObject({
      rate: setting(percentage, 'The share of each payment.', '0%'),
      fixed: setting(
        decimalOrByCurrency,
        'The fee for each payment. Give one decimal, or one for each currency.',
        '0',
      ),
    }),
    "The contract that each payment's fee is checked against. By default fees are not checked.",
  ),
  refundTime: setting(
    name,
    'The column that assigns the refund of a refundedWhen row to a day. By default, and where it is blank, "time" does.',
  ),
};

const ourSourceSettings = {
  ...sourceSettings,
  expectAbsent: setting(names, 'Statuses that should not be on the statement, such as unpaid.', []),
};

const describeSide = <Settings extends v.ObjectEntries>(settings: Settings) => ({
  ...settings,
  sources: setting(
    v.pipe(v.record(sourceNameSchema, v.strictObject(settings)), v.maxEntries(20)),
    'The sources that the side needs, by name, each with the settings that differ for it. By default it has one.',
  ),
});

/** Two sources that inherited one connection would each get all of its records. */
const isConnectionUnshared = ({ from, sources = {} }: { from?: string; sources?: object }): boolean =>
  from === undefined || Object.keys(sources).length <= 1;
const FROM_IN_EACH_SOURCE = 'A side with several sources names "from" in each of them';

export const profileSchema = v.strictObject({
  $schema: setting(
    v.pipe(v.string(), v.maxLength(2000)),
    'Where an editor finds the JSON Schema of a profile. By default there is none.',
  ),
  key: setting(v.pipe(names, v.nonEmpty()), 'The fields that identify a record.', ['order_no']),
  amount: setting(
    v.union([name, v.literal(false)]),
    'The field of the amount, or false to compare two tables that have none.',
    'amount',
  ),
  compare: setting(names, 'The other fields to compare. By default, each that both records have.'),
  decimals: setting(names, 'Compared fields that hold numbers, so that 1.5 equals 1.50.', ['fee']),
  tolerance: setting(
    decimalOrByCurrency,
    'Amounts may differ by up to this much. Give one decimal, or one for each currency.',
    '0',
  ),
  group: setting(
    v.boolean(),
    'Several records of a key may settle one, when their amounts add up to it.',
    false,
  ),
  match: setting(
    v.picklist(['orders', 'payouts']),
    "With payouts, ours are providers' statements, read as one record for each payout, and theirs are bank statements.",
    'orders',
  ),
  withinDays: setting(wholeNumber(60), 'How long after a payout its bank line may be booked.', 5),
  setApart: setting(
    v.strictObject({
      words: setting(names, 'Bank lines that have one of these words or phrases.', []),
      debits: setting(
        v.boolean(),
        'Bank lines that take money out of the account, except those that may return a transfer.',
        false,
      ),
      kinds: setting(
        names,
        "Kinds of a provider's adjustments under no order, such as other_adjustment.",
        [],
      ),
    }),
    "Unmatched bank lines and providers' adjustments that are only counted, and need nobody.",
    {},
  ),
  xlsx: setting(v.boolean(), 'Also write the report as a workbook.', false),
  timeZone: v.optional(v.pipe(timeZone, v.description('The zone in which a day begins and ends.')), 'UTC'),
  graceDays: v.optional(
    v.pipe(
      wholeNumber(90),
      v.description('How many days a record may wait for its counterpart before it is open.'),
    ),
    0,
  ),
  firstDay: setting(
    v.pipe(v.string(), v.check(isDate, 'Expected a day, such as 2027-01-31')),
    'The first day that is reconciled. By default there is no such limit.',
  ),
  approveAbove: setting(
    v.union([decimal, v.record(currency, decimal)]),
    'Above this much money in question, a second person must approve a resolution. A currency that is not listed always needs one. By default nobody does.',
  ),
  catchUpDays: setting(wholeNumber(62), 'How many past days the schedule looks at.', 7),
  overdueHours: setting(
    wholeNumber(720),
    'Hours after the end of a day until a missing source is overdue. Unless you set it, a day that is fetched from Stripe counts them from the next midnight in UTC.',
    14,
  ),
  notify: setting(
    v.pipe(v.array(name), v.maxLength(10)),
    'The names of the connections to tell of each run.',
    [],
  ),
  language: setting(
    v.picklist(['en', 'zh']),
    'The language of report pages and chat messages: English or Chinese.',
    'en',
  ),
  ours: setting(
    v.pipe(
      v.strictObject(describeSide(ourSourceSettings)),
      v.check((ours) => isConnectionUnshared(ours), FROM_IN_EACH_SOURCE),
    ),
    'How our records are read.',
    {},
  ),
  theirs: setting(
    v.pipe(
      v.strictObject(describeSide(sourceSettings)),
      v.check((theirs) => isConnectionUnshared(theirs), FROM_IN_EACH_SOURCE),
    ),
    'How their records are read.',
    {},
  ),
});

export type Profile = v.InferOutput<typeof profileSchema>;
export type Language = NonNullable<Profile['language']>;
export type SourceSettings = Omit<NonNullable<Profile['ours']>, 'sources'>;
