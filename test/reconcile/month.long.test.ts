import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { addDays, datesBetween } from '../../shared/calendar.ts';
import { range, sum } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { alipayBill, gb18030, wechatBill, yuan, zip } from './read/statements.ts';
import { counts, download, inbox, openShop } from './shop.ts';

const backend = await useBackend();

const PROFILE = {
  amount: 'amount',
  compare: ['outer_order_no', 'status'],
  timeZone: 'Asia/Shanghai',
  graceDays: 1,
  catchUpDays: 10,
  ours: {
    columns: { amount: 'trans_amount' },
    values: { status: { 1: 'paid' } },
    currency: 'CNY',
    time: 'create_time',
    expectAbsent: ['0'],
    refundedWhen: ['2'],
  },
  theirs: { sources: { wechat: {}, alipay: {} } },
};

const january = (number) => addDays('2026-12-31', number);
const [LATE_BILL, NO_TRADES] = [january(12), january(20)];

/** Six orders a day: one unpaid, one paid across midnight, and every fifth day one refunded three days later. */
function ordersOf(number) {
  const date = january(number);
  return range(6).map((at) => ({
    order_no: `SO${number}-${at}`,
    outer_order_no: `42000${number}0${at}`,
    cents: 1000 + 10 * number + at,
    date,
    time: at === 5 ? '23:59:58' : '12:00:00',
    source: at % 2 === 0 && date !== NO_TRADES ? 'wechat' : 'alipay',
    billedOn: at === 0 ? undefined : at === 5 ? addDays(date, 1) : date,
    refundedOn: at === 3 && number % 5 === 0 ? addDays(date, 3) : undefined,
  }));
}

const orders = range(33).flatMap(ordersOf);
const order = (order_no) => orders.find((each) => each.order_no === order_no);
const billRows = orders.flatMap((each) => [
  { ...each, date: each.billedOn },
  { ...each, date: each.refundedOn, cents: -each.cents },
]);
const billRow = (order_no) => billRows.find((row) => row.order_no === order_no);

// What the month's report must find.
billRow('SO7-1').date = undefined;
billRow('SO9-2').cents -= 100;
billRow('SO17-0').date = january(17);
billRows.push({ ...billRow('SO23-4') }, { ...billRow('SO28-1'), order_no: 'STRANGER' });
const PLANTED = [
  'duplicate SO23-4',
  'mismatch SO17-0',
  'mismatch SO9-2',
  'onlyOurs SO7-1',
  'onlyTheirs STRANGER',
];

/** The table as it stands once `asOf` is over. */
const table = (date, asOf) =>
  [
    'order_no\touter_order_no\ttrans_amount\tstatus\tcreate_time',
    ...orders
      .filter((each) => each.date === date)
      .map(({ order_no, outer_order_no, cents, time, billedOn, refundedOn }) =>
        [
          order_no,
          billedOn ? outer_order_no : 'NULL',
          yuan(cents),
          billedOn ? (refundedOn <= asOf ? 2 : 1) : 0,
          `${date} ${time}`,
        ].join('\t'),
      ),
  ].join('\n');

function bill(source, date) {
  const rows = billRows
    .filter((row) => row.source === source && row.date === date)
    .map((row) => ({ ...row, time: `${date} 12:00:00` }));
  if (source === 'wechat') return [...wechatBill(rows)].join('');
  return zip({ '业务明细.csv': gb18030([...alipayBill(rows)].join('')) });
}

test('a month of scheduled runs reports the planted differences and nothing else', async () => {
  const box = inbox();
  const shop = await openShop(backend, PROFILE, {
    start: '2026-12-31T00:00:00Z',
    job: { sendWebhook: box.sendWebhook },
  });
  const sendBill = (source, date) => shop.upload(date, { side: 'theirs', source }, bill(source, date));

  for (const date of datesBetween(january(0), january(31))) {
    await shop.upload(date, 'ours', table(date, date));
    // A refund changes the row of the day on which the order was made.
    for (const changed of orders.filter(({ refundedOn }) => refundedOn === date))
      await shop.upload(changed.date, 'ours', table(changed.date, date));
    await sendBill('alipay', date);
    if (date === NO_TRADES)
      await shop.api.put(`${shop.base}/runs/${date}/no-trades`, { side: 'theirs', source: 'wechat' });
    else if (date !== LATE_BILL) await sendBill('wechat', date);
    if (date === addDays(LATE_BILL, 2)) await sendBill('wechat', LATE_BILL);
    await shop.tick(`${addDays(date, 1)}T07:15:00Z`);
  }
  expect(box.take().filter((line) => !line.includes('.done'))).toEqual([
    `reconcile.statement.overdue ${LATE_BILL}`,
  ]);

  const { summary, report } = await shop.period(january(1), january(31));
  const rowsOf = async (link) => parse(await download(link), { bom: true, columns: true });
  expect((await rowsOf(report.differences)).map(({ kind, key }) => `${kind} ${key}`).sort()).toEqual(PLANTED);
  const edges = (await rowsOf(report.carried)).filter(({ standing }) => standing !== 'cleared');
  expect(edges.map(({ standing, key, at_stake }) => `${standing} ${key} ${at_stake}`)).toEqual([
    'carriedIn SO0-5 -10.05',
    'carriedIn SO0-3 10.03',
    'carriedOut SO31-5 13.15',
  ]);

  const billed = (source) =>
    billRows.filter((row) => row.source === source && row.date?.startsWith('2027-01'));
  expect(summary).toMatchObject({
    missingDays: [],
    differences: { onlyOurs: 1, onlyTheirs: 1, mismatch: 2, duplicate: 1 },
    proof: { CNY: { carriedIn: '-0.02', carriedOut: '13.15', cleared: '0.00' } },
  });
  for (const name of ['wechat', 'alipay']) {
    expect(summary.theirs.sources.find(({ source }) => source === `theirs/${name}`)).toMatchObject({
      records: billed(name).length,
      totals: { CNY: yuan(sum(billed(name).map(({ cents }) => cents))) },
    });
  }

  await shop.resolve((await shop.differences('?key=SO7-1')).map(({ id }) => id));
  const again = await shop.period(january(1), january(31));
  expect(again.summary).toMatchObject({
    open: 4,
    resolved: 1,
    proof: { CNY: { resolved: yuan(order('SO7-1').cents) } },
  });
  expect(await download(again.report.html)).toContain('finance: Written off');
});

