import { describe, expect, test } from 'vitest';
import { comparison, kindsByKey, reconcileBothWays as reconcile, report, rows } from './run.ts';

const ORDERS = rows('SO1001,10.00 / SO1002,20.00');
const withColumn = (column, first, second, amount = '20.00') =>
  rows(`SO1001,10.00,${first} / SO1002,${amount},${second}`, `order_no,amount,${column}`);
const verdictOf = async (...run) => (await reconcile(...run)).verdict;

/** Requires an amber verdict for one reason, and gives that with the setting that it suggests. */
async function expectDoubt(...run) {
  const { verdict, notCompared } = await reconcile(...run);
  const doubts = notCompared.filter(({ message }) => !message.includes('no column of that name'));
  expect([verdict, doubts.length]).toEqual(['amber', 1]);
  return { ...doubts[0], setting: JSON.parse(/\{.*\}/.exec(doubts[0].message)?.[0] ?? '{}') };
}

describe('an unsigned refund or debit', () => {
  test.each([
    ['Type', 'payment', 'Refund'],
    ['Transaction Type', 'Credit', 'Debit'],
    ['Dr/Cr', 'C', 'D'],
    ['Soll/Haben', 'H', 'S'],
    ['direction', 'in', 'out'],
    ['收/支', '收入', '支出'],
    ['业务类型', '交易', '退款'],
  ])('does not pay an order unnoticed: %s', async (column, incoming, outgoing) => {
    const theirs = withColumn(column, incoming, outgoing);
    const { field, setting } = await expectDoubt(ORDERS, theirs);
    expect(field).toBe('direction');
    setting.theirs.values.direction[incoming] = 'in';
    expect(await verdictOf(ORDERS, theirs, setting)).toBe('red');
    expect(await verdictOf(rows('SO1001,10.00 / SO1002,-20.00'), theirs, setting)).toBe('green');
  });

  test('is noticed if our column of that name is left out, or if "where" keeps payments too', async () => {
    const theirs = withColumn('type', 'payment', 'refund');
    await expectDoubt(withColumn('type', 'web', 'shop'), theirs, { compare: [] });
    await expectDoubt(ORDERS, theirs, { theirs: { where: { type: ['payment', 'refund'] } } });
  });

  test('may be marked beside every amount', async () => {
    const theirs = rows('SO1001,10.00 DR / SO1002,20.00 DR');
    const { setting } = await expectDoubt(ORDERS, theirs);
    expect(await verdictOf(ORDERS, theirs, setting)).toBe('red');
    expect(await verdictOf(ORDERS, theirs, { theirs: { negate: false } })).toBe('green');
    expect(await verdictOf(ORDERS, theirs.replaceAll('DR', 'CR'))).toBe('green');
  });

  test('may be a kind of card, which the profile can say', async () => {
    const theirs = withColumn('Type', 'credit', 'debit');
    const { message } = await expectDoubt(ORDERS, theirs);
    expect(message).toContain('map that to "paid" in their "values.type"');
    const values = { type: { debit: 'paid' } };
    expect(await verdictOf(ORDERS, theirs, { theirs: { values } })).toBe('green');
    await expectDoubt(ORDERS, withColumn('Type', 'debit', 'refund'), { theirs: { values } });
  });

  test('is not seen in ordinary tables', async () => {
    const mixed = withColumn('type', 'payment', 'refund');
    const refunds = withColumn('type', 'refund', 'refund');
    const signed = rows('SO1001,10.00 / SO1002,-20.00');
    for (const run of [
      [mixed, mixed],
      [signed, withColumn('type', 'payment', 'refund', '-20.00')],
      [signed, withColumn('type', 'debit', 'credit', '-20.00')],
      [ORDERS, withColumn('card_type', 'credit', 'debit')],
      [ORDERS, withColumn('type', 'S', 'non-refundable')],
      [ORDERS, refunds, { theirs: { where: { Type: ['Refund'] } } }],
      [rows('SO1001,-10.00 / SO1002,-20.00'), refunds, { theirs: { negate: true } }],
      [rows('SO1001,10.00'), mixed, { theirs: { except: { type: ['refund'] } } }],
    ])
      expect(await verdictOf(...run)).toBe('green');
  });

  test("is noticed in a bank's table, where a refund may be one that we got", async () => {
    const profile = { theirs: { columns: { reference: 'Text' } } };
    const bank = (type) => rows(`For SO1001,10.00,Credit / For SO1002,20.00,${type}`, 'Text,Amount,Type');
    expect(await expectDoubt(ORDERS, bank('Debit'), profile)).toMatchObject({ column: 'type' });
    expect(await verdictOf(ORDERS, bank('Refund'), profile)).toBe('green');
  });

  test('is named in Chinese', async () => {
    const compared = await comparison(ORDERS, withColumn('type', 'payment', 'refund'));
    const { files } = await report(compared, { language: 'zh' });
    expect(String(files['report.html'])).toContain('未比较收支方向');
  });
});

