import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { writeProfileSchema } from '../../../infra/build/profile-schema.ts';
import { range } from '../../../shared/lists.ts';
import { rows } from '../match/run.ts';
import { paypalActivity, stripeReport, wechatBill, yuan } from '../read/statements.ts';
import { initAndReconcile, table, tryShop } from './run.ts';
import { PROVIDERS } from './shops.ts';

const createOrders = (count) =>
  range(count).map((at) => ({
    at,
    order_no: `A${at}`,
    outer_order_no: `42${at}`,
    cents: 1001 + 37 * at,
    time: `2027-01-01 12:${String(at % 60).padStart(2, '0')}:00`,
  }));
const ORDERS = createOrders(40);
const wechat = (orders) => [...wechatBill(orders)].join('');

test.each(Object.keys(PROVIDERS))('a random shop against %s', async (provider) => {
  expect(await tryShop(provider.length, provider)).toMatchObject({ outcome: 'exact', hidden: [] });
});

test('maps the common statuses, and leaves a rare one to be found', async () => {
  const states = ['PAID', 'PAID', 'SHIPPED', 'SHIPPED', 'X'];
  const ours = table(
    'order_no,amount,order_status',
    ORDERS.slice(0, 5),
    (o) => `${o.order_no},${yuan(o.cents)},${states[o.at]}`,
  );
  const { profile, open, found } = await initAndReconcile(ours, wechat(ORDERS.slice(0, 5)));
  expect(profile.ours.values).toEqual({ status: { PAID: 'paid', SHIPPED: 'paid' } });
  expect(open).toMatchObject([{ question: expect.stringContaining('order_status X: 1 of 1') }]);
  expect(found).toEqual(['A4 mismatch']);
});

test('maps a rare status where its word, or its lack of a payment time, agrees with its rows', async () => {
  const rare = ['new', 'delivered', '7', '7', '8', '8', 'packed'];
  const toLine = (o) =>
    `${o.order_no},${o.cents},${rare[o.at] ?? 'paid'},${rare[o.at] === '7' ? '' : o.time}`;
  const charged = ORDERS.filter(({ at }) => at === 1 || at >= rare.length);
  const { profile, found } = await initAndReconcile(
    table('sn,total,state,t', ORDERS, toLine),
    wechat(charged),
  );
  expect(profile.ours).toMatchObject({
    expectAbsent: ['7', 'new'],
    values: { status: { delivered: 'paid' } },
  });
  expect(found).toEqual(['A4 onlyOurs', 'A5 onlyOurs', 'A6 onlyOurs']);
});

test('does not take a column for the status because it fits a few rows', async () => {
  const orders = ORDERS.slice(0, 12);
  const ours = table(
    'sn,total,city',
    orders,
    (o) => `${o.order_no},${o.cents},${o.at < 3 ? 'north' : 'south'}`,
  );
  const { open, summary } = await initAndReconcile(ours, wechat(orders.slice(3)));
  expect([open, summary]).toMatchObject([
    [{ options: [{ label: expect.stringContaining('city') }] }],
    undefined,
  ]);
});

test.each([
  ['list_price', { amount: 'paid' }, 0],
  ['amount', { amount: 'not chosen yet' }, 1],
])('where our %s agrees in all rows but two, and another column in all', async (name, columns, openCount) => {
  const toLine = (o) => `${o.order_no},${yuan(o.cents + (o.at < 2 ? 100 : 0))},${yuan(o.cents)}`;
  const { profile, open } = await initAndReconcile(
    table(`order_no,${name},paid`, ORDERS, toLine),
    wechat(ORDERS),
  );
  expect([profile.ours.columns, open.length]).toEqual([columns, openCount]);
});

test('never takes cancelled for paid, or paid for absent, however many rows say so', async () => {
  const ours = table(
    'sn,total,state',
    ORDERS,
    (o) => `${o.order_no},${yuan(o.cents)},${o.at < 10 ? 'cancelled' : 'paid'}`,
  );
  const { summary } = await initAndReconcile(ours, wechat(ORDERS.slice(0, 12)));
  expect(summary.differences).toMatchObject({ mismatch: 10, onlyOurs: 28 });
});

