import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { requestOf, runExamples } from '../support/examples.ts';
import { useBackend } from '../support/suite.ts';
import { functions } from './functions.ts';

const backend = await useBackend();

/** Redis stalls from request `first` of an example on. Returns how many time-outs, one after another, its caller waits for. */
async function timeOutsWaited(api, tour, index, first) {
  const captured = {};
  await runExamples(api, tour.slice(0, index), captured);
  let [sent, elapsed] = [0, 0];
  api.intercept(async (commands, send) => {
    if (sent++ < first) return send(commands);
    const endsAt = elapsed + 1;
    await setImmediate();
    elapsed = Math.max(elapsed, endsAt);
    throw new DOMException('Redis did not answer', 'TimeoutError');
  });
  await api.request(...requestOf(tour[index], captured));
  return elapsed;
}

describe.each(functions)('$name', ({ openApi, tour }) => {
  test('once Redis stalls, no route waits for a second time-out', async () => {
    const slow = [];
    for (const [index, { method, target }] of tour.entries()) {
      for (let first = 0; ; first++) {
        const waited = await timeOutsWaited(await openApi(backend), tour, index, first);
        if (waited === 0) break;
        if (waited > 1) slow.push(`${method} ${target}, from its request ${first + 1}: ${waited}`);
      }
    }
    expect(slow).toEqual([]);
  });
});
