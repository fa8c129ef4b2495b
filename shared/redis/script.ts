import { hash } from 'node:crypto';
import { Fault } from '../fault.ts';
import { receiptKey } from './key.ts';
import { type Redis, resultOf } from './redis.ts';
import withReceipt from './scripts/with-receipt.lua';
import type { Command, Reply } from './transport.ts';

/** A caller's Idempotency-Key, bound to one resource (`id`) and one body (`fingerprint`). */
export interface Idempotency {
  id: string;
  fingerprint: string;
}

type Keys = readonly [string, ...string[]];
type Args = readonly (string | number)[];

interface ScriptCall<K extends Keys, A extends Args> {
  keys: K;
  args: A;
  /**
   * Stores the result beside the first key, in the same atomic step, and gives it to every repeat.
   * A script keeps a result from being stored by returning `result, 'unfinished'`.
   */
  idempotency?: Idempotency;
}

export interface Script<K extends Keys, A extends Args, Result> {
  (redis: Redis, call: ScriptCall<K, A>): Promise<Result>;
  /** Many calls in one round trip. Each is atomic; together they are not, and their order is not promised. */
  many(redis: Redis, calls: readonly ScriptCall<K, A>[]): Promise<Result[]>;
}

/** Without this line Upstash locks the whole database for a script. Stock Redis rejects it. */
const KEY_LOCKING = '#!lua flags=allow-key-locking\n';

const lacksScript = (reply: Reply): boolean => reply.error?.startsWith('NOSCRIPT') ?? false;

function fromReceipt<Result>(json: string | null): Result {
  if (json !== null) return JSON.parse(json);
  throw new Fault(
    'unprocessable',
    'idempotency_key_reused',
    'This Idempotency-Key was used with another body.',
  );
}

/** `sources` are `.lua` files: any that it includes, then the script itself. */
export function defineScript<K extends Keys, A extends Args, Result>(
  ...sources: string[]
): Script<K, A, Result> {
  const body = sources.join('\n');
  const variants: { source: string; sha: string }[] = [];

  function variant(keyLocking: boolean, receipt: boolean): { source: string; sha: string } {
    const index = Number(keyLocking) + 2 * Number(receipt);
    if (!variants[index]) {
      const ending = receipt ? withReceipt : 'return (write())';
      const source = `${keyLocking ? KEY_LOCKING : ''}local function write() ${body}\nend\n${ending}`;
      variants[index] = { source, sha: hash('sha1', source) };
    }
    return variants[index];
  }

  function command(redis: Redis, { keys, args, idempotency }: ScriptCall<K, A>, cached: boolean): Command {
    const { source, sha } = variant(redis.transport.kind === 'rest', idempotency !== undefined);
    const start = cached ? (['EVALSHA', sha] as const) : (['EVAL', source] as const);
    return idempotency
      ? [
          ...start,
          keys.length + 1,
          ...keys,
          receiptKey(keys[0], idempotency.id),
          ...args,
          idempotency.fingerprint,
        ]
      : [...start, keys.length, ...keys, ...args];
  }

  /** Sending again after NOSCRIPT is safe, because nothing ran. One EVAL teaches a node, so the rest stay short. */
  async function evaluate(redis: Redis, calls: readonly ScriptCall<K, A>[], attempt = 0): Promise<Reply[]> {
    const isCached = (index: number): boolean => attempt === 0 || (attempt === 1 && index > 0);
    const replies = await redis.settle(calls.map((call, index) => command(redis, call, isCached(index))));
    if (attempt === 2 || !replies.some(lacksScript)) return replies;
    const missed = calls.filter((_, index) => lacksScript(replies[index]!));
    const repeated = (await evaluate(redis, missed, attempt + 1)).values();
    return replies.map((reply) => (lacksScript(reply) ? repeated.next().value! : reply));
  }

  async function many(redis: Redis, calls: readonly ScriptCall<K, A>[]): Promise<Result[]> {
    return (await evaluate(redis, calls)).map((reply, index) =>
      calls[index]!.idempotency ? fromReceipt<Result>(resultOf(reply)) : resultOf<Result>(reply),
    );
  }

  return Object.assign(async (redis: Redis, call: ScriptCall<K, A>) => (await many(redis, [call]))[0]!, {
    many,
  });
}