test('hides no shipped order that is unpaid, and no cancelled one that is paid, where theirs has no status', async () => {
  const stateOf = ({ at }) => ['paid', 'shipped', 'paid', 'cancelled'][at % 4];
  const ours = table('sn,total,state', ORDERS, (o) => `${o.order_no},${yuan(o.cents)},${stateOf(o)}`);
  const charged = ORDERS.filter((o) => stateOf(o) !== 'shipped');
  const theirs = table('order_no,amount', charged, (o) => `${o.order_no},${yuan(o.cents)}`);
  const { summary } = await initAndReconcile(ours, theirs);
  expect(summary.differences).toMatchObject({ mismatch: 10, onlyOurs: 10 });
});

test('finds a currency column although it disagrees', async () => {
  const theirs = stripeReport([{ order_no: 'A1', cents: 10_000, currency: 'USD' }]);
  expect((await initAndReconcile(rows('A1,100.00,GBP', 'order_no,amount,x'), theirs)).found).toEqual([
    'A1 mismatch',
  ]);
});

test('leaves the amount open where the column that agrees better would hide a difference', async () => {
  const ours = table(
    'sn,amount,paid',
    ORDERS,
    (o) => `${o.order_no},${o.cents},${o.cents - Number(o.at === 7)}`,
  );
  const unanswered = await initAndReconcile(ours, wechat(ORDERS));
  expect(unanswered.open).toMatchObject([
    { options: [{}, { profile: { ours: { columns: { amount: 'paid' } } } }] },
  ]);
  expect(unanswered.summary).toBeUndefined();
  const answered = await initAndReconcile(ours, wechat(ORDERS), ({ options }) =>
    options.findIndex((text) => text.includes('"paid"')),
  );
  expect(answered).toMatchObject({ open: [], found: ['A7 mismatch'] });
});

test('reads a table of refunds, and several providers', async () => {
  const refunds = ORDERS.slice(0, 6).map((o) => ({ ...o, cents: o.at % 2 ? -o.cents : -500 }));
  const { profile, found } = await initAndReconcile(
    {
      'orders.csv': table('sn,total', ORDERS, (o) => `${o.order_no},${o.cents}`),
      'refunds.csv': table('id,order_sn,back', refunds, (o) => `${o.at},${o.order_no},${yuan(-o.cents)}`),
    },
    {
      'a.csv': wechat([...ORDERS.slice(0, 25), ...refunds.slice(1)]),
      'b.csv': paypalActivity(ORDERS.slice(25)),
    },
  );
  expect(profile.ours.sources).toMatchObject({ orders: { minorUnits: true }, refunds: { negate: true } });
  expect(Object.keys(profile.theirs.sources)).toEqual(['wechat', 'paypal']);
  expect(found).toEqual([expect.stringMatching(/^A0 /)]);
});

const SIGNED = ORDERS.map((o) => ({ ...o, cents: o.at % 4 ? o.cents : -o.cents }));
const size = ({ cents }) => yuan(Math.abs(cents)).replace('.', ',');

test.each([
  [
    'Ref;Soll;Haben',
    (o) => `${o.order_no};${o.cents < 0 ? `${size(o)};` : `-;${size(o)}`}`,
    { debit: 'soll', credit: 'haben' },
  ],
  [
    'Ref;Haben;Soll',
    (o) => `${o.order_no};${o.cents > 0 ? `${size(o)};` : `;${size(o)}`}`,
    { debit: 'soll', credit: 'haben' },
  ],
  [
    'Ref;Betrag;SH',
    (o) => `${o.order_no};${size(o)};${o.cents < 0 ? 'S' : 'H'}`,
    { amount: 'betrag', direction: 'sh' },
  ],
])('finds the sign of %s', async (header, toLine, columns) => {
  const ours = table('order_no,amount', SIGNED, (o) => `${o.order_no},${yuan(o.cents)}`);
  const { profile, found } = await initAndReconcile(ours, table(header, SIGNED.slice(1), toLine));
  expect(profile).toMatchObject({ theirs: { columns } });
  expect(found).toEqual(['A0 onlyOurs']);
});

