import type { Services } from '../services.ts';
import { key } from './key.ts';
import type { Redis } from './redis.ts';
import { defineScript, type Idempotency } from './script.ts';
import queueLua from './scripts/queue-deletion.lua';

const replaceEntryScript = defineScript<
  [queue: string],
  [earlier: string, entry: string, dueAt: number],
  string
>(queueLua);

/** A request does a few steps itself, so that something small is gone when it is answered. */
const REQUEST_STEPS = 20;
const REQUEST_MS = 1000;
/** A job gives each deletion a turn this long, so that a large one holds up no other. */
const TURN_MS = 5000;
/** Leaves a job time to end its turn. */
const JOB_RESERVE_MS = 10_000;
/** A job takes up a deletion after this long. By then its request has ended, and a failure may be over. */
const RETRY_MS = 30_000;

/**
 * `Target` and `Cursor` are stored as JSON. Either step may run twice, or late, so a target must name
 * the very thing that was deleted, usually by an id, and never a later one of the same name.
 */
interface DeletionSteps<Target, Cursor> {
  /** The function's name. A function has one queue, so one with several things to delete makes `Target` a union. */
  owner: string;
  /** Makes the target vanish from reads, in a fixed number of commands. */
  hide(services: Services, target: Target): Promise<unknown>;
  /** Removes a little. `cursor` is undefined at first. Returns where to go on, or null when nothing is left. */
  removeSome(services: Services, target: Target, cursor: Cursor | undefined): Promise<Cursor | null>;
  /** How long others may go on writing to a hidden target, as they do with cached settings. Removal waits for that. */
  waitMs?(target: Target): number;
}

/** `id` keeps apart two deletions with equal targets. */
type Entry<Target, Cursor> = { id: string; target: Target; hidden?: true; cursor?: Cursor };

/** Deletes something large in short steps. It is queued before anything changes, so it ends even if its request dies. */
export class Deletion<Target, Cursor> {
  readonly #steps: DeletionSteps<Target, Cursor>;

  constructor(steps: DeletionSteps<Target, Cursor>) {
    this.#steps = steps;
  }

  /**
   * The target is hidden when this returns. Pass undefined if there is nothing to delete, so that a repeat
   * under the same Idempotency-Key does not delete what has been made since.
   */
  async start(services: Services, target: Target | undefined, idempotency?: Idempotency): Promise<void> {
    const { redis, now, randomId } = services;
    if (target === undefined && !idempotency) return;
    const newEntry = target === undefined ? '' : JSON.stringify({ id: randomId(), target });
    const queue = this.#queueKey(redis);
    const entry = await replaceEntryScript(redis, {
      keys: [queue],
      args: ['', newEntry, now() + RETRY_MS],
      idempotency,
    });
    // A repeat gets the first request's entry, which leaves the queue once its target is hidden.
    if (entry === '' || (entry !== newEntry && (await redis.call(['ZSCORE', queue, entry])) === null)) return;
    const deadline = now() + REQUEST_MS;
    let steps = 0;
    await this.#advance(services, entry, () => steps++ < REQUEST_STEPS && now() < deadline);
  }

  /** Goes on with the queued deletions, and can be passed as a function's `cleanUp`. It costs one command when there are none. */
  readonly resume = async (services: Services, remainingMs: () => number): Promise<void> => {
    const { redis, now } = services;
    const queue = this.#queueKey(redis);
    const failures: unknown[] = [];
    while (remainingMs() > JOB_RESERVE_MS) {
      const [entry] = await redis.call<string[]>(['ZRANGE', queue, '-inf', now(), 'BYSCORE', 'LIMIT', 0, 1]);
      if (entry === undefined) break;
      // Postponing the entry keeps other jobs from taking it, and lets this job move on if the entry fails.
      await replaceEntryScript(redis, { keys: [queue], args: [entry, entry, now() + RETRY_MS] });
      const deadline = now() + TURN_MS;
      await this.#advance(services, entry, () => now() < deadline).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  };

  async #advance(services: Services, text: string, hasTime: () => boolean): Promise<void> {
    const { hide, removeSome, waitMs = () => 0 } = this.#steps;
    const { id, target, hidden, cursor: saved }: Entry<Target, Cursor> = JSON.parse(text);
    if (!hidden) await hide(services, target);
    const wait = hidden ? 0 : waitMs(target);
    let cursor: Cursor | undefined | null = saved;
    while (wait === 0 && cursor !== null && hasTime()) cursor = await removeSome(services, target, cursor);
    const rest = cursor === null ? '' : JSON.stringify({ id, target, hidden: true, cursor });
    const dueAt = services.now() + wait;
    await replaceEntryScript(services.redis, {
      keys: [this.#queueKey(services.redis)],
      args: [text, rest, dueAt],
    });
    if (rest !== '') services.onWorkLeft?.(dueAt);
  }

  #queueKey(redis: Redis): string {
    return key(redis, [this.#steps.owner], 'deletions');
  }
}
