import { MINUTE_MS } from '../shared/calendar.ts';
import { describeError, warn } from '../shared/telemetry.ts';

/** Work that a failed call leaves is due after a minute at most. */
const RETRY_MS = MINUTE_MS + 1000;
/** A timer can fire a moment before the clock shows its time. */
const TIMER_MARGIN_MS = 100;

/**
 * Does one function's cleanup in the background, which a deployment leaves to its schedule. It runs only beside a call,
 * or when work is known to be left. So an idle client costs no commands, and has no request open when Lambda freezes it.
 */
export class Cleanup {
  readonly #cleanUp: () => Promise<unknown>;
  readonly #timers = new Map<number, NodeJS.Timeout>();
  #latestRun: Promise<void> = Promise.resolve();
  #isQueued = false;
  #isClosed = false;
  #startedAt = Number.NEGATIVE_INFINITY;

  constructor(cleanUp: () => Promise<unknown>) {
    this.#cleanUp = cleanUp;
  }

  /** Finds what a process that has ended left behind. */
  runOnceAMinute(): void {
    if (Date.now() - this.#startedAt >= MINUTE_MS) this.#run();
  }

  runAt(dueAt: number): void {
    const now = Date.now();
    if (dueAt <= now) this.#run();
    else this.#setTimer(dueAt, now);
  }

  runAfterFailure(): void {
    this.runAt(Date.now() + RETRY_MS);
  }

  /** Waits for the work that is due. What is due later is left to the next client. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    await this.#latestRun;
  }

  #setTimer(dueAt: number, now: number): void {
    // Work that is due in the same second shares a timer, so that an outage does not make one for each call.
    const time = Math.ceil(dueAt / 1000) * 1000 + TIMER_MARGIN_MS;
    if (this.#isClosed || this.#timers.has(time)) return;
    const onDue = (): void => {
      this.#timers.delete(time);
      this.#run();
    };
    this.#timers.set(time, setTimeout(onDue, time - now).unref());
  }

  /** A run that is under way may have looked for work already, so another follows it. */
  #run(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#startedAt = Date.now();
    this.#latestRun = this.#latestRun.then(async () => {
      this.#isQueued = false;
      await this.#cleanUp().catch((error) => {
        warn('cleanup failed', describeError(error));
        this.runAfterFailure();
      });
    });
  }
}
