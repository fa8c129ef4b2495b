import { expect, test } from 'vitest';
import { inspected, kindsByKey, NONE, reconcileBothWays as reconcile, rows } from '../match/run.ts';
import { stripePayments } from './statements.ts';

const OURS = rows('A1,5.00 / A2,6.00');

test.each([
  [`${OURS}Summe,11.00\n`, 'passed'],
  [`${OURS}\nClosing balance,11.00\n`, 'passed'],
  [`${OURS},11\n`, 'passed'],
  [
    rows('2027-01-01,A1,5,EUR / 2027-01-02,A2,6,EUR / 合计：,,11,EUR', 'date,order_no,amount,currency'),
    'passed',
  ],
  [`${OURS}Всего,11\n\n"For your information only."\nDownloaded on 2 January 2027\n`, 'passed'],
  [`${OURS}\nExported by the shop,\n导出时间：2027年1月2日,\n`, 'none'],
  [rows('1,A1,5 / 2,A2,6 /  / Downloaded on January 2, 2027', 'number,order_no,amount'), 'none'],
])('what stands under the table is no record: %j', async (theirs, control) => {
  const summary = await reconcile(rows('A1,5 / A2,7'), theirs);
  expect(summary.theirs.sources).toMatchObject([{ records: 2, control }]);
  expect(kindsByKey(summary)).toEqual(['A2 mismatch']);
});

test.each([
  ['a total that is not the sum', `${OURS}Total,12.00\n`, 'Total'],
  ['a word that equals the one record above it', rows('A1,5 / CASH,5'), 'CASH'],
  ['a word that equals the sum above it', `${OURS}CASH,11.00\n`, 'CASH'],
  ['a key that only starts like a total', `${OURS}Summer,11.00\n`, 'Summer'],
  ['a row with a serial number', rows('1,A1,5 / 2,A2,6 / 3,,11', 'id,order_no,amount'), '(no key in theirs)'],
  [
    'a row with a time in digits',
    rows('A1,5,20270101 / A2,6,20270101 / ,11,20270101', 'order_no,amount,on'),
    '(no key in theirs)',
  ],
  [
    'a row with a status',
    rows('A1,5,paid / A2,6,paid / ,11,paid', 'order_no,amount,state'),
    '(no key in theirs)',
  ],
  ['a key with a digit', `${OURS}A3,11.00\n`, 'A3'],
  ['one name among others', rows('Ann,5 / Bo,6 / Cy,11'), 'Cy'],
  [
    'a row that has a date',
    rows('A1,5,2027-01-01 / A2,6,2027-01-01 / FEE,11,2027-01-01', 'order_no,amount,on'),
    'FEE',
  ],
])('%s stays a record', async (_, theirs, key) => {
  expect(kindsByKey(await reconcile(OURS, theirs))).toContain(`${key} onlyTheirs`);
});

const TEN = Array.from({ length: 10 }, (_, at) => `A${at},5`).join(' / ');

test.each([
  ['A1,5 / A2,5', ',10', 'amber'],
  ['A1,5', '\n,5', 'amber'],
  ['A1,5', '\nCASH,5', 'amber'],
  ['A1,5 /  / A2,5', '\nCASH,10', 'amber'],
  ['A1,5', '\nTotal,5', 'green'],
  ['A1,5 / A2,5', 'Total,10', 'green'],
  ['A1,5 / A2,5', '\nClosing balance,10', 'green'],
  [TEN, ',50', 'green'],
  [TEN, 'Subtotal,50\n,50', 'green'],
])(
  'a total that could be a payment is not green: under %j, the row %j is %s',
  async (records, last, verdict) => {
    const summary = await reconcile(rows(records), `${rows(records)}${last}\n`);
    expect(summary).toMatchObject({ verdict, differences: NONE });
    const line = rows(records).concat(last).split('\n').length;
    const messages = verdict === 'amber' ? [expect.stringContaining(`line ${line} of theirs.csv`)] : [];
    expect(summary.notCompared.map(({ message }) => message)).toEqual(messages);
    const [{ doubtfulTotal, noticeWithAmount }] = summary.theirs.sources;
    expect([doubtfulTotal, noticeWithAmount]).toEqual([verdict === 'amber' ? line : undefined, undefined]);
  },
);