test('finds the time and its zone, and judges statuses only by the day of the statement', async () => {
  const toLine = (day) => (o) =>
    `${o.order_no}-${day},${o.cents},${o.at % 4 ? 2 : 1},2026-11-01 00:00:00,${o.time.replace('01 12', `0${day} 04`)}`;
  const ours = rows([1, 2, 3].flatMap((day) => ORDERS.map(toLine(day))).join('\n'), 'a,b,c,d,e');
  const paid = ORDERS.filter(({ at }) => at % 4 && at !== 1).map((o) => ({
    ...o,
    order_no: `${o.order_no}-1`,
  }));
  expect(await initAndReconcile(ours, wechat(paid))).toMatchObject({
    profile: { timeZone: 'Asia/Shanghai', ours: { time: 'e', timeZone: 'UTC', expectAbsent: ['1'] } },
    date: '2027-01-01',
    found: ['A1-1 onlyOurs'],
  });
});

test('between two plain tables, ignores what only shares a name, and does not take a failed row for a payment', async () => {
  const ours = table(
    'id,sn,qty,sum,state',
    ORDERS,
    (o) => `${o.at},${o.order_no},${1 + (o.at % 5)},${yuan(o.cents)},done`,
  );
  const theirs = table(
    'id,ref,qty,gross,result',
    ORDERS,
    (o) =>
      `${50 - o.at},${o.order_no},${1 + (o.at % 5)},${yuan(o.cents)},${o.at === 3 ? 'FAILED' : 'SUCCESS'}`,
  );
  const { profile, found } = await initAndReconcile(ours, theirs);
  expect(profile.compare).toEqual(['status', 'qty']);
  expect(found).toEqual(['A3 mismatch']);
});

test('does not take two row numbers for the key because their quantities agree by chance', async () => {
  const toLine = (o, id) => `${id},${o.order_no},${o.at % 9 ? 1 : 2},${yuan(o.cents)}`;
  const { profile, found } = await initAndReconcile(
    table('id,sn,qty,sum', ORDERS, (o) => toLine(o, o.at)),
    table('id,ref,qty,gross', ORDERS.slice(1), (o) => toLine(o, 39 - o.at)),
  );
  expect([profile.ours.columns, found]).toEqual([{ order_no: 'sn', amount: 'sum' }, ['A0 onlyOurs']]);
});

test('does not leave out the orders of another provider unless it is told to', async () => {
  const ours = table(
    'sn,total,state,via',
    ORDERS,
    (o) => `${o.order_no},${o.cents},paid,${o.at < 30 ? 'wx' : 'card'}`,
  );
  expect((await initAndReconcile(ours, wechat(ORDERS.slice(0, 30)))).found).toHaveLength(10);
  expect((await initAndReconcile(ours, wechat(ORDERS.slice(0, 30)), () => 0)).summary).toMatchObject({
    matched: 30,
    ours: { leftOut: 10 },
  });
});

test("finds our keys within the text of a bank's table", async () => {
  const orders = ORDERS.map((o) => ({ ...o, order_no: `INV-${1000 + o.at}` }));
  const ours = table('invoice,due', orders, (o) => `${o.order_no},${yuan(o.cents)}`);
  const theirs = table(
    'Tag;Text;Betrag',
    orders.slice(1),
    (o) => `15.01.2027;Danke, inv ${1000 + o.at};${size(o)}`,
  );
  const { profile, found } = await initAndReconcile(ours, theirs);
  expect(profile.theirs).toEqual({ columns: { reference: 'text', amount: 'betrag' }, time: 'tag' });
  expect(found).toEqual(['INV-1000 onlyOurs']);
});

test.each([
  ['a sign', rows('A0,-10.01'), 1],
  ['a unit', rows('A0,1001'), 1],
  ['a direction', rows('A0,10.01,Ann / A1,10.38,Bo / A2,10.75,Cy', 'order_no,amount,name'), 3],
])('one row that differs is not explained away by %s', async (_, ours, count) => {
  const theirs = ORDERS.slice(0, count).map((o) => ({ ...o, cents: o.at === 2 ? -o.cents : o.cents }));
  expect((await initAndReconcile(ours, wechat(theirs))).summary.verdict).toBe('red');
});

