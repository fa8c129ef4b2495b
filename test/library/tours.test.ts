import { describe, expect, onTestFinished, test } from 'vitest';
import { definitions } from '../../functions/index.ts';
import { listArgumentFields } from '../../infra/build/library-types.ts';
import { hasClientMethod } from '../../library/client.ts';
import { connectTo } from '../../library/connect.ts';
import { functions } from '../suite/functions.ts';
import { clientAsApi, withoutPreflights } from '../support/client.ts';
import { API_KEY } from '../support/event.ts';
import { runExamples } from '../support/examples.ts';
import { serve } from '../support/serve.ts';
import { useBackend } from '../support/suite.ts';

const backend = await useBackend();

const WAYS = {
  'in process': async () => ({ redisUrl: backend.url, name: API_KEY, verifyToken: (token) => token }),
  async 'over HTTP'(api) {
    const server = await serve(api.handler, { routes: api.routes });
    onTestFinished(server.stop);
    return { url: server.url, key: API_KEY };
  },
};

describe.each(functions)('$name', ({ name, openApi, tour }) => {
  test.each(Object.keys(WAYS))('the tour passes through the client %s', async (way) => {
    const api = await openApi(backend);
    // The harness's services have the clock that the tour expects.
    const definition = { name, routes: api.routes, createServices: () => api.services };
    const client = connectTo([definition], await WAYS[way](api));
    const { afterExample } = api;
    const served = await runExamples(
      { ...clientAsApi(client, api.routes), afterExample },
      withoutPreflights(tour),
    );
    await client.close();
    expect(api.routes.filter((route) => hasClientMethod(route) && !served.has(route))).toEqual([]);
  });
});

test('no two methods, and no two fields of a method, have the same name', () => {
  const repeated = (names) => names.filter((name, index) => names.indexOf(name) !== index);
  const routes = definitions.flatMap(({ routes }) => routes.filter(hasClientMethod));
  expect(repeated(['close', ...routes.map(({ name }) => name)])).toEqual([]);
  for (const route of routes)
    expect(repeated(listArgumentFields(route).map(({ name }) => name)), route.name).toEqual([]);
});