test('a doubtful total and a notice with an amount are each named', async () => {
  const { theirs, notCompared } = await reconcile(OURS, `${OURS},11\n\nPaid late by Acme: A3 900.00\n`);
  expect(theirs.sources).toMatchObject([{ doubtfulTotal: 4, noticeWithAmount: 6 }]);
  expect(notCompared.map(({ message }) => message)).toEqual([
    expect.stringMatching(/line 6 .* remove it/),
    expect.stringMatching(/line 4 .* label it "Total"/),
  ]);
});

test('a cell of two lines is no blank line before a total', async () => {
  const theirs = rows('A1,5, / A2,6,"two\nlines" / CASH,11,', 'order_no,amount,note');
  expect(kindsByKey(await reconcile(OURS, theirs))).toEqual(['CASH onlyTheirs']);
});

test('a last row that looks like a total and is not the sum gets a warning', async () => {
  expect((await inspected(`${OURS}Total,12.00\n`))[0].warnings).toEqual([
    expect.stringMatching(/"Total".*add up to 11/),
  ]);
});

test.each([
  ['Acme Trading Co. Ltd', 1],
  ['\nPaid late by Acme: A3 900.00', 1],
  ['\nPrinted on 31.01.2027 at the branch.', 0],
])('a notice that could be a damaged row gets a warning: %j', async (notice, count) => {
  const [{ warnings = [] }] = await inspected(OURS + notice);
  expect(warnings).toEqual(Array(count).fill(expect.stringContaining(notice.trim())));
});

test('JSON Lines have no totals, so a line without a key that equals the sum is a record', async () => {
  const theirs =
    '{"order_no":"A1","amount":5}\n{"order_no":"A2","amount":6}\n{"order_no":null,"amount":11}\n';
  expect(await reconcile(rows('A1,5 / A2,6'), theirs)).toMatchObject({
    verdict: 'red',
    theirs: { records: 3 },
  });
});

test.each([2, 1022, 1023, 1024, 1025, 1499])('a subtotal after %i rows is no record', async (position) => {
  const lines = Array.from({ length: 1500 }, (_, at) => `A${at},2`);
  const theirs = [
    ...lines.toSpliced(position, 0, `Subtotal,${2 * position}`),
    `Subtotal,${2 * (1500 - position)}`,
    'Total,3000',
  ];
  const [source] = await inspected(rows(theirs.join('\n')));
  expect(source).toMatchObject({ records: 1500, totals: { XXX: '3000.00' }, control: 'passed' });
});

test.each([
  [rows('A1,5 /  / Card payments / A2,6'), /line 4: "Card payments" is no record/],
  [`${OURS}A3`, /line 4: 1 cell/],
  [
    rows('A1,5,x / "A3,900.00,paid by card",,', 'order_no,amount,note'),
    /line 3: a whole row is in its first cell/,
  ],
  [rows('Pat Lee,A1,5 / Sam Roe', 'name,order_no,amount'), /line 3: 1 cell/],
])('text within the table, and a row that is cut short, are refused: %j', async (theirs, message) => {
  await expect(reconcile(OURS, theirs)).rejects.toThrow(message);
});

test('a row without a key is a difference, even against another such row', async () => {
  const summary = await reconcile(rows('A1,5 / ,9'), rows(',9 / A1,5 / ,9'));
  expect(summary.matched).toBe(1);
  expect(kindsByKey(summary)).toEqual([
    '(no key in ours) onlyOurs',
    '(no key in theirs) onlyTheirs',
    '(no key in theirs) onlyTheirs',
  ]);
});

test("a total under Stripe's export is checked", async () => {
  const stripe = stripePayments([
    { order_no: 'A1', cents: 500 },
    { order_no: 'A2', cents: 600 },
  ]);
  expect(await reconcile(OURS, `${stripe}Total,,11.00,0.00,,,0.60,,\n`)).toMatchObject({
    matched: 2,
    differences: NONE,
  });
  await expect(reconcile(OURS, `${stripe}Total,,12.00,0.00,,,0.60,,\n`)).rejects.toThrow(
    'not the sum of the rows',
  );
});
