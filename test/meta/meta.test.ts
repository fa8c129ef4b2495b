import { expect, test } from 'vitest';
import { testDocs } from '../support/docs.ts';
import { useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';

const backend = await useBackend();

testDocs('meta', () => openApi(backend));

test('health is 503 while Redis is down', async () => {
  const api = await openApi(backend);
  api.intercept(() => Promise.reject(new Error('down')));
  expect(await api.get('/v1/health', { key: null })).toMatchObject({
    status: 503,
    body: { code: 'redis_unavailable' },
  });
});
