import * as v from 'valibot';
import { differenceSchema, totalSchema, totalsSchema } from '../../ledger/schemas.ts';
import { RECORD_KINDS } from '../../model/difference.ts';
import { COLORS } from '../verdict.ts';

const count = v.number();

export const countsByKindSchema = v.object({
  ...v.entriesFromList(RECORD_KINDS, count),
  /** Only where fees are checked. */
  fee: v.optional(count),
});

const balanceAtSchema = v.object({ source: v.string(), date: v.string(), balance: v.string() });

/** A missing bank statement: the balances before and after it, and the net of its lines. */
export const gapSchema = v.object({
  account: v.string(),
  currency: v.string(),
  before: balanceAtSchema,
  after: balanceAtSchema,
  amount: v.string(),
});

const sourceSchema = v.object({
  name: v.optional(v.string()),
  label: v.string(),
  format: v.string(),
  records: count,
  absent: count,
  otherDays: count,
  totals: totalsSchema,
  leftOut: v.optional(count),
  leftOutTotals: v.optional(totalsSchema),
  repeated: v.optional(count),
  control: v.picklist(['passed', 'none']),
  fees: v.optional(totalsSchema),
  apart: v.optional(v.record(v.string(), v.object({ rows: count, totals: totalsSchema }))),
  warnings: v.optional(v.array(v.string())),
  noticeWithAmount: v.optional(count),
  doubtfulTotal: v.optional(count),
});

const sideSchema = v.object({
  format: v.string(),
  records: count,
  totals: totalsSchema,
  otherDays: count,
  /** How many rows `where` and `except` left out. A report of release 1.0.0 lacks this. */
  leftOut: v.optional(count),
  sources: v.array(sourceSchema),
});

/** For one currency, `ours` less `theirs` is `gap`, and so is the sum of the other three. */
const balanceSchema = v.object(
  v.entriesFromList(['ours', 'theirs', 'gap', 'differences', 'carried', 'absorbed'], v.string()),
);

/** A total, with the largest of its differences. */
export const listSchema = v.object({
  ...totalSchema.entries,
  largest: v.array(v.pick(differenceSchema, ['id', 'date', 'kind', 'key', 'inQuestion', 'pairedWith'])),
});

const firstMembers = {
  version: v.literal(1),
  date: v.optional(v.string()),
  ours: sideSchema,
  theirs: sideSchema,
  matched: count,
  pending: count,
  cleared: count,
  differences: countsByKindSchema,
  /** Our records that should not be on the statement, and are not. */
  expectedAbsent: count,
  /** How many of `matched` were within the tolerance, and how many were groups. */
  tolerated: count,
  grouped: count,
  key: v.array(v.string()),
  compared: v.array(v.string()),
  proof: v.record(v.string(), balanceSchema),
  hints: v.array(v.object({ message: v.string(), profile: v.optional(v.unknown()) })),
};

/** A report that release 1.0.0 wrote lacks these. */
const laterMembers = v.object({
  verdict: v.picklist(COLORS),
  /** The money behind `differences`, without a sign. */
  inQuestion: totalsSchema,
  /** How many records of other days became open with this run. */
  aged: count,
  notCompared: v.array(
    v.object({
      field: v.string(),
      sources: v.array(v.string()),
      column: v.optional(v.string()),
      message: v.string(),
      translations: v.optional(v.record(v.string(), v.string())),
    }),
  ),
  /** How many chargebacks were cancelled by their reversals, if any. */
  netted: v.optional(count),
  /** Only a run with bank statements or payouts has this. */
  bank: v.optional(
    v.object({
      /** How many bank lines each rule matched or cleared. */
      rules: v.record(v.string(), count),
      /** Unmatched lines that are no differences, such as rent. */
      setApart: v.object({ count, totals: totalsSchema }),
      /** Statements that are missing before one of this run's, and how many are missing elsewhere in the ledger. */
      gaps: v.array(gapSchema),
      otherGaps: count,
      /** The sources whose balances could not be followed from day to day, because they have none. */
      unchained: v.array(v.string()),
      /** The payouts whose money is back with the provider, if any. */
      failedPayouts: v.optional(totalSchema),
    }),
  ),
  /** Only a run that has a ledger has this. */
  ledger: v.optional(
    v.object({
      /** Of this day. */
      waiting: listSchema,
      beforeFirstDay: listSchema,
      /** Of other days. */
      aged: listSchema,
      /** Of the whole ledger, with this day in it. */
      open: totalSchema,
      pending: totalSchema,
    }),
  ),
  files: v.array(v.string()),
});

export const storedSummarySchema = v.object({ ...firstMembers, ...v.partial(laterMembers).entries });

/** A day's `summary.json`, as any release wrote it. Later releases may add members, and never change these. */
export type StoredSummary = v.InferOutput<typeof storedSummarySchema>;

/** A day's `summary.json`, as this release writes it. */
export type Summary = StoredSummary & v.InferOutput<typeof laterMembers>;

/** What a verdict is made from. */
export type DayFacts = Omit<Summary, 'verdict' | 'files'>;

export type SideSummary = v.InferOutput<typeof sideSchema>;
export type Balance = v.InferOutput<typeof balanceSchema>;
export type DifferenceList = v.InferOutput<typeof listSchema>;