test('an unpaid order needs no amount, and a refunded one is counted once beside a table of refunds', async () => {
  const stateOf = ({ at }) => ['new', 'refunded', 'paid', 'paid'][at % 4];
  const refunds = ORDERS.filter((o) => stateOf(o) === 'refunded').map((o) => ({ ...o, cents: -o.cents }));
  const ours = {
    'orders.csv': table(
      'sn,paid,state',
      ORDERS,
      (o) => `${o.order_no},${o.at % 4 ? o.cents : 'NULL'},${stateOf(o)}`,
    ),
    'refunds.csv': table('sn,back', refunds, (o) => `${o.order_no},${-o.cents}`),
  };
  const { summary } = await initAndReconcile(
    ours,
    wechat([...ORDERS.filter(({ at }) => at % 4), ...refunds]),
  );
  expect(summary).toMatchObject({ verdict: 'green', matched: 40, expectedAbsent: 10 });
});

test("takes the provider's id as the key, although unpaid orders have none", async () => {
  const ours = table(
    'n,txn,total,state',
    ORDERS,
    (o) => `${o.at},${o.at % 4 ? o.outer_order_no : ''},${o.cents},${o.at % 4 ? 2 : 1}`,
  );
  const { profile, found } = await initAndReconcile(
    ours,
    wechat(ORDERS.filter(({ at }) => at % 4 && at !== 1)),
  );
  expect(profile).toMatchObject({
    ours: { expectAbsent: ['1'] },
    theirs: { columns: { order_no: '微信订单号' } },
  });
  expect(found).toEqual(['421 onlyOurs']);
});

test('finds our keys in a bank statement', async () => {
  const lines = [1, 2].map((at) => `:61:2701050105C${at}0,00NTRFNONREF\n:86:Thanks RE 100${at}\n`).join('');
  const bank = `:20:X\n:25:1/2\n:28C:1\n:60F:C270104EUR0,00\n${lines}:62F:C270105EUR30,00\n-\n`;
  const { found } = await initAndReconcile(rows('RE-1001,10 / RE-1002,20 / RE-1003,30', 'invoice,due'), bank);
  expect(found).toEqual(['RE-1003 onlyOurs']);
});

test('lets nothing run while two columns fit as the status', async () => {
  const ours = table(
    'sn,total,a,b',
    ORDERS,
    (o) => `${o.order_no},${o.cents},${Number(o.at < 20)},${Number(o.at < 19)}`,
  );
  const { open, summary } = await initAndReconcile(ours, wechat(ORDERS.slice(0, 20)));
  expect([open[0].question, summary]).toEqual([expect.stringContaining('fits as the status'), undefined]);
});

test('reads the largest sheet of a workbook, under its title', async () => {
  const data = [['Orders'], [], ['Number', 'Paid'], ...ORDERS.map((o) => [o.order_no, o.cents / 100])];
  const workbook = await writeWorkbook([
    { sheet: 'Notes', data: [['Read me']] },
    { sheet: 'Data', data },
  ]).toBuffer();
  expect((await initAndReconcile(workbook, wechat(ORDERS.slice(1)))).found).toEqual(['A0 onlyOurs']);
});

test('says so when the files share no ids, or have no amount', async () => {
  expect((await initAndReconcile(rows('B1,5', 'sn,total'), wechat(ORDERS))).open[0].question).toMatch(
    'shares no ids',
  );
  const { profile, found } = await initAndReconcile(
    rows('u1,Ann / u2,Bo', 'id,name'),
    rows('u2,Cy / u1,Ann', 'id,name'),
  );
  expect([profile.amount, found]).toEqual([false, ['u2 mismatch']]);
});

test.each([
  [20_000, 20_000],
  [20_000, 30],
])('samples %i rows against %i in the opposite order', async (ourCount, theirCount) => {
  const orders = createOrders(ourCount);
  const ours = table('sn,total', orders, (o) => `${o.order_no},${o.cents}`);
  const { profile } = await initAndReconcile(ours, stripeReport(orders.toReversed().slice(0, theirCount)));
  expect(profile.ours).toMatchObject({ columns: { order_no: 'sn', amount: 'total' }, minorUnits: true });
});

test('the JSON Schema gives every setting a description and a default', () => {
  const { properties } = JSON.parse(writeProfileSchema());
  const settings = Object.entries({ ...properties, ...properties.ours.properties });
  expect(settings.length).toBeGreaterThan(30);
  const lacking = settings.filter(
    ([, one]) => !one.description || !('default' in one || /by default/i.test(one.description)),
  );
  expect(lacking.map(([name]) => name)).toEqual([]);
});
