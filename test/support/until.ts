import { setTimeout } from 'node:timers/promises';

/** Waits for another process to reach a state. The suite's own time is an injected clock, and needs no waiting. */
export async function until(reached, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await reached();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Not reached within ${timeoutMs} ms: ${reached}`);
    await setTimeout(20);
  }
}