describe('a status that is not compared', () => {
  test('may be one that both sides have, and that "compare" leaves out', async () => {
    const run = (status) =>
      verdictOf(withColumn('status', '3', '3'), withColumn('status', 'SUCCESS', status), { compare: [] });
    expect([await run('SUCCESS'), await run('FAILED')]).toEqual(['green', 'amber']);
  });

  test('is searched in every row', async () => {
    const keys = Array.from({ length: 3000 }, (_, at) => `K${at},1`);
    const theirs = keys.map((row, at) => `${row},${at === 2500 ? 'failed' : 'paid'}`);
    const files = [rows(keys.join('\n')), rows(theirs.join('\n'), 'order_no,amount,status')];
    const { setting } = await expectDoubt(...files);
    expect(kindsByKey(await reconcile(...files, setting))).toEqual(['K2500 onlyOurs']);
  });

  test('may be a code, or a failure that "except" has missed', async () => {
    const coded = { theirs: { values: { status: { 9: 'failed' } } } };
    await expectDoubt(ORDERS, withColumn('status', '1', '9'), coded);
    const except = { theirs: { except: { status: ['failed'] } } };
    await expectDoubt(rows('SO1002,20.00'), withColumn('status', 'failed', 'declined'), except);
  });

  test.each([
    ['status', '1', 'pending'],
    ['status', '1', 'payment_failed'],
    ['status', 'paid', 'authorized'],
    ['Result', 'TRADE_SUCCESS', 'TRADE_CLOSED'],
    ['success', 'true', 'false'],
    ['type', 'sale', 'void'],
  ])('may be in other words: %s, %s and %s', async (column, paid, other) => {
    const theirs = withColumn(column, paid, other);
    const { setting } = await expectDoubt(ORDERS, theirs);
    expect(kindsByKey(await reconcile(ORDERS, theirs, setting))).toEqual(['SO1002 onlyOurs']);
    const values = { [column]: { [paid]: 'paid', [other]: 'paid' } };
    expect(await verdictOf(ORDERS, theirs, { theirs: { values } })).toBe('green');
  });

  test('is no sign if no row is called paid, if all are, or if "where" asks for it', async () => {
    for (const [theirs, profile] of [
      [withColumn('status', '3', '4')],
      [withColumn('state', 'CA', 'OK')],
      [withColumn('status', 'Paid', 'shipped')],
      [withColumn('status', 'paid', '')],
      [withColumn('status', 'paid', 'paid_out'), { theirs: { where: { status: ['paid', 'paid_out'] } } }],
    ])
      expect(await verdictOf(ORDERS, theirs, profile)).toBe('green');
  });

  test.each([
    ['Booked', 'green'],
    ['Returned', 'amber'],
    ['On hold', 'amber'],
    ['Pending', 'red'],
  ])('at a bank, %j beside a booked line is %s', async (status, verdict) => {
    const bank = rows(`SO1001,10.00,Booked / SO1002,20.00,${status} / x,5.00,Declined`, 'Text,Amount,Status');
    expect(await verdictOf(ORDERS, bank, { theirs: { columns: { reference: 'Text' } } })).toBe(verdict);
  });

  test('may say that a payment went back', async () => {
    const theirs = withColumn('status', 'paid', 'refunded');
    const { setting } = await expectDoubt(ORDERS, theirs);
    expect(kindsByKey(await reconcile(ORDERS, theirs, setting))).toEqual(['SO1002 onlyTheirs']);
    expect(await verdictOf(`${ORDERS}SO1002,-20.00\n`, theirs, setting)).toBe('green');
  });

  test('does not count in a row of another day', async () => {
    const theirs = rows('A,1,paid,2027-01-14 / B,1,failed,2027-01-13', 'order_no,amount,status,at');
    expect(await verdictOf(rows('A,1'), theirs, { theirs: { time: 'at' } }, { date: '2027-01-14' })).toBe(
      'green',
    );
  });
});

