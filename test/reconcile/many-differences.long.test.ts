import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { counts, download, openShop } from './shop.ts';

// These days are large enough to be matched on threads, so their differences reach the ledger packed.

const backend = await useBackend();

const KEYS = 60_000;
const PROFILE = { graceDays: 1, tolerance: '0.01', group: true };
const toKey = (at) => `ORDER-${String(at).padStart(20, '0')}`;
const many = (toRows) => range(KEYS).map(toRows).join(' / ');
const listRows = async (url) => parse(await download(url), { bom: true, columns: true });
const listKinds = async (url) => (await listRows(url)).map(({ kind, key }) => `${key} ${kind}`);

const orders = many((at) => `${toKey(at)},10.00`);
const tolerated = (at) => `${toKey(at)},10.01`;
const grouped = (at) => `${toKey(at)},4.00 / ${toKey(at)},6.00`;
const payments = many((at) => (at % 2 === 0 ? tolerated(at) : grouped(at)));

test('a few differences among many settled keys are pending, and clear the next day', async () => {
  const shop = await openShop(backend, PROFILE);
  const first = await shop.reconcile(
    '2027-01-01',
    `A,7.00 / M,5.00 / ${orders} / T,2.00`,
    `M,8.00 / ${payments} / T,2.00 / T,2.00 / Z,3.00`,
  );
  expect(first.summary).toMatchObject({
    tolerated: KEYS / 2,
    grouped: KEYS / 2,
    pending: 2,
    differences: counts({ mismatch: 1, duplicate: 1 }),
    inQuestion: { XXX: '5.00' },
    proof: { XXX: { differences: '-5.00', carried: '4.00', absorbed: '-300.00' } },
  });
  expect(await listKinds(first.report.differences)).toEqual(['M mismatch', 'T duplicate']);
  expect(await listKinds(first.report.carried)).toEqual(['A pending', 'Z pending']);
  expect(await listRows(first.report.settled)).toHaveLength(KEYS / 2 + 3 * (KEYS / 2));
  const duplicate = (await shop.differences()).find(({ kind }) => kind === 'duplicate');
  expect(duplicate.repeats).toEqual({ source: 'theirs/upload', line: duplicate.theirs.line - 1 });
  expect(await download(first.report.html)).toContain(duplicate.id);

  const second = await shop.reconcile('2027-01-02', `${orders} / Z,3.00`, `A,7.00 / ${payments}`);
  expect(second.summary).toMatchObject({ pending: 0, cleared: 2, differences: counts() });
  expect(await listKinds(second.report.differences)).toEqual([]);
  expect(await listKinds(second.report.carried)).toEqual(['A cleared', 'Z cleared']);
  expect(await shop.ledger('?status=open')).toEqual([
    '2027-01-01 duplicate T open',
    '2027-01-01 mismatch M open',
  ]);
});

test('a day past the limit of the ledger still reports every difference', async () => {
  const shop = await openShop(backend, PROFILE);
  const halfPaid = many((at) => (at % 2 === 0 ? tolerated(at) : `${toKey(at)},9.00`));
  const { summary, unrecorded, report } = await shop.reconcile('2027-01-01', `A,7.00 / ${orders}`, halfPaid);
  expect(unrecorded).toContain('the limit of 20,000');
  expect(summary).toMatchObject({
    verdict: 'red',
    pending: 0,
    differences: counts({ onlyOurs: 1, mismatch: KEYS / 2 }),
    inQuestion: { XXX: '30007.00' },
  });
  expect(await listKinds(report.differences)).toEqual([
    'A onlyOurs',
    ...range(KEYS / 2).map((at) => `${toKey(2 * at + 1)} mismatch`),
  ]);
  expect(await shop.ledger()).toEqual([]);
});
