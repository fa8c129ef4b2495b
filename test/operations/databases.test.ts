import { expect, test, vi } from 'vitest';
import { openDatabase } from '../../cli/operations/databases.ts';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';

const backend = await useBackend('rest');

test('pacing over REST prints no warning when a turn comes while the clock is read', async ({
  onTestFinished,
}) => {
  const redis = openDatabase('REDIS_URL', { REDIS_URL: backend.url });
  let instant = 0;
  // A command's share of the rate is 0.2 ms.
  vi.spyOn(performance, 'now').mockImplementation(() => (instant += 0.03));
  const warn = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => vi.restoreAllMocks());
  for (const size of range(20)) {
    instant += 1000;
    const first = redis.call(['PING']);
    instant += size * 0.01;
    await Promise.all([first, redis.call(['PING'])]);
  }
  expect(warn).not.toHaveBeenCalled();
});
