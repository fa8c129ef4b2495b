import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { inspected, NONE, reconcile, reconcileBothWays, rows } from '../match/run.ts';
import { gb18030, zip } from '../read/statements.ts';
import {
  camt,
  decimal,
  lines,
  mt940,
  ofx,
  PROVIDERS,
  stripePayouts,
  stripeReconciliation,
} from './statements.ts';

const bankRows = ({ files }) => parse(files['bank.csv'], { bom: true, columns: true });
const outcomes = ({ matched, listed }) =>
  [matched, ...listed.map(({ kind, key }) => `${kind} ${key.trim()}`)].join(', ');

describe('transfers', () => {
  test.each([
    ['A-100,10.00', '10.00 thanks, order a-100!', '1'],
    ['A-100,10.00', '10.00 订单Ａ-100付款', '1'],
    ['A-100,10.00', '10.00 A 100', '1'],
    ['A-100,10.00', '9.00 A-100', '0, mismatch A-100'],
    ['A-100,10.00', '10.00 A-1001', '0, onlyOurs A-100, onlyTheirs A-1001'],
    ['A-100,10.00', '10.00 XA-100', '0, onlyOurs A-100, onlyTheirs XA-100'],
    ['A-100,10.00', '-10.00 A-100', '0, onlyOurs A-100, onlyTheirs A-100'],
    ['A1,10.00', '10.00 x / -10.00 Back A1', '1, onlyTheirs Back A1'],
    ['A1,10.00', '2027-01-15 10.00 x / 2027-01-14 -10.00 A1', '0, onlyOurs A1, onlyTheirs x, onlyTheirs A1'],
    ['A1,10.00', '10.00 x / -4.00 A1', '0, onlyOurs A1, onlyTheirs x, onlyTheirs A1'],
    [
      'A1,10.00',
      '10.00 x / 10.00 y / -10.00 A1',
      '0, onlyOurs A1, onlyTheirs x, onlyTheirs y, onlyTheirs A1',
    ],
    [
      'A1,10.00 / B2,10.00',
      '10.00 x / -10.00 A1',
      '0, onlyOurs A1, onlyOurs B2, onlyTheirs x, onlyTheirs A1',
    ],
    ['A-1,10.00 / A-1-2,10.00', '10.00 A-1-2', '1, onlyOurs A-1'],
    [
      '12,10.00 / 2027,10.00',
      '10.00 12.50 on 01.02.2027',
      '0, onlyOurs 12, onlyOurs 2027, onlyTheirs 12.50 on 01.02.2027',
    ],
    ['1,10.00', '10.00 loan of 1,500.00', '0, onlyOurs 1, onlyTheirs loan of 1,500.00'],
    ['12,10.00', '10.00 at 14:12', '0, onlyOurs 12, onlyTheirs at 14:12'],
    ['2027,10.00', '10.00 on 2027/1/31 31-01-2027', '0, onlyOurs 2027, onlyTheirs on 2027/1/31 31-01-2027'],
    ['2027,10.00', '10.00 Rent Jan 2027', '0, onlyOurs 2027, onlyTheirs Rent Jan 2027'],
    ['2027,10.00', '10.00 Invoice 2027-114', '0, onlyOurs 2027, onlyTheirs Invoice 2027-114'],
    ['12,10.00', '10.00 Flat 12', '0, onlyOurs 12, onlyTheirs Flat 12'],
    ['2027,10.00', '10.00 2027', '1'],
    ['2027,10.00', '10.00 Pat Lee, order no. 2027', '1'],
    ['2027,10.00', '10.00 Rent Jan 2027 / 10.00 Shoes #2027', '1, onlyTheirs Rent Jan 2027'],
    ['12,10.00', '10.00 订单号：12', '1'],
    ['12,10.00 / 13,5.00', '15.00 Orders 12 and 13', '1'],
    ['512,10.00', '10.00 Pat Lee 512', '1'],
    ['99,10.00 / 100,5.00', '15.00 Shoes 99 100', '1'],
    ['1001,10.00 / 2027,10.00', '10.00 1001 of Jan 2027', '1, onlyOurs 2027'],
    ['1001,10.00 / 1002,5.00', '15.00 1001,1002', '1'],
    ['A1,10.00 / B2,5.00', '10.00 A1 B2', '0, onlyOurs A1, onlyOurs B2, onlyTheirs A1 B2'],
    ['A1,10.00 / B2,5.00', '5.00 A1 B2 / 10.00 A1', '2'],
    ['A1,10.00 / A1,-4.00', '10.00 A1 / -4.00 refund A1', '2'],
    ['A1,10.00', '10.00 A1 / 10.00 A1 again', '1, duplicate A1 again'],
    ['ab1,10.00 / AB1,10.00', '10.00 AB1', '1, onlyOurs ab1'],
    ['ab1,10.00 / AB1,10.00', '20.00 Ab1', '0, onlyOurs AB1, onlyOurs ab1, onlyTheirs Ab1'],
  ])('%s against %s', async (orders, statement, expected) => {
    expect(outcomes(await reconcile(rows(orders), camt(lines(statement))))).toBe(expected);
  });

  test('a key is found wherever MT940 breaks it', async () => {
    const entries = Array.from({ length: 70 }, (_, at) => ({
      cents: 100,
      text: `${'x'.repeat(at)} ORD-${1000 + at} ok`,
    }));
    const orders = entries.map((_, at) => `ORD-${1000 + at},1.00`).join(' / ');
    expect(outcomes(await reconcile(rows(orders), mt940(entries)))).toBe('70');
    const short = mt940(lines('1.00 ORD-10?2100'));
    expect(outcomes(await reconcile(rows('ORD-1000,1.00 / ORD-10,1.00'), short))).toBe('1, onlyOurs ORD-10');
  });

  test('the report names the rule, and the candidates of a line that it cannot place', async () => {
    const result = await reconcile(
      rows('A1,10.00 / B2,5.00 / C3,1.00'),
      camt(lines('14.00 A1 B2 / 1.00 <b>C3')),
    );
    expect(bankRows(result)).toMatchObject([
      { outcome: 'onlyTheirs', candidates: 'A1 (10.00); B2 (5.00)' },
      { outcome: 'matched', rule: 'reference', matched_with: 'C3' },
    ]);
    expect(result.bank.rules).toEqual({ reference: 1 });
    expect(String(result.files['report.html'])).toContain('Matched by reference with C3');
    expect(String(result.files['report.html'])).not.toContain('<b>C3');
  });

  test('currency, tolerance, groups and unpaid orders count as they do elsewhere', async () => {
    const run = async (orders, statement, profile) =>
      outcomes(
        await reconcile(rows(orders, 'order_no,amount,currency,status'), camt(lines(statement)), profile),
      );
    expect(await run('A1,10.00,USD,paid', '10.00 A1')).toBe('0, mismatch A1');
    expect(await run('A1,10.00,EUR,paid', '9.99 A1', { tolerance: '0.01' })).toBe('1');
    expect(await run('A1,10.00,EUR,paid', '6.00 A1 / 4.00 rest A1', { group: true })).toBe('1');
    const unpaid = { ours: { expectAbsent: ['unpaid'] } };
    expect(await run('A1,10.00,EUR,unpaid / B2,1.00,EUR,unpaid', '10.00 A1', unpaid)).toBe('0, mismatch A1');
  });

  test('other lines are differences, unless the profile sets them apart', async () => {
    const run = (setApart) =>
      reconcile(
        rows('A1,10.00 / B2,1.00'),
        camt(lines('10.00 A1 / -1.00 Rent B2 / -900.00 Rent / 3.00 Interest')),
        { setApart },
      );
    expect((await run()).differences.onlyTheirs).toBe(3);
    const result = await run({ debits: true, words: ['interest'] });
    expect(outcomes(result)).toBe('1, onlyOurs B2, onlyTheirs Rent B2');
    expect(result.bank.setApart).toEqual({ count: 2, totals: { EUR: '-897.00' } });
  });

  test.each([
    ['Insurance', 'green'],
    ['VAT return Q4', 'green'],
    ['Returned payment', 'red'],
    ['RÜCKLASTSCHRIFT', 'red'],
    ['冲正', 'red'],
    ['DHL Retoure', 'green'],
  ])('where debits are set apart, the debit %j is %s', async (text, verdict) => {
    const statement = camt(lines(`10.00 A1 / -9.00 ${text}`));
    const setApart = { debits: true, words: ['DHL'] };
    expect((await reconcile(rows('A1,10.00'), statement, { setApart })).verdict).toBe(verdict);
  });

  test.each([
    [{}, 'red'],
    [{ payee: 'LEE PAT' }, 'red'],
    [{ date: '2027-01-28' }, 'red'],
    [{ payee: 'Acme Insurance' }, 'green'],
    [{ text: 'Shoes, Mr Lee' }, 'red'],
    [{ payee: 'Fleet Services' }, 'green'],
    [{ text: 'Phone January' }, 'green'],
    [{ text: 'Refund' }, 'red'],
    [{ text: '电费' }, 'green'],
    [{ text: 'To savings' }, 'green'],
    [{ cents: -950 }, 'green'],
    [{ date: '2027-01-13' }, 'green'],
    [{ date: '2027-01-29' }, 'green'],
  ])("a bare debit of a transfer's amount, with %j, is %s", async (changes, verdict) => {
    const statement = camt([
      { cents: 1000, text: 'A1', name: 'Pat Lee', date: '2027-01-14' },
      { cents: -1000, text: 'Entry 5512', date: '2027-01-15', ...changes },
    ]);
    const result = await reconcile(rows('A1,10.00'), statement, {
      setApart: { debits: true, words: ['savings'] },
    });
    const candidates = verdict === 'red' ? 'A1 (EUR 10.00, 2027-01-14)' : '';
    expect([result.verdict, bankRows(result)[0].candidates]).toEqual([verdict, candidates]);
  });

  test.each([
    ['Pat Lee', 'red'],
    ['', 'red'],
    ['Acme Insurance', 'green'],
  ])('in MT940 and in a table without dates, such a debit to %j is %s', async (payee, verdict) => {
    const setApart = { debits: true };
    const entries = [
      { cents: 1000, text: 'A1', name: 'Pat Lee' },
      { cents: -1000, text: 'Entry', name: payee },
    ];
    const table = rows(`A1,10.00,Pat Lee / Entry,-10.00,${payee}`, 'text,amount,name');
    for (const [statement, theirs] of [[mt940(entries)], [table, { columns: { reference: 'text' } }]])
      expect((await reconcile(rows('A1,10.00'), statement, { setApart, theirs })).verdict).toBe(verdict);
  });

  test.each([
    ['Pat Lee A1', 'PAT LEE', 'red'],
    ['Pat Lee A1', 'Debit 5512', 'red'],
    ['Pat Lee A1', 'Hosting 5512', 'green'],
    ['Invoice A1', 'Invoice for hosting', 'green'],
  ])(
    'where no party is named, %j and then a debit %j of its amount are %s',
    async (credit, debit, verdict) => {
      const statement = ofx(
        lines(`49.00 ${credit} / -49.00 ${debit}`).map((line) => ({ ...line, name: '' })),
      );
      expect((await reconcile(rows('A1,49.00'), statement, { setApart: { debits: true } })).verdict).toBe(
        verdict,
      );
    },
  );

  test('two companies are not one for their legal form', async () => {
    const statement = camt([
      { cents: 1000, text: 'A1', name: 'Nordwind GmbH' },
      { cents: -1000, text: '5512', payee: 'Stadtwerke GmbH' },
    ]);
    expect((await reconcile(rows('A1,10.00'), statement, { setApart: { debits: true } })).verdict).toBe(
      'green',
    );
  });

  test('a debit that the bank marks as a return is not set apart', async () => {
    const entries = lines('12.00 A1 / -10.00 Entry 5512');
    for (const statement of [
      camt(entries).replace('DBIT</CdtDbtInd><Sts>', 'DBIT</CdtDbtInd><RvslInd>true</RvslInd><Sts>'),
      camt(entries).replace('5512</Ustrd></RmtInf>', '$&<RtrInf><Rsn><Cd>MD06</Cd></Rsn></RtrInf>'),
      mt940(entries).replace('DR10,00', 'RCR10,00'),
      mt940(entries).replace('DR10,00NTRF', 'DR10,00NRTI'),
    ]) {
      const result = await reconcile(rows('A1,12.00'), statement, { setApart: { debits: true } });
      expect(result).toMatchObject({ verdict: 'red', inQuestion: { EUR: '10.00' } });
    }
  });

  test('a bank takes the orders that another statement leaves', async () => {
    const theirs = [rows('A1,10.00'), camt(lines('5.00 B2 / 10.00 A1'))];
    expect(outcomes(await reconcileBothWays(rows('A1,10.00 / B2,5.00'), theirs))).toBe('2, onlyTheirs A1');
  });

  test('a day is cut out of a longer statement, and a statement of another day is refused', async () => {
    const statement = camt(lines('2027-01-13 5.00 B2 / 2027-01-14 10.00 A1'));
    expect(await reconcile(rows('A1,10.00'), statement, {}, { date: '2027-01-14' })).toMatchObject({
      verdict: 'green',
      theirs: { otherDays: 1 },
    });
    await expect(reconcile(rows('A1,10.00'), statement, {}, { date: '2027-01-15' })).rejects.toThrow(
      'but the run is for 2027-01-15',
    );
  });
});

