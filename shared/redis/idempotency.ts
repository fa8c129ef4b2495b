import type { Redis } from './redis.ts';
import { defineScript, type Idempotency } from './script.ts';

/** A receipt of its own, for a request that runs several scripts under one tag. */
export const step = (idempotency: Idempotency | undefined, name: string | number): Idempotency | undefined =>
  idempotency && { ...idempotency, id: `${idempotency.id}.${name}` };

const doNothing = defineScript<[anchor: string], [], 1>('return 1');

/**
 * For a batch that spans tags, whose receipts another body might miss: binds the key to this body first,
 * beside `anchor`, so that a reused key is refused before anything is written.
 */
export async function claim(
  redis: Redis,
  anchor: string,
  idempotency: Idempotency | undefined,
): Promise<void> {
  if (idempotency)
    await doNothing(redis, { keys: [anchor], args: [], idempotency: step(idempotency, 'claim') });
}
