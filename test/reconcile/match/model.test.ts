import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sliceIdentity } from '../../../functions/reconcile/model/codec.ts';
import { decodeTexts } from '../../../functions/reconcile/model/decoded-record.ts';
import { joinKey } from '../../../functions/reconcile/model/record.ts';
import { encodePushedRecords } from '../../../functions/reconcile/sources/pushed/encode.ts';
import { NONE, reconcileBothWays as reconcile, reconcile as reconcileOnce } from './run.ts';

const profile = { compare: ['status'], ours: { expectAbsent: ['unpaid'] } };

/** The matching rules, as the manual words them. */
function model(allOurs, allTheirs) {
  const result = { matched: 0, differences: { ...NONE } };
  const left = (records) =>
    records
      .map((record) => ({ ...record, amount: Number(record.amount) }))
      .sort((a, b) => a.amount - b.amount);
  const [ours, theirs] = [left(allOurs), left(allTheirs)];
  const paid = ours.filter(({ status }) => status !== 'unpaid');
  const unpaid = ours.filter(({ status }) => status === 'unpaid');
  const pair = (candidates, fits) =>
    candidates.filter((a) => {
      const b = !a.counted && theirs.find((b) => !b.counted && a.order_no === b.order_no && fits(a, b));
      if (b) a.counted = b.counted = true;
      return b;
    }).length;
  const sameAmount = (a, b) => a.amount === b.amount;
  result.matched = pair(paid, (a, b) => sameAmount(a, b) && a.status === b.status);
  result.differences.mismatch =
    pair(paid, sameAmount) +
    pair(paid, (a, b) => a.amount < 0 === b.amount < 0) +
    pair(unpaid, sameAmount) +
    pair(unpaid, () => true);
  for (const [kind, records] of Object.entries({ onlyOurs: paid, onlyTheirs: theirs })) {
    for (const a of records.filter(({ counted }) => !counted)) {
      const repeats = records.some((b) => b.counted && a.order_no === b.order_no && sameAmount(a, b));
      result.differences[repeats ? 'duplicate' : kind]++;
      a.counted = true;
    }
  }
  return result;
}

const file = (records) =>
  [
    'order_no,amount,status',
    ...records.map((record) => `"${record.order_no.replace('"', '""')}",${record.amount},${record.status}`),
  ].join('\n');
const pushed = (records, side) => ({
  label: side,
  ...encodePushedRecords(records, profile, side, undefined),
});

/** What Redis hands over: each side less the records that both have. */
function remainders(ours, theirs) {
  const gone = [];
  ours.records = ours.records.filter((record) => {
    const at = theirs.records.indexOf(record);
    if (at >= 0) gone.push(sliceIdentity(theirs.records.splice(at, 1)[0], 1));
    return at < 0;
  });
  return [ours, theirs].map((source) => ({
    ...source,
    findPaired: async (asked) => asked.filter((one) => gone.includes(one)),
  }));
}

const side = fc.array(
  fc.record({
    order_no: fc.constantFrom('A', 'AA', 'a\tb', 'a\\tb', 'a\n"', '中'),
    amount: fc.constantFrom('0', '1', '1.00', '2.5', '10', '-1', '-2.50', '99999999999.5'),
    status: fc.constantFrom('paid', 'paid', 'refunded', 'unpaid'),
  }),
  { maxLength: 30, size: 'max' },
);

test('files, pushed records and a naive model agree, in any order of rows', async () => {
  const property = fc.asyncProperty(side, side, async (ours, theirs) => {
    const runs = [
      await reconcile(file(ours), file(theirs), profile),
      await reconcile(file(ours.toReversed()), file(theirs.toReversed()), profile),
      await reconcile(pushed(ours, 'ours'), file(theirs), profile),
      await reconcile(...remainders(pushed(ours, 'ours'), pushed(theirs, 'theirs')), profile),
    ];
    const listed = (run) => run.listed.map((row) => Object.values(row).slice(0, -4).join());
    for (const run of runs) {
      expect(run).toMatchObject(model(ours, theirs));
      expect(listed(run)).toEqual(listed(runs[0]));
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 50 });
});

test('two whole pushed sides that agree do not count as differing', async () => {
  const records = Array.from({ length: 900 }, (_, at) => ({ order_no: `K${at}`, amount: '1', status: '' }));
  const job = { memoryBytes: 130 * 2 ** 20 };
  expect(
    (await reconcileOnce(pushed(records, 'ours'), pushed(records, 'theirs'), profile, job)).matched,
  ).toBe(900);
});

test('a pushed record is refused as a row would be', () => {
  const push = (record) => () =>
    encodePushedRecords([{ order_no: 'A', amount: '1', status: '' }, record], profile, 'ours', undefined);
  expect(push({ order_no: 'B', amount: 'ten', status: '' })).toThrow(/record 2: "ten" in column "amount"/);
  expect(push({ order_no: 'B', amount: '1' })).toThrow(/record 2: there is no field "status"/);
  expect(push({ order_no: '', amount: '', status: '' })).toThrow(/record 2: the key/);
});

test('a source that is not a table meets a table in the prefilter, whatever its key and fields', async () => {
  const settings = { key: ['shop', 'order_no'], compare: ['fee'] };
  const records = Array.from({ length: 900 }, (_, at) => ({
    shop: 'a\tb',
    order_no: `中${at}`,
    amount: '1',
    fee: '0.10',
  }));
  const ours = { label: 'ours', ...encodePushedRecords(records, settings, 'ours', undefined) };
  const theirs = ['shop,order_no,amount,fee', ...records.map((record) => Object.values(record).join())].join(
    '\n',
  );
  // This much memory holds only 838 records in full.
  expect((await reconcileOnce(ours, theirs, settings, { memoryBytes: 130 * 2 ** 20 })).matched).toBe(900);
});

test('the encoded form is stable', () => {
  const records = [
    { 'Order No': ' a\tb\\ ', amount: '1,200.50', currency: 'cny', status: 'paid', other: 'x' },
    { order_no: 'B', amount: '-0', status: 'unpaid' },
  ];
  expect(encodePushedRecords(records, profile, 'ours', undefined)).toEqual({
    records: ['a\\tb\\\\\t1200.5\tCNY\tpaid\t', 'B\t0\tXXX\tunpaid\tabsent'],
    tally: { records: 2, absent: 1, otherDays: 0, totals: { CNY: '1200.50', XXX: '0.00' } },
  });
});

test('a key made of its parts equals the key that the reader of tables gives', () => {
  const record = { shop: 'a\tb\\', order_no: 'c\nd', amount: '1' };
  const { records } = encodePushedRecords(
    [record],
    { key: ['shop', 'order_no'], compare: [] },
    'ours',
    undefined,
  );
  const [{ key }] = decodeTexts(records, { source: 'ours', keyParts: 2, fields: [] });
  expect(key).toBe(joinKey([record.shop, record.order_no]));
});
