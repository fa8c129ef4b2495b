import { expect } from 'vitest';
import { range, sum } from '../../shared/lists.ts';
import { startBackend } from '../support/backend.ts';
import { seededRandom, uuidFrom } from '../support/random.ts';
import { testOnRealRedis } from '../support/suite.ts';
import { openProgram } from './api.ts';

const [USERS, BATCH] = [1_000_000, 10_000];

/** How many of January 2027's users a node holds: each has one day, so one bit. */
async function usersOn({ admin }) {
  const months = await admin.call(['KEYS', '*:days:2027-01']);
  return sum(await admin.pipeline(months.map((key) => ['BITCOUNT', key])));
}

const random = seededRandom(1);

for (const [ids, idOf] of [
  ['integer', String],
  ['text', () => uuidFrom(random)],
]) {
  testOnRealRedis(`1M ${ids} ids spread over three nodes within 15% of even`, async (context) => {
    const backend = await startBackend('cluster');
    context.onTestFinished(() => backend.stop());
    const program = await openProgram(backend, { ids, capacity: USERS });
    for (let first = 0; first < USERS; first += BATCH) {
      await program.import(range(BATCH).map((index) => ({ user: idOf(first + index), date: '2027-01-15' })));
    }

    const held = await Promise.all(backend.nodes.map(usersOn));
    await context.annotate(`users on each node: ${held.join(', ')}`);
    expect([sum(held), await program.usersOn('2027-01-15')]).toEqual([USERS, USERS]);
    for (const users of held) expect(Math.abs((3 * users) / USERS - 1)).toBeLessThan(0.15);
  });
}
