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
    ['payment_type', 'card', 'refund'],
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
    // Our books may debit the bank's account with money that came in.
    const debit = withColumn('type', 'credit', 'debit');
    await expectDoubt(debit, debit, { compare: [] });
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
      [ORDERS, withColumn('payment_type', 'credit', 'debit')],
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
    expect(String(files['report.html'])).toContain('都算作了收款');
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
    ['livemode', 'true', 'false'],
    ['test', 'false', 'true'],
    ['type', 'sale', 'void'],
    ['交易状态', '交易成功', '交易关闭'],
    ['订单状态', '已完成', '支付失败'],
    ['当前状态', '已收钱', '等待买家付款'],
  ])('may be in other words: %s, %s and %s', async (column, paid, other) => {
    const theirs = withColumn(column, paid, other);
    const { setting } = await expectDoubt(ORDERS, theirs);
    expect(kindsByKey(await reconcile(ORDERS, theirs, setting))).toEqual(['SO1002 onlyOurs']);
    const values = { [column]: { [paid]: 'paid', [other]: 'paid' } };
    expect(await verdictOf(ORDERS, theirs, { compare: [], theirs: { values } })).toBe('green');
  });

  test.each([
    ['completed', 'processing'],
    ['paid', 'pending payout'],
    ['settled', 'submitted_for_settlement'],
    ['shipped', 'out for delivery'],
    ['TRADE_SUCCESS', 'TRADE_FINISHED'],
    ['支付成功', '待发货'],
    ['已支付', '未退款'],
    ['订单处理中', '待收货 已付款'],
  ])('is no sign in a word that says nothing against the payment: %s and %s', async (...statuses) => {
    const theirs = withColumn('status', ...statuses);
    expect(await verdictOf(ORDERS, theirs)).toBe('green');
    expect(await verdictOf(withColumn('status', '3', '3'), theirs, { compare: [] })).toBe('green');
  });

  test.each([
    ['status', 'paid', 'cancelled', '交易状态', '交易成功', '交易关闭'],
    ['status', 'paid', 'refunded', 'status', 'OK', '已退款'],
    ['type', 'sale', 'refund', 'type', 'Payment', 'Refund'],
    ['refunded_amount', '0', '5', 'amount_refunded', '0.00', '5.00'],
  ])('is no sign if we say the same of the same records: %s %s %s', async (...cells) => {
    const [column, ordinary, other] = cells;
    const run = (...ours) =>
      verdictOf(withColumn(column, ...ours), withColumn(...cells.slice(3)), { compare: [] });
    expect(await run(ordinary, other)).toBe('green');
    expect(await run(other, ordinary)).toBe('amber');
    expect(await run(ordinary, ordinary)).toBe('amber');
  });

  test('is held against ours in every range of a file, whatever the order of the rows', async () => {
    const toFile = (keys, word, failed) =>
      rows(keys.map((at) => `K${at},1,${failed(at) ? word : 'ok'}`).join('\n'), 'order_no,amount,status');
    const keys = Array.from({ length: 3000 }, (_, at) => at);
    const ours = toFile(keys, 'cancelled', (at) => at % 7 === 0);
    const run = (failed) =>
      verdictOf(ours, toFile(keys.toReversed(), 'FAILED', failed), { compare: [] }, { rangeBytes: 8192 });
    expect([await run((at) => at % 7 === 0), await run((at) => at % 7 === 0 || at === 1)]).toEqual([
      'green',
      'amber',
    ]);
  });

  test("is no sign in an order's stage, unless that is all that says whether it was paid", async () => {
    const run = (...cells) => verdictOf(ORDERS, withColumn(...cells), { compare: [] });
    expect(await run('order_status', 'closed', 'on hold')).toBe('green');
    expect(await run('status,payment_status', 'shipped,paid', 'pending,paid')).toBe('green');
    expect(await run('status,payment_status', 'shipped,paid', 'shipped,pending')).toBe('amber');
    expect(await run('status,payment_status', 'shipped,1', 'failed,2')).toBe('amber');
  });

  test('is no sign in a row that moved no money', async () => {
    expect(await verdictOf(rows('SO1001,10.00 / SO1002,0'), withColumn('status', 'paid', 'void', '0'))).toBe(
      'green',
    );
  });

  test('is no sign if it is a code or blank, or if "where" asks for it', async () => {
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

  test.each([
    ['status', 'refunded'],
    ['订单状态', '已退款'],
    ['当前状态', '已全额退款'],
    ['退款状态', '退款成功'],
  ])('may say that a payment went back: %s %s', async (column, refunded) => {
    const theirs = withColumn(column, 'paid', refunded);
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

  test('is noticed if both sides have it with other amounts, and "compare" leaves it out', async () => {
    const [ours, theirs] = ['5.00', '15.00'].map((amount) => withColumn('refunded_amount', '0', amount));
    expect(await verdictOf(ours, theirs, { compare: [] })).toBe('amber');
  });

  test.each([
    ['2027-01-14 18:30:05', 'amber'],
    ['1799951405', 'amber'],
    ['2027-01-15 09:00:00', 'green'],
    ['1970-01-01 08:00:00', 'green'],
    ['0000-00-00 00:00:00', 'green'],
    ['NULL', 'green'],
  ])('may be the time of the refund: %s is %s', async (time, verdict) => {
    const run = (profile) =>
      verdictOf(ORDERS, withColumn('refunded_at', '', time), profile, { date: '2027-01-14' });
    expect([await run(), await run({ theirs: { show: ['refunded_at'] } })]).toEqual([verdict, 'green']);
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

test('a captured amount is noticed where it is less than the amount', async () => {
  const theirs = withColumn('amount_captured', '10.00', '15.00');
  const { setting } = await expectDoubt(ORDERS, theirs);
  expect(await verdictOf(ORDERS, theirs, setting)).toBe('green');
  expect(await verdictOf(ORDERS, withColumn('amount_captured', '10', ''))).toBe('green');
  const asAmount = { theirs: { columns: { amount: 'amount_captured' } } };
  expect(kindsByKey(await reconcile(ORDERS, theirs, asAmount))).toEqual(['SO1002 mismatch']);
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

  test.each(['1970-01-01 08:00:00', '0000000000', '1969-12-31', '0001-01-01T00:00:00Z'])(
    'may have a time that was never set: %s',
    async (time) => {
      expect((await expectDoubt(...run(`paid,${time}`))).message).toContain('stands for no time');
      expect(await verdictOf(...run(`unpaid,${time}`))).toBe('green');
      // Without "expectAbsent", only a word for paid shows that the time should be there.
      const runPlainly = (status) => verdictOf(...run(`${status},${time}`).with(2, { ours: { time: 'at' } }));
      expect([await runPlainly('paid'), await runPlainly('0')]).toEqual(['amber', 'green']);
    },
  );

  test.each([
    ['pay_status', 'green'],
    ['note', 'amber'],
  ])('with no time and a code in %j is %s', async (column, verdict) => {
    const ours = rows('A,1,1,2027-01-14 / B,1,0,1970-01-01', `order_no,amount,${column},at`);
    const profile = { compare: [], ours: { time: 'at' } };
    expect(await verdictOf(ours, rows('A,1'), profile, { date: '2027-01-14' })).toBe(verdict);
  });

  test('is ordinary if it was refunded on the day of the run', async () => {
    const ours = rows('A,1,refunded,2026-01-14,2027-01-14', 'order_no,amount,status,at,refunded_at');
    const settings = { time: 'at', refundTime: 'refunded_at', refundedWhen: ['refunded'] };
    expect(await verdictOf(ours, rows('A,-1'), { ours: settings }, { date: '2027-01-14' })).toBe('green');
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

  test('is named if its kind is unknown', async () => {
    const { setting } = await expectDoubt(rows('A,10.00'), stripe('-500.00,clawback'));
    expect(await verdictOf(rows('A,10.00'), stripe('-500.00,clawback'), setting)).toBe('green');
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
    '-5.00,financing_paydown',
    '-5.00,payout_minimum_balance_hold',
  ])('is otherwise only summed: %s', async (row) =>
    expect(await verdictOf(rows('A,10.00'), stripe(row))).toBe('green'),
  );
});