describe('several statements', () => {
  const first = camt(lines('2027-01-12 1.00 A1 / 2027-01-13 2.00 B2'), { opening: 0 });
  const orders = rows('A1,1.00 / B2,2.00 / C3,4.00');

  test('an overlap is counted once', async () => {
    const second = camt(lines('2027-01-13 2.00 B2 / 2027-01-14 4.00 C3'), { opening: 100 });
    const result = await reconcile(orders, [second, first, first]);
    expect(result).toMatchObject({
      verdict: 'green',
      matched: 3,
      theirs: { records: 3, totals: { EUR: '7.00' } },
    });
  });

  test('the same payment in a later statement of the same day is a second payment', async () => {
    const second = camt(lines('2027-01-13 2.00 B2 / 2027-01-14 4.00 C3'), { opening: 300 });
    expect(outcomes(await reconcile(orders, [second, first]))).toBe('3, duplicate B2');
  });

  test('a missing one is noticed', async () => {
    const result = await reconcile(orders, [first, camt(lines('2027-01-15 4.00 C3'), { opening: 250 })]);
    expect(result).toMatchObject({
      verdict: 'red',
      differences: NONE,
      bank: { gaps: [{ amount: '-0.50' }] },
    });
  });
});

describe('payouts', () => {
  const PAYOUTS = { match: 'payouts' };

  test.each(Object.entries(PROVIDERS))(
    'of %s',
    async (_, { write, name, id, currency = 'EUR', hasParts }) => {
      const payouts = [100, 200, 300, 400].map((euros, at) => ({ id: id(at), cents: 100 * euros }));
      const statement = [
        { cents: 10_000, text: `ref ${id(0).toUpperCase()}` },
        { cents: 20_000, text: 'Settlement', name },
        { cents: 29_000, text: id(2) },
        { cents: 5000, text: 'Settlement', name },
        { cents: -90_000, text: 'Rent' },
      ];
      expect(await inspected(write(payouts), PAYOUTS)).toMatchObject([{ records: 4 }]);
      const result = await reconcile(
        write(payouts),
        camt(statement, { currency, date: '2027-01-16' }),
        PAYOUTS,
      );
      expect(result).toMatchObject({
        ours: { records: 4, totals: { [currency]: '1000.00' } },
        differences: { onlyOurs: 1, onlyTheirs: 1, mismatch: 1 },
        inQuestion: { [currency]: '460.00' },
        bank: { rules: { reference: 1, amountAndDate: 1 }, setApart: { count: 1 } },
      });
      const first = bankRows(result).find(({ type, amount }) => type === 'payout' && amount === '100.00');
      expect([first.sales, first.refunds, first.fees].join()).toBe(hasParts ? '105.00,3.00,2.00' : ',,');
    },
  );

  test.each([
    ['14', '2027-01-19 9.00 x', '1'],
    ['14', '2027-01-20 9.00 x', '0, onlyOurs po_0000'],
    ['14', '2027-01-13 9.00 Stripe', '0, onlyOurs po_0000, onlyTheirs Stripe'],
    ['14', '2027-01-15 9.00 PayPal', '0, onlyOurs po_0000, onlyTheirs PayPal'],
    ['14', '2027-01-15 9.00 po_9999', '0, onlyOurs po_0000, onlyTheirs po_9999'],
    ['14', '2027-01-15 9.00 x / 2027-01-16 9.00 Stripe', '1'],
    ['14', '2027-01-15 9.00 x / 2027-01-16 9.00 y', '0, onlyOurs po_0000, onlyTheirs x, onlyTheirs y'],
    ['14', '2027-01-15 9.00 x / 2027-01-16 -9.00 y', '1, onlyTheirs y'],
    ['14', '2027-01-13 -9.00 y / 2027-01-15 9.00 x / 2027-01-16 -8.00 y / 2027-02-03 -9.00 y', '1'],
    ['14', '2027-01-15 9.00 x / 2027-01-16 -9.00 Back po_0000', '1, onlyTheirs Back po_0000'],
    ['14', '9.00 x / -4.50 Back 1 / -1.00 Rent / -4.50 Back 2', '1, onlyTheirs Back 1, onlyTheirs Back 2'],
    ['14', '9.00 x / -4.50 Phone / -4.50 Rent', '1'],
    ['14 15', '2027-01-16 9.00 Stripe / 2027-01-17 9.00 Stripe', '2'],
    ['14 15', '2027-01-16 9.00 Stripe', '0, onlyOurs po_0000, onlyOurs po_0001, onlyTheirs Stripe'],
    ['14 15', '2027-01-14 9.00 Stripe', '1, onlyOurs po_0001'],
    ['14 15', '2027-01-16 9.00 po_0001', '1, onlyOurs po_0000'],
    ['14 15', '2027-01-16 18.00 po_0001 po_0000', '1'],
    [
      '10 14 15',
      '2027-01-10 9.00 x / 2027-01-15 9.00 y',
      '1, onlyOurs po_0001, onlyOurs po_0002, onlyTheirs y',
    ],
  ])('of 9.00 on the days %s against %s', async (days, statement, expected) => {
    const payouts = days
      .split(' ')
      .map((day, at) => ({ id: `po_000${at}`, cents: 900, date: `2027-01-${day}` }));
    const result = await reconcile(stripePayouts(payouts), camt(lines(statement)), PAYOUTS);
    expect(outcomes(result)).toBe(expected);
  });

  test.each([
    [{ cents: -95_540 }, 'red'],
    [{ cents: -97_790 }, 'red'],
    [{ cents: -94_817, text: 'Returned payment' }, 'red'],
    [{ cents: -94_817 }, 'green'],
    [{ cents: -91_040 }, 'green'],
    [{ cents: -95_540, payee: 'Acme Insurance' }, 'green'],
    [{ cents: -95_540, text: 'Rent' }, 'green'],
    [{ cents: -4000, text: 'Returned payment' }, 'green'],
  ])('after a payout of 970.40, the debit %j is %s', async (debit, verdict) => {
    const statement = camt([
      { cents: 97_040, text: 'po_000a' },
      { text: 'Entry 5512', ...debit },
    ]);
    const result = await reconcile(stripePayouts([{ id: 'po_000a', cents: 97_040 }]), statement, PAYOUTS);
    expect(result.verdict).toBe(verdict);
  });

  test('the candidates of an undecided line are shown', async () => {
    const payouts = ['po_000a', 'po_000b'].map((id) => ({ id, cents: 900 }));
    const result = await reconcile(stripePayouts(payouts), camt(lines('9.00 Stripe')), PAYOUTS);
    const candidates = 'po_000a (EUR 9.00, 2027-01-14); po_000b (EUR 9.00, 2027-01-14)';
    expect(bankRows(result).at(-1)).toMatchObject({ type: 'bank', candidates });
    expect(String(result.files['report.html'])).toContain('It could belong to po_000a');
  });

  test("Stripe's two reports give one payout, and must agree", async () => {
    const payout = { id: 'po_000a', cents: 900, trace: '7712345' };
    const files = (cents) =>
      [stripePayouts([payout]), stripeReconciliation([{ ...payout, cents }])].map((text, at) => ({
        label: `${at}.csv`,
        size: text.length,
        open: () => [Buffer.from(text)],
      }));
    const result = await reconcile(files(900), camt(lines('9.00 trace 7712345')), PAYOUTS);
    expect(bankRows(result)[0]).toMatchObject({ rule: 'reference', sales: '14.00' });
    expect(result.verdict).toBe('green');
    await expect(reconcile(files(800), camt([]), PAYOUTS)).rejects.toThrow(
      'comes to EUR 8.00 here, and to EUR 9.00',
    );
  });

  test('a payout that failed is not expected, and is named', async () => {
    const result = await reconcile(
      stripePayouts([{ id: 'po_000a', cents: 900, status: 'failed' }]),
      camt([]),
      PAYOUTS,
    );
    expect(result.ours).toMatchObject({
      records: 0,
      sources: [{ warnings: [expect.stringContaining('po_000a')] }],
    });
    expect(result.verdict).toBe('amber');
    expect(String(result.files['report.html'])).toContain('1 payout failed');
  });

  test.each([
    ['9.00 / -2.00', '9.00 / -2.00'],
    ['1.00 / -2.00', '1.00 / -2.00'],
    ['9.00 / -2.00 / -3.00', '9.00 / -2.00 / -3.00'],
    ['-9.00 / -8.00 / 2.00', '9.00 / 8.00 / -2.00'],
    ['-9.00 STRIPE PAYOUT', '9.00'],
    ['-9.00 Withdrawal to cover a negative balance', '-9.00'],
    ['-9.00 / 20.00 Withdrawal to cover a negative balance', '9.00 / -20.00'],
  ])("Stripe's payouts of %s reach the bank as %s", async (written, booked) => {
    const header = 'payout_id,effective_at,currency,net,description';
    const toRow = ({ cents, text }, at) => `po_000${at},2027-01-14,eur,${decimal(cents)},${text}`;
    const report = rows(lines(written).map(toRow).join(' / '), header);
    const run = (sign) =>
      reconcile(
        report,
        camt(lines(booked).map(({ cents }, at) => ({ cents: sign * cents, text: `po_000${at}` }))),
        PAYOUTS,
      );
    expect((await run(1)).verdict).toBe('green');
    expect((await run(-1)).matched).toBe(0);
  });

  test('the sign of a lone negative payout with no description is in doubt, until the profile gives it', async () => {
    const report = rows('po_000a,2027-01-14,eur,-9.00', 'payout_id,effective_at,currency,net');
    const run = (line, profile) =>
      reconcile(report, camt(lines(`${line} po_000a`)), { ...PAYOUTS, ...profile });
    const { verdict, notCompared } = await run('9.00');
    expect([verdict, notCompared.length]).toEqual(['amber', 1]);
    expect((await run('9.00', JSON.parse(/\{.*\}/.exec(notCompared[0].message)[0]))).verdict).toBe('green');
    const asWritten = { ours: { negate: false } };
    expect((await run('9.00', asWritten)).verdict).toBe('red');
    expect((await run('-9.00', asWritten)).verdict).toBe('green');
  });

  test("a payout in Stripe's balance report has the sign of the balance, and its fee stays with Stripe", async () => {
    const header = 'source_id,created_utc,currency,gross,fee,net,reporting_category';
    const run = async (row, line) =>
      outcomes(
        await reconcile(rows(`po_000a,2027-01-14,eur,${row},payout`, header), camt(lines(line)), PAYOUTS),
      );
    expect(await run('9.00,0.00,9.00', '-9.00 po_000a')).toBe('1');
    expect(await run('-9.00,0.50,-9.50', '9.00 po_000a')).toBe('1');
  });

  test("PayPal's activity download has withdrawals too", async () => {
    const header = 'Date,Time,TimeZone,Type,Status,Currency,Gross,Fee,Transaction ID';
    const file = rows('01/14/2027,09:00:00,PST,General Withdrawal,Completed,EUR,-9.00,0.00,5TY01XW', header);
    expect(outcomes(await reconcile(file, camt(lines('9.00 PayPal')), PAYOUTS))).toBe('1');
  });

  test("PayPal's automatic and pending withdrawals are expected at the bank", async () => {
    const header = 'Date,Time,TimeZone,Type,Status,Currency,Gross,Fee,Transaction ID';
    const sweep = rows('01/14/2027,09:00:00,PST,Auto-sweep,Completed,EUR,-9.00,0.00,5TY01XW', header);
    const pending = PROVIDERS.paypal
      .write([{ id: '5TY01XW', cents: 900 }])
      .replace('Currency', '$&,Transactional Status')
      .replace('1000,EUR', '$&,S')
      .replace('900,EUR', '$&,P');
    for (const file of [sweep, pending])
      expect(outcomes(await reconcile(file, camt([]), PAYOUTS))).toBe('0, onlyOurs 5TY01XW');
  });

  test("Alipay's ledger is read from its archive", async () => {
    const ledger = PROVIDERS.alipay.write([{ id: '31000', cents: 900 }]);
    const archive = zip({
      'a.csv': gb18030(ledger),
      'b.csv': gb18030('#支付宝账务汇总查询\r\n类型,收入笔数\r\n'),
    });
    expect(outcomes(await reconcile(archive, camt(lines('9.00 支付宝'), { currency: 'CNY' }), PAYOUTS))).toBe(
      '1',
    );
  });

  test('a file that is cut short, does not add up, or shows no payouts is refused', async () => {
    const run = (file) => reconcile(file, camt([]), PAYOUTS);
    const payouts = [{ id: 'TX1XT', cents: 900 }];
    for (const name of ['adyen', 'paypal', 'wechat', 'alipay'])
      await expect(run(PROVIDERS[name].write(payouts).replace(/.*\r?\n$/, ''))).rejects.toThrow('cut short');
    await expect(run(stripeReconciliation(payouts).replace('14.00', '15.00'))).rejects.toThrow(
      'less fees are 10.00',
    );
    await expect(run(rows('A1,1.00'))).rejects.toThrow('shows no payouts');
    await expect(run('reporting_category,gross,currency\ncharge,1.00,eur\n')).rejects.toThrow(
      'shows no payouts',
    );
    await expect(reconcile(rows('A1,1.00'), PROVIDERS.wechat.write(payouts))).rejects.toThrow('--payouts');
  });
});

