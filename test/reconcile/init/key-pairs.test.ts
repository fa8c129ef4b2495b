import { expect, test } from 'vitest';
import { range } from '../../../shared/lists.ts';
import { yuan } from '../read/statements.ts';
import { initAndReconcile, table } from './run.ts';

/** Each of the shops numbers its receipts from 1. */
const createReceipts = (shops, numbers) =>
  range(shops * numbers).map((at) => ({
    at,
    shop: 1 + (at % shops),
    number: 1 + Math.floor(at / shops),
    cents: 101 + ((at * 7919) % 90_001),
  }));

/** The first two amounts change places, which a key of one column would not notice. */
const swapAmounts = ([first, second, ...rest]) => [
  { ...first, cents: second.cents },
  { ...second, cents: first.cents },
  ...rest,
];

/** Orders of one to three lines. */
const LINES = range(30).flatMap((order) =>
  range(3 - (order % 3)).map((line) => ({
    order: `SO-${100 + order}`,
    line: line + 1,
    sku: `K${(order + line * 3) % 7}`,
    cents: 500 + 37 * order + 1100 * line,
  })),
);

test.each([
  [3, 4],
  [20, 20],
  [2, 3000],
  [80, 80],
])(
  'finds the key of %i shops with %i receipts each, in any order of rows and columns',
  async (shops, numbers) => {
    const receipts = createReceipts(shops, numbers);
    const ours = table('id,shop,number,total', receipts, (r) => [r.at, r.shop, r.number, r.cents]);
    const sorted = swapAmounts(receipts).sort((a, b) => b.shop - a.shop);
    const theirs = table('a,b,c', sorted, (r) => [r.number, yuan(r.cents), r.shop]);
    const { profile, open, found } = await initAndReconcile(ours, theirs);
    expect(profile).toMatchObject({
      key: ['shop', 'number'],
      theirs: { columns: { shop: 'c', number: 'a', amount: 'b' } },
    });
    expect([open, found]).toEqual([[], ['1|1 mismatch', '2|1 mismatch']]);
  },
);

test('takes order and line for the key, and neither the article nor an amount in minor units', async () => {
  const toCells = (l) => [l.order, l.sku, l.line, l.cents];
  const { profile, evidence, found } = await initAndReconcile(
    table('order_no,sku,line,amount', LINES, toCells),
    table('ref,sku,pos,amount', swapAmounts(LINES), toCells),
  );
  expect(profile).toEqual({
    key: ['order_no', 'line'],
    theirs: { columns: { order_no: 'ref', line: 'pos' } },
  });
  expect(evidence).toContain(
    'Key: our "order_no" with "line" holds 60 of 60 values of "ref" with "pos" in theirs.csv.',
  );
  expect(found).toEqual(['SO-100|1 mismatch', 'SO-100|2 mismatch']);
});

test('asks where two pairs fit and no name tells them apart', async () => {
  const toCells = (l) => [l.order, l.sku, l.line, yuan(l.cents)];
  const files = [table('a,b,c,d', LINES, toCells), table('a,b,x,d', LINES.slice(1), toCells)];
  const { profile, open, summary } = await initAndReconcile(...files);
  expect([profile.key, summary]).toEqual([undefined, undefined]);
  expect(open[0].options.map((option) => option.profile)).toEqual([
    { key: ['a', 'b'] },
    { key: ['a', 'c'], theirs: { columns: { c: 'x' } } },
  ]);
  expect((await initAndReconcile(...files, () => 1)).found).toEqual(['SO-100|1 onlyOurs']);
});

test('finds a day and a number, and a key of two columns in tables without amounts', async () => {
  const toCells = (r) => [`2027-01-0${r.shop}`, r.number, ['Ann', 'Bo'][r.at % 2]];
  const receipts = createReceipts(3, 20);
  const { profile, found } = await initAndReconcile(
    table('day,number,name', receipts, toCells),
    table('day,number,name', receipts.slice(1), toCells),
    ({ options }) => options.findIndex((text) => text.includes('"day" with "number"')),
  );
  expect([profile, found]).toEqual([{ key: ['day', 'number'], amount: false }, ['2027-01-01|1 onlyOurs']]);
});

test('gives a table of refunds the same key, and finds the statuses by it', async () => {
  const receipts = createReceipts(3, 20);
  const paid = receipts.filter(({ at }) => at % 4);
  const refunds = paid.slice(0, 6).map((r) => ({ ...r, cents: -50 - r.at }));
  const { profile, found } = await initAndReconcile(
    {
      'sales.csv': table('shop,number,total,state', receipts, (r) => [
        r.shop,
        r.number,
        yuan(r.cents),
        r.at % 4 ? 2 : 9,
      ]),
      'refunds.csv': table('receipt,store,back', refunds, (r) => [r.number, r.shop, yuan(-r.cents)]),
    },
    table('shop,number,amount', [...paid, ...refunds.slice(1)], (r) => [r.shop, r.number, yuan(r.cents)]),
  );
  expect(profile.ours.sources).toMatchObject({
    sales: { expectAbsent: ['9'] },
    refunds: { columns: { shop: 'store', number: 'receipt' }, negate: true },
  });
  expect(found).toEqual(['2|1 onlyOurs']);
});

test.each([
  ['an id of its own', 'order_no,line,txn,amount', (l, at) => [l.order, l.line, `t${at}`, yuan(l.cents)]],
  ['nothing but its amount', 'order_no,paid', (l) => [l.order, l.cents]],
  ['nothing but its quantity', 'order_no,qty,amount', (l) => [l.order, l.line, yuan(l.cents)]],
  [
    'the sign of a refund',
    'order_no,type,amount',
    (l) =>
      l.line === 3 ? [] : [l.order, ['sale', 'back'][l.line - 1], yuan(l.line === 1 ? l.cents : -l.cents)],
  ],
])('keeps to one column where a row of an order is known by %s', async (_, header, toCells) => {
  const file = table(header, LINES.map(toCells), (cells) => cells);
  const { profile, summary } = await initAndReconcile(file, file);
  expect([profile.key, profile.amount, summary.verdict]).toEqual([undefined, undefined, 'green']);
});
