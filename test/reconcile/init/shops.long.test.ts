import { expect, test } from 'vitest';
import { tryShop } from './run.ts';
import { PROVIDERS } from './shops.ts';

const CASES = 280;

test('init and reconcile find exactly what was planted in 95% of random shops, and never hide it', async () => {
  const providers = Object.keys(PROVIDERS);
  const results = [];
  for (let seed = 0; seed < CASES; seed++)
    results.push(await tryShop(seed, providers[seed % providers.length]));
  expect(results.filter(({ outcome, hidden }) => outcome === 'wrong' || hidden.length > 0)).toEqual([]);
  expect(results.filter(({ outcome }) => outcome === 'exact').length).toBeGreaterThanOrEqual(0.95 * CASES);
});

test('in a shop of a few orders, init leaves a choice open and does not guess wrongly', async () => {
  const providers = Object.keys(PROVIDERS);
  const results = [];
  for (let seed = 0; seed < CASES; seed++)
    results.push(await tryShop(seed, providers[seed % providers.length], [10, 30]));
  expect(results.filter(({ outcome }) => outcome === 'wrong')).toEqual([]);
});