test('a period names its missing and stale days, keeps currencies apart and text as text', async () => {
  const shop = await openShop(backend, { xlsx: true });
  await shop.upload(
    january(1),
    'ours',
    'order_no,amount,currency,status\n=1+1,700,JPY,paid\n<b>x</b>,1.5,EUR,paid\n',
  );
  await shop.upload(january(1), 'theirs', 'order_no,amount,currency,status\n');
  await shop.run(january(1));
  await shop.reconcile(january(1), 'A,broken', '');

  const { summary, report } = await shop.period(january(1), january(3));
  expect(summary).toMatchObject({
    missingDays: [january(2), january(3)],
    staleDays: [january(1)],
    differences: counts({ onlyOurs: 2 }),
    proof: { JPY: { gap: '700', open: '700' }, EUR: { gap: '1.50', open: '1.50' } },
  });
  expect(await download(report.differences)).toContain(`"'=1+1"`);
  const page = await download(report.html);
  expect(page).toContain('2 open differences, 3 days not reconciled');
  expect(page).toContain('2027-01-02 to 2027-01-03');
  expect(page).not.toContain('<b>x</b>');
  expect(await download(report.xlsx)).toMatch(/^PK/);
});

test('orders that name no currency are in that of the statements, on a day without trades too', async () => {
  const shop = await openShop(backend, { graceDays: 1 });
  await shop.reconcile(january(1), 'A,10', '');
  await shop.upload(january(2), 'ours', 'order_no,amount,status\nB,3,paid\n');
  await shop.upload(january(2), 'theirs', 'order_no,amount,currency,status\nA,10,CNY,paid\nB,3,CNY,paid\n');
  await shop.run(january(2));
  const { proof } = (await shop.period(january(1), january(2))).summary;
  expect(Object.keys(proof)).toEqual(['CNY']);
  expect(proof.CNY).toMatchObject({ ours: '13.00', theirs: '13.00', gap: '0.00', cleared: '0.00' });
});

test('a period runs forwards, for a year at most', async () => {
  const { api, base } = await openShop(backend);
  expect((await api.post(`${base}/periods/2027-01-02/2027-01-01`, {})).status).toBe(400);
  expect((await api.post(`${base}/periods/2026-01-01/2027-01-02`, {})).status).toBe(400);
  expect((await api.get(`${base}/periods/2027-01-01/2027-01-31`)).status).toBe(404);
});

test("a refund in December of November's order leaves November as it was", async () => {
  const sample = JSON.parse(readFileSync(new URL('../../samples/profile.json', import.meta.url), 'utf8'));
  const shop = await openShop(backend, { ...sample, ours: { ...sample.ours, refundTime: 'refund_time' } });
  const [ordered, refunded] = ['2026-11-30', '2026-12-03'];
  // This is what the manual's query gives for the order's day, and for the day of its refund.
  const exported = (status, refundTime) =>
    `order_no\touter_order_no\ttrans_amount\tstatus\tcreate_time\trefund_time\nA\t42A\t88.00\t${status}\t${ordered} 10:00:00\t${refundTime}\n`;
  const run = async (date, orders, cents) => {
    const rows = [{ order_no: 'A', outer_order_no: '42A', cents, time: `${date} 12:00:00` }];
    await shop.upload(date, 'ours', orders);
    await shop.upload(date, 'theirs', [...wechatBill(rows)].join(''));
    expect((await shop.run(date)).summary).toMatchObject({ verdict: 'green', matched: 1 });
    return (await shop.period(date, date)).summary;
  };

  const november = await run(ordered, exported(3, 'NULL'), 8800);
  expect(november.ours.totals).toEqual({ CNY: '88.00' });
  const afterRefund = exported(5, `${refunded} 12:00:00`);
  expect((await run(refunded, afterRefund, -8800)).ours.totals).toEqual({ CNY: '-88.00' });
  expect(await run(ordered, afterRefund, 8800)).toEqual(november);
});

test('a period is not green if one of its days left a field unchecked', async () => {
  const shop = await openShop(backend, { compare: undefined });
  await shop.upload(january(1), 'ours', 'order_no,amount,ccy\nA,100,GBP\n');
  await shop.upload(january(1), 'theirs', 'order_no,amount,currency\nA,100,USD\n');
  const { summary, report } = await shop.run(january(1));
  expect(summary).toMatchObject({ verdict: 'amber', notCompared: [{ field: 'currency', column: 'ccy' }] });
  expect(await download(report.html)).toMatch(/Not fully checked \(currency not compared\).*ccy/s);
  expect((await shop.period(january(1), january(1))).summary).toMatchObject({
    verdict: 'amber',
    uncheckedDays: [january(1)],
  });
});
