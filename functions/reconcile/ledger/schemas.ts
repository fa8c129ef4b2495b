import * as v from 'valibot';
import { KINDS, RULE_NAMES } from '../model/difference.ts';
import { PAYOUT_PARTS } from '../model/record.ts';

export const STATUSES = ['pending', 'open', 'proposed', 'cleared', 'resolved'] as const;

/** `propose` is a resolution or a match that needs a second person. `lapse` is one that a run has ended. */
const ACTIONS = ['resolve', 'match', 'propose', 'approve', 'reject', 'reopen', 'comment', 'lapse'] as const;

/** Exact decimal text by currency. */
export const totalsSchema = v.record(v.string(), v.string());

export const totalSchema = v.object({ count: v.number(), inQuestion: totalsSchema });

/** One side's record in a difference. */
const recordSchema = v.object({
  amount: v.string(),
  currency: v.string(),
  /** The compared fields. */
  values: v.record(v.string(), v.string()),
  /** Set when the values were cut to a few characters each, because there are so many. */
  abridged: v.optional(v.literal(true)),
  /** Set on a record of ours that should not be on the statement. */
  absent: v.optional(v.literal(true)),
  source: v.string(),
  /** 0 for a pushed record. */
  line: v.number(),
  /** Of a bank line: its booking date, the sender's text, the names and references beside that, and who paid or was paid. */
  bank: v.optional(
    v.object({ date: v.string(), text: v.string(), details: v.string(), party: v.optional(v.string()) }),
  ),
  /** Of a payout. It is its sales, less refunds, less fees, plus other. */
  payout: v.optional(
    v.object({
      provider: v.string(),
      date: v.string(),
      references: v.array(v.string()),
      parts: v.optional(v.object(v.entriesFromList(PAYOUT_PARTS, v.string()))),
      /** Set on the row in which the provider takes back a payout that failed. */
      isReversal: v.optional(v.literal(true)),
    }),
  ),
});

/** Who decided something, when and why. */
export const authorSchema = v.object({
  by: v.string(),
  reason: v.string(),
  at: v.string(),
  /** The signed-in person or the API key that sent it. Release 1.0.0 did not record it. */
  caller: v.optional(v.string()),
  apiKey: v.optional(v.string()),
});

const resolutionSchema = v.object({
  ...authorSchema.entries,
  /** Every difference of a match by hand, this one included. */
  matchedWith: v.optional(v.array(v.string())),
  /** What that match left of our amounts less theirs. */
  writeOff: v.optional(v.string()),
  approval: v.optional(authorSchema),
});

export const historyEntrySchema = v.object({
  action: v.picklist(ACTIONS),
  ...authorSchema.entries,
  writeOff: v.optional(v.string()),
  /** Set when someone else had decided first, so that this changed nothing. */
  applied: v.optional(v.literal(false)),
});

export const decisionResultSchema = v.object({
  decision: v.string(),
  /** How many differences it applied to, with the other halves of pairs and the rest of a match. */
  count: v.number(),
  /** Those of them that now wait for a second person. */
  proposed: v.array(v.string()),
  /** The differences that someone had decided first. Their decision holds. */
  unchanged: v.array(v.string()),
});

export const differenceSchema = v.object({
  id: v.string(),
  date: v.string(),
  kind: v.picklist(KINDS),
  key: v.string(),
  status: v.picklist(STATUSES),
  currency: v.string(),
  /** Ours less theirs. */
  atStake: v.string(),
  /** The money that a person must account for, without a sign. Two paired differences give the same money. */
  inQuestion: totalsSchema,
  /** The fields that differ, in a mismatch. */
  fields: v.array(v.string()),
  ours: v.optional(recordSchema),
  theirs: v.optional(recordSchema),
  /** Of a duplicate: where the record is that it repeats. */
  repeats: v.optional(v.object({ source: v.string(), line: v.number() })),
  /** The day of the record that clears this one. */
  counterpartDate: v.optional(v.string()),
  /** Set when that record is only assumed, because it would be from before the profile's `firstDay`. */
  beforeFirstDay: v.optional(v.literal(true)),
  /** The other side's record of this key on another day, when the two disagree in `fields`. */
  pairedWith: v.optional(
    v.object({
      id: v.string(),
      date: v.string(),
      amount: v.string(),
      currency: v.string(),
      fields: v.array(v.string()),
    }),
  ),
  /** The rule for bank lines that cleared it, and the differences that it was cleared with. */
  rule: v.optional(v.picklist(RULE_NAMES)),
  settledWith: v.optional(v.array(v.object({ id: v.string(), key: v.string() }))),
  /** The first few records that it could belong to, where no rule could choose. */
  candidates: v.optional(
    v.array(
      v.object({
        id: v.optional(v.string()),
        key: v.string(),
        date: v.optional(v.string()),
        amount: v.string(),
        currency: v.string(),
      }),
    ),
  ),
  /** Set on a bank line that has nothing to do with our records, such as rent. Its status is `cleared`. */
  setApart: v.optional(v.literal(true)),
  resolution: v.optional(resolutionSchema),
  /** A resolution that waits for a second person. */
  proposal: v.optional(resolutionSchema),
});

export type Status = (typeof STATUSES)[number];
export type LedgerRecord = v.InferOutput<typeof recordSchema>;
export type Action = (typeof ACTIONS)[number];
export type Author = v.InferOutput<typeof authorSchema>;
export type HistoryEntry = v.InferOutput<typeof historyEntrySchema>;
export type DecisionResult = v.InferOutput<typeof decisionResultSchema>;

/** A resolution or a proposal as Redis holds it. */
export type StoredResolution = v.InferOutput<typeof resolutionSchema> & { proposed?: true };

/** A difference as callers see it. */
export type LedgerDifference = v.InferOutput<typeof differenceSchema>;

/** A difference as Redis holds it. */
export type StoredDifference = Omit<LedgerDifference, 'status' | 'inQuestion' | 'resolution' | 'proposal'> & {
  /**
   * It follows from the differences of its key alone, so no run has to rewrite other keys. A `waiting`
   * difference is pending while its day is within the grace period, and open after that.
   */
  state: 'waiting' | 'open' | 'cleared';
  /** Set on a bank line that is known to be about our records. Once those are matched, later runs do not see them. */
  namesKey?: true | undefined;
};
