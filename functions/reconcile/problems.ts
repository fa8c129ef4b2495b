import * as v from 'valibot';
import { defineProblem, retryAfter } from '../../shared/problems.ts';
import { totalSchema } from './ledger/schemas.ts';
import {
  MAX_BATCHES,
  MAX_EXPORT_ROWS,
  MAX_PERIOD_DAYS,
  MAX_PROFILE_BYTES,
  MAX_PROFILES,
  MAX_PUSHED_RECORDS,
  MAX_QUEUED_RUNS,
  MAX_RECORD_CHARACTERS,
} from './limits.ts';
import { formatThousands } from './model/money.ts';

export const noSuchProfile = defineProblem(
  'notFound',
  'no_such_profile',
  'There is no such profile. PUT it first.',
);
export const profileTooLarge = defineProblem(
  'tooLarge',
  'profile_too_large',
  `A profile may have at most ${formatThousands(MAX_PROFILE_BYTES)} bytes.`,
);
export const profileNameTaken = defineProblem(
  'conflict',
  'profile_name_taken',
  'Another profile has this name in other letter case.',
);
export const tooManyProfiles = defineProblem(
  'conflict',
  'too_many_profiles',
  `There may be at most ${formatThousands(MAX_PROFILES)} profiles.`,
);
export const unknownSource = defineProblem(
  'invalid',
  'unknown_source',
  'The profile has no such source on this side.',
);
export const batchEmptied = defineProblem(
  'conflict',
  'batch_emptied',
  'The side has been emptied since this batch. Push it under a new Idempotency-Key.',
);
export const sideSealed = defineProblem(
  'conflict',
  'side_sealed',
  'The side is sealed. Empty it to push it again.',
);
export const profileChanged = defineProblem(
  'conflict',
  'profile_changed',
  'The profile now reads this side differently than when its first records were pushed. Empty it and push them again.',
);
export const tooManyRecords = defineProblem(
  'tooLarge',
  'too_many_records',
  `A source takes ${formatThousands(MAX_PUSHED_RECORDS)} records and a day ${formatThousands(MAX_BATCHES)} batches. Upload a file instead.`,
);
export const recordTooLong = defineProblem(
  'tooLarge',
  'record_too_long',
  `A record's key, amount and compared fields may have ${formatThousands(MAX_RECORD_CHARACTERS)} characters together.`,
);
export const compareRequired = defineProblem(
  'invalid',
  'compare_required',
  'A profile that takes pushed records must name "compare", if only as [].',
);
export const wrongCount = defineProblem(
  'conflict',
  'wrong_count',
  'The side has another number of records.',
  { received: v.number() },
);
export const invalidPeriod = defineProblem(
  'invalid',
  'invalid_period',
  `A period has from 1 to ${MAX_PERIOD_DAYS} days, both ends included.`,
);
export const noSuchPeriod = defineProblem(
  'notFound',
  'no_such_period',
  'No report of this period has been asked for. POST to ask.',
);
export const queueFull = defineProblem(
  'tooMany',
  'queue_full',
  `The profile has ${MAX_QUEUED_RUNS} runs waiting.`,
  retryAfter,
);
export const noSuchDifference = defineProblem(
  'notFound',
  'no_such_difference',
  'There is no such difference. Nothing was changed.',
);
export const alreadyCleared = defineProblem(
  'conflict',
  'already_cleared',
  'The difference has cleared by itself. Nothing was changed.',
);
export const alreadyDecided = defineProblem(
  'conflict',
  'already_decided',
  'Someone has already decided one of these differences. Nothing was changed.',
);
export const notProposed = defineProblem(
  'conflict',
  'not_proposed',
  'The difference is not waiting for approval. Nothing was changed.',
);
export const ownProposal = defineProblem(
  'forbidden',
  'own_proposal',
  'Someone other than the proposer must approve. Nothing was changed.',
);
export const cannotMatch = defineProblem('invalid', 'cannot_match', 'These records cannot be matched.');
export const matchUnbalanced = defineProblem(
  'conflict',
  'match_unbalanced',
  'The records do not agree in total, and the rest is not written off.',
  { rest: v.string(), currency: v.string() },
);
export const exportTooLarge = defineProblem(
  'tooLarge',
  'export_too_large',
  `An export may have ${formatThousands(MAX_EXPORT_ROWS)} rows. Choose fewer days.`,
);
export const periodClosed = defineProblem(
  'conflict',
  'period_closed',
  'The period is closed. Reopen it first.',
);
export const periodNotReady = defineProblem(
  'conflict',
  'period_not_ready',
  'The period has open differences or days that are not reconciled. Give a reason to carry them forward.',
  { open: totalSchema, days: v.array(v.string()) },
);
export const periodNotClosed = defineProblem(
  'conflict',
  'period_not_closed',
  'No period with exactly these days is closed.',
);
export const closingFailed = defineProblem('conflict', 'closing_failed', 'The period could not be closed.');
export const closingInterrupted = defineProblem(
  'unavailable',
  'closing_interrupted',
  'The period was not closed, for a reason that may pass. Try again.',
  retryAfter,
);
export const stillClosing = defineProblem(
  'unavailable',
  'still_closing',
  'The period is still being closed. Send the same request again to wait for it.',
  retryAfter,
);
export const ledgerBusy = defineProblem(
  'unavailable',
  'ledger_busy',
  'A run is changing these differences. Nothing was changed. Try again.',
  retryAfter,
);
export const s3Unavailable = defineProblem(
  'unavailable',
  's3_unavailable',
  'S3 is unavailable. Try again.',
  retryAfter,
);

/** Pushed records are read as the rows of a file are, so the codes are the file reader's. */
export const recordProblems = Object.entries({
  missing_column: 'A column that the profile needs is not there.',
  ambiguous_column: 'Two columns have the same name.',
  missing_key: 'A pushed record has no key.',
  damaged_key: 'A key has lost digits, as it does in a spreadsheet.',
  bad_amount: 'An amount cannot be read.',
  ambiguous_amount: 'The amounts do not show which mark is the decimal one.',
  bad_currency: 'A currency cannot be read, or contradicts another.',
  bad_time: 'A time cannot be read.',
  malformed_row: 'A record is not in the form of the others.',
  row_too_long: 'A record is too long.',
}).map(([code, detail]) =>
  defineProblem('invalid', code, detail, { source: v.string(), line: v.optional(v.number()) }),
);
