import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { definitions } from '../../functions/index.ts';
import { buildOpenApi } from '../../shared/http/openapi.ts';
import { parseExamples, runExamples } from '../support/examples.ts';
import { useBackend } from '../support/suite.ts';
import { functions } from './functions.ts';

// A program that follows the documentation of an earlier release keeps working.

const backend = await useBackend();

const read = (release, path) =>
  readFileSync(new URL(`fixtures/release-${release}/${path}`, import.meta.url), 'utf8');

/** The example on watch's page has another program change a price after the first scan. */
const changePrice =
  (api) =>
  ({ target }) =>
    api.other.call(['SET', 'price:sku-1', target.endsWith('/scan') ? '12.50' : '9.90']);

describe.each(functions)('$name', ({ name, openApi }) => {
  test.each([
    ['tour', '1.0.0'],
    ['tour', '2.0.0'],
    ['page', '1.0.0'],
  ])('the examples in the %s of release %s get their replies', async (kind, release) => {
    const api = await openApi(backend);
    if (name === 'watch' && kind === 'page') api.afterExample = changePrice(api);
    expect(
      await runExamples(api, parseExamples(read(release, `examples/${name}-${kind}.http`))),
    ).not.toHaveLength(0);
  });
});

test.each(['1.0.0', '2.0.0'])('every operation of release %s keeps its id, method and path', (release) => {
  const operations = Object.entries(buildOpenApi(definitions).paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(
      ([method, { operationId }]) => `${operationId} ${method.toUpperCase()} ${path}`,
    ),
  );
  const released = read(release, 'operations.txt').trim().split('\n');
  expect(released.filter((operation) => !operations.includes(operation))).toEqual([]);
});
