import { expect } from 'vitest';
import { range, sum } from '../../shared/lists.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { crowd, openSite, TODAY, view } from './site.ts';

const backend = await useBackend();

testOnRealRedis(
  'a range is exact at 100,000 visitors, however many come back, and estimated beyond',
  async () => {
    const site = await openSite(backend, { capacity: 10_000, pageUniques: true });
    const both = { from: '2027-01-14', to: TODAY };
    await site.send(crowd(0, 80_000, both.from));
    await site.send(crowd(20_000, 100_000));
    expect(await site.stats(both)).toMatchObject({ pv: 160_000, uv: 100_000, ip: 100_000, exact: true });
    // The page has one bucket, which is too large for one command.
    expect(await site.stats({ ...both, path: '/' })).toMatchObject({ uv: 100_000, ip: 100_000, exact: true });

    await site.send(crowd(100_000, 115_000));
    const { uv, ...rest } = await site.stats(both);
    expect(rest).toMatchObject({
      exact: false,
      standardError: 0.0081,
      days: [{ uv: 80_000 }, { uv: 95_000 }],
    });
    expect(Math.abs(uv / 115_000 - 1)).toBeLessThan(3 * 0.0081);
  },
);

testOnRealRedis('each day of a flood of the longest made-up paths takes under 20 MB', async () => {
  const site = await openSite(backend, { pageUniques: true });
  const usedBytes = async () =>
    sum(
      (await backend.onEveryNode(['INFO', 'memory'])).map((info) =>
        Number(/used_memory:(\d+)/.exec(info)[1]),
      ),
    );
  for (const date of ['2027-01-13', '2027-01-14', TODAY]) {
    const before = await usedBytes();
    const at = `${date}T12:00:00Z`;
    await site.send(range(15_000).map((index) => view({ path: `/${date}/${index}`.padEnd(512, ':'), at })));
    expect((await usedBytes()) - before).toBeLessThan(20e6);
  }
});
