import assert from 'node:assert/strict';
import { range } from '../../../shared/lists.ts';
import { loadBuilt } from './stack.ts';

const BATCH = 10_000;

// The functions' clock runs from noon on the chosen day, so that months have past days whenever this is run.
const realNow = Date.now;
let offset = 0;
Date.now = () => realNow() + offset;

export function goTo(date) {
  offset = Date.parse(`${date}T12:00:00Z`) - realNow();
}

/** A new program on a fresh instance of the built handler. `call` insists on success. */
export async function openProgram(backend, settings, name = 'daily') {
  const { request } = await loadBuilt('sign-in', backend);
  async function call(method, path, body) {
    const reply = await request(method, `/v1/sign-in/${name}${path}`, body);
    assert.ok(reply.status < 300, JSON.stringify(reply.body));
    return reply.body;
  }
  await call('PUT', '', { timeZone: 'UTC', ...settings });

  /** A long run on a busy machine can meet a time-out, and an import is safe to repeat. */
  const importBatch = (records, tries = 10) =>
    call('POST', '/import', { records }).catch((error) =>
      tries > 1 && error.message.includes('redis_unavailable')
        ? importBatch(records, tries - 1)
        : Promise.reject(error),
    );

  return {
    call,
    signIn: (user) => call('POST', `/users/${user}`, {}),
    async importAll(count, recordAt) {
      for (let first = 0; first < count; first += BATCH) {
        const records = range(Math.min(BATCH, count - first)).map((index) => recordAt(first + index));
        await importBatch(records);
      }
    },
  };
}