const STRIPE =
  'payment_metadata[order_id],reporting_category,currency,gross,fee,customer_facing_amount,customer_facing_currency';

describe('fees', () => {
  const fees = { rate: '2.9%', fixed: '0.30' };

  test('each payment is checked, rounded half up, in the currency that it was settled in', async () => {
    const statement = rows(
      'A,charge,usd,5.00,0.45,, / B,charge,usd,100.00,3.70,, / C,charge,usd,10.00,0.59,1500,jpy / A,refund,usd,-5.00,0.00,, / D,charge,usd,10.00,0.58,,',
      STRIPE,
    );
    const orders = rows('A,5.00 / B,100.00 / C,1500 / A,-5.00 / D,10.00');
    const result = await reconcileBothWays(orders, statement, { theirs: { fees } });
    expect(result).toMatchObject({
      verdict: 'red',
      matched: 5,
      differences: { ...NONE, fee: 2 },
      inQuestion: { USD: '0.51' },
    });
    expect(result.listed).toMatchObject([
      {
        kind: 'fee',
        key: 'B',
        at_stake: '-0.50',
        ours_amount: '3.20',
        theirs_amount: '3.70',
        theirs_line: '3',
      },
      { kind: 'fee', key: 'D', at_stake: '0.01' },
    ]);
  });

  test('a plain table needs a fee column, and a currency its own fixed fee', async () => {
    const run = (theirs, contract) =>
      reconcile(rows('A,1050'), theirs, { theirs: { currency: 'JPY', fees: contract } });
    expect((await run(rows('A,1050,32', 'order_no,amount,fee'), { rate: '3%' })).differences.fee).toBe(0);
    await expect(run(rows('A,1050'), fees)).rejects.toThrow('no column "fee"');
    await expect(run(rows('A,1050,1', 'order_no,amount,fee'), { fixed: { USD: '1' } })).rejects.toThrow(
      '"fees.fixed" lacks',
    );
    const withFee = rows('A,1050,999', 'order_no,amount,fee');
    await expect(reconcile(withFee, withFee, { amount: false, theirs: { fees } })).rejects.toThrow(
      'no amounts',
    );
  });
});

describe('a chargeback', () => {
  const run = (more) => reconcileBothWays(rows('A,10.00'), rows(`A,charge,usd,10.00,0,, / ${more}`, STRIPE));

  test('that was won nets off', async () => {
    const result = await run('A,dispute,usd,-10.00,15.00,, / A,dispute_reversal,usd,10.00,0,,');
    expect(result).toMatchObject({ matched: 1, netted: 1, differences: NONE });
    expect(parse(result.files['settled.csv'], { bom: true, columns: true }).map(({ kind }) => kind)).toEqual([
      'reversal',
      'reversal',
    ]);
  });

  test('does not net off against a part of it, or against a second charge', async () => {
    expect(
      (await run('A,dispute,usd,-10.00,0,, / A,dispute_reversal,usd,9.00,0,,')).differences.onlyTheirs,
    ).toBe(2);
    expect((await run('A,dispute,usd,-10.00,0,, / A,charge,usd,10.00,0,,')).verdict).toBe('red');
  });
});