describe('a column of refunded amounts', () => {
  test.each(['refunded_amount', 'Amount Refunded', 'chargeback_amount', '退款金额（元）'])(
    'is noticed on either side, until the profile shows it: %s',
    async (column) => {
      const table = withColumn(column, '0.00', '0.50');
      for (const files of [
        [ORDERS, table],
        [table, ORDERS],
      ]) {
        const { field, setting } = await expectDoubt(...files);
        expect([field, await verdictOf(...files, setting)]).toEqual(['refund', 'green']);
      }
    },
  );

  test('may be a flag', async () => {
    await expectDoubt(ORDERS, withColumn('refunded', 'false', 'true'));
    expect(await verdictOf(ORDERS, withColumn('refunded', 'false', 'N'))).toBe('green');
  });

  test('is no sign if it is zero, is compared, or repeats what other records say', async () => {
    const table = withColumn('refunded_amount', '', '20.00');
    const withRefund = `${ORDERS}SO1002,-20.00\n`;
    const refunded = withColumn('status,refunded_amount', 'paid,0', 'refunded,20.00');
    for (const run of [
      [ORDERS, withColumn('refunded_amount', 'NULL', '$0.00')],
      [table, table],
      [withRefund, `${table}SO1002,-20.00,\n`],
      [[table, rows('SO1002,-20.00')], withRefund],
      [refunded, withRefund, { ours: { refundedWhen: ['refunded'] } }],
      [refunded, withColumn('status', 'paid', 'refunded')],
    ])
      expect(await verdictOf(...run)).toBe('green');
  });
});

describe('a row with a mistyped year', () => {
  const profile = { ours: { time: 'at', expectAbsent: ['unpaid'] } };
  const run = (...others) => {
    const all = ['A,1,paid,2027-01-14', ...others.map((cells, at) => `K${at},1,${cells}`)];
    return [rows(all.join('\n'), 'order_no,amount,status,at'), rows('A,1'), profile, { date: '2027-01-14' }];
  };

  test.each(['2028-01-14', '2072-01-14', '2026-01-14', '2017-01-14'])('is named: %s', async (day) => {
    const { message } = await expectDoubt(...run('paid,2027-01-31', `paid,${day}`));
    expect(message).toContain(day);
  });

  test('is ordinary in a long export, or where no money moved', async () => {
    expect(await verdictOf(...run('paid,2020-01-01', 'paid,2027-07-01', 'paid,2028-01-14'))).toBe('green');
    expect(await verdictOf(...run('paid,2026-01-14', 'paid,2026-03-01'))).toBe('green');
    expect(await verdictOf(...run('unpaid,9999-12-31', 'unpaid,2026-01-14'))).toBe('green');
  });
});

describe("a provider's row that belongs to no order", () => {
  const stripe = (row) =>
    rows(
      `txn_1,usd,10.00,charge,A / txn_2,usd,${row},`,
      'balance_transaction_id,currency,gross,reporting_category,payment_metadata[order_no]',
    );

  test('is named if it is an adjustment that takes money', async () => {
    const { message } = await expectDoubt(rows('A,10.00'), stripe('-500.00,other_adjustment'));
    expect(message).toMatch(/"other_adjustment".* take USD 500\.00/);
  });

  test('is only summed once the profile sets its kind apart, unless it belongs to an order', async () => {
    const theirs = stripe('-500.00,other_adjustment');
    const { setting } = await expectDoubt(rows('A,10.00'), theirs);
    expect(await verdictOf(rows('A,10.00'), theirs, setting)).toBe('green');
    expect(await verdictOf(rows('A,10.00'), `${theirs.trim()}A\n`, setting)).toBe('red');
    await expectDoubt(rows('A,10.00'), stripe('-500.00,charge_correction'), setting);
  });

  test.each(['T1200', 'T1900'])("may be PayPal's adjustment %s", async (code) => {
    const report = rows(
      `SB,1AB,A,T0006,CR,1000,USD / SB,2CD,,${code},DR,50000,USD / SC,2`,
      'CH,Transaction ID,Invoice ID,Transaction Event Code,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency',
    );
    expect((await expectDoubt(rows('A,10.00'), report)).message).toContain('take USD 500.00');
  });

  test.each([
    '5.00,other_adjustment',
    '-5.00,fee',
    '-5.00,payout',
    '-5.00,topup_reversal',
    '-5.00,contribution',
  ])('is otherwise only summed: %s', async (row) =>
    expect(await verdictOf(rows('A,10.00'), stripe(row))).toBe('green'),
  );
});
