import { expect } from 'vitest';
import { range } from '../../shared/lists.ts';
import { startBackend } from '../support/backend.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { slowDown, watching } from './api.ts';

const backend = await useBackend();

testOnRealRedis(
  'every primary is scanned, in whatever order each turn finds them',
  async ({ onTestFinished }) => {
    const watchedBackend = await startBackend('cluster');
    onTestFinished(() => watchedBackend.stop());
    const sets = (value) => range(6000).map((key) => ['SET', key, value]);
    const api = await watching(backend, sets('old'), { watchedBackend });
    expect(Math.min(...(await watchedBackend.onEveryNode(['DBSIZE'])))).toBeGreaterThan(1500);

    const { transport } = api.services.watched;
    const primaries = await transport.primaries();
    let turns = 0;
    transport.primaries = async () => (++turns % 2 ? primaries.toReversed() : primaries);
    slowDown(api, 200);
    const changes = await api.changesAfter(...sets('new'), ...range(100).map((key) => ['DEL', key]));
    expect(turns).toBeGreaterThan(3);
    expect(changes).toHaveLength(6000);
    expect(changes.filter(({ type }) => type === 'deleted')).toHaveLength(100);
  },
);
