import * as v from 'valibot';
import { encodeCursor, pageQuery } from '../paging.ts';
import { type KeyScanPosition, keyScanPosition } from '../redis/keyspace.ts';

/** One call erases only a part. `next` is the cursor of the next call, or null at the end. */
export const eraseProgress = v.object({ removed: v.number(), next: v.nullable(v.string()) });

export const KEPT_RECEIPTS =
  'Receipts for Idempotency-Keys hold a hash of each request, and are kept for at most 24 hours.';

/** The common fields of a route that erases one user by scanning its function's keys. Any call can be made again. */
export const eraseRouteFields = {
  method: 'POST',
  idempotency: 'none',
  query: v.strictObject({ cursor: pageQuery(keyScanPosition).cursor }),
  reply: v.object({ ...eraseProgress.entries, kept: v.array(v.string()) }),
} as const;

/** `kept` has a sentence for each thing that stays after the erasure. */
export function toEraseReply(
  { removed, next }: { removed: number; next: KeyScanPosition | null },
  kept: string[],
): v.InferOutput<typeof eraseRouteFields.reply> {
  return { removed, next: encodeCursor(next), kept };
}
