import { describe, expect, test } from 'vitest';
import { useBackend } from '../../support/suite.ts';
import { rows } from '../match/run.ts';
import { download, openShop } from '../shop.ts';
import { camt, lines, stripePayouts } from './statements.ts';

const backend = await useBackend();

const dateOf = (day) => `2027-01-${day}`;
const NO_ORDERS = 'order_no,amount\n';
const open = (profile) => openShop(backend, { compare: undefined, ...profile });

/** Runs a day. The statement opens with `opening` cents. */
async function run(shop, day, ours, statement, opening) {
  await shop.upload(dateOf(day), 'ours', ours || NO_ORDERS);
  await shop.upload(dateOf(day), 'theirs', camt(lines(statement), { date: dateOf(day), opening }));
  const state = await shop.run(dateOf(day));
  expect(state.error).toBeUndefined();
  return state;
}

async function readLedger(shop) {
  const describe = ({ date, key, status, rule, pairedWith, setApart, candidates }) =>
    [date.slice(8), key, status, rule, pairedWith && 'paired', setApart && 'apart', candidates?.length]
      .filter(Boolean)
      .join(' ');
  return (await shop.differences()).map(describe).sort();
}

const ORDERS = [
  [0, 1, 2],
  [2, 1, 0],
  [1, 2, 0, 1],
];

test.each(ORDERS)('transfers settle orders of earlier days, in the order %i %i %i', async (...order) => {
  const days = [
    [11, rows('A-1,10.00 / B-2,5.00 / C-3,7.00 / D-4,1.00'), '', 0],
    [12, rows('E-5,2.00'), '10.00 for a-1 / 7.00 B-2 and E-5', 0],
    [13, '', '6.00 C-3 / 10.00 A-1 again', 1700],
  ];
  const shop = await open({ graceDays: 5 });
  for (const at of order) await run(shop, ...days[at]);
  expect(await readLedger(shop)).toEqual([
    '11 A-1 cleared reference',
    '11 B-2 cleared reference',
    '11 C-3 open paired',
    '11 D-4 pending',
    '12 E-5 cleared reference',
    '12 for a-1 cleared reference',
    '13 A-1 again pending',
    '13 C-3 open paired',
  ]);
  const { summary } = await shop.period(dateOf(11), dateOf(13));
  expect(summary).toMatchObject({ verdict: 'red', open: 2, inQuestion: { EUR: '1.00' } });
});

test('an order opens again when the line that settled it is withdrawn', async () => {
  const shop = await open();
  await run(shop, 11, rows('A1,10.00'), '', 0);
  expect((await run(shop, 12, '', '10.00 A1', 0)).summary).toMatchObject({
    verdict: 'green',
    bank: { rules: { reference: 1 } },
  });
  expect((await run(shop, 12, '', '', 0)).summary).toMatchObject({ verdict: 'red', aged: 1 });
  expect(await readLedger(shop)).toEqual(['11 A1 open']);
});

test('an order is settled on a day that has no statement, by a line that came before it', async () => {
  const shop = await open({ graceDays: 2 });
  await run(shop, 11, '', '10.00 A1', 0);
  await shop.upload(dateOf(12), 'ours', rows('A1,10.00'));
  await shop.api.put(`${shop.base}/runs/${dateOf(12)}/no-trades`, { side: 'theirs' });
  expect((await shop.run(dateOf(12))).summary).toMatchObject({ verdict: 'green', cleared: 1 });
});

const payouts = (day, ...ids) => stripePayouts(ids.map((id) => ({ id, cents: 900, date: dateOf(day) })));

test.each(ORDERS)('equal payouts wait until both have come, in the order %i %i %i', async (...order) => {
  const days = [
    [11, payouts(11, 'po_000a'), '-5.00 Rent', 0],
    [12, payouts(12, 'po_000b'), '9.00 Credit', -500],
    [13, payouts(13), '9.00 Stripe', 400],
  ];
  const shop = await open({ match: 'payouts' });
  for (const at of order) await run(shop, ...days[at]);
  expect(await readLedger(shop)).toEqual([
    '11 Rent cleared apart',
    '11 po_000a cleared amountAndDate',
    '12 Credit cleared amountAndDate',
    '12 po_000b cleared amountAndDate',
    '13 Stripe cleared amountAndDate',
  ]);
  const { summary } = await shop.period(dateOf(11), dateOf(13));
  expect(summary).toMatchObject({
    verdict: 'green',
    cleared: 4,
    setApart: 1,
    proof: { EUR: { setApart: '5.00' } },
  });
});

test('a payout in transit is pending, and one line for two payouts shows its candidates', async () => {
  const shop = await open({ match: 'payouts' });
  expect((await run(shop, 11, payouts(11, 'po_000a'), '', 0)).summary).toMatchObject({
    verdict: 'amber',
    pending: 1,
  });
  const { report } = await run(shop, 12, payouts(12, 'po_000b'), '9.00 Credit', 0);
  expect(await readLedger(shop)).toEqual([
    '11 po_000a pending 1',
    '12 Credit pending 2',
    '12 po_000b pending 1',
  ]);
  expect(await download(report.bank)).toContain('po_000a (EUR 9.00, 2027-01-11); po_000b');
});

test('a payout that is paid twice does not settle another of its amount', async () => {
  const shop = await open({ match: 'payouts' });
  const sent = stripePayouts([
    { id: 'po_000a', cents: 900, date: dateOf(11), trace: '7701' },
    { id: 'po_000b', cents: 900, date: dateOf(11) },
  ]);
  await run(shop, 11, sent, '9.00 7701 / 9.00 7701', 0);
  expect(await readLedger(shop)).toEqual(['11 7701 open', '11 po_000b pending']);
});

test('a payout that the bank returns is not set apart, and settles no other payout', async () => {
  const shop = await open({ match: 'payouts' });
  const sent = stripePayouts([
    { id: 'po_000a', cents: 900, date: dateOf(11), trace: '7701' },
    { id: 'po_000b', cents: 500, date: dateOf(11) },
  ]);
  await run(shop, 11, sent, '9.00 7701 / -9.00 Return 7701 / 5.00 Part 7701', 0);
  await run(shop, 12, payouts(12), '', 500);
  expect(await readLedger(shop)).toEqual([
    '11 Part 7701 pending',
    '11 Return 7701 pending',
    '11 po_000b pending',
  ]);
});

test('a transfer that is returned or repeated is not set apart', async () => {
  const shop = await open({ setApart: { debits: true, words: ['rent'] }, firstDay: dateOf(11) });
  await run(shop, 11, rows('A1,10.00'), '10.00 A1 / -10.00 Return A1 / 10.00 Rent A1 / 3.00 More A1', 0);
  expect(await readLedger(shop)).toEqual(['11 More A1 open', '11 Rent A1 open', '11 Return A1 open']);
});

test.each(ORDERS)('a payout that is returned days later is open, in the order %i %i %i', async (...order) => {
  const sent = stripePayouts([{ id: 'po_000a', cents: 900, date: dateOf(11), trace: '7701' }]);
  const days = [
    [11, sent, '9.00 7701', 0],
    [12, payouts(12, 'po_000b'), '-8.50 Return 7701 / -0.50 Rent / 9.00 Again 7701', 900],
    [13, payouts(13), '', 900],
  ];
  const shop = await open({ match: 'payouts' });
  for (const at of order) await run(shop, ...days[at]);
  expect(await readLedger(shop)).toEqual([
    '12 Again 7701 pending',
    '12 Rent cleared apart',
    '12 Return 7701 pending',
    '12 po_000b pending',
  ]);
});

test.each(ORDERS)(
  'a transfer that is returned days later is open, in the order %i %i %i',
  async (...order) => {
    const days = [
      [11, rows('A1,10.00 / B2,5.00'), '10.00 A1', 0],
      [12, '', '5.00 B2', 1000],
      [13, '', '-10.00 Return A1 / -5.00 Return B2 / -1.00 Rent', 1500],
    ];
    const shop = await open({ setApart: { debits: true } });
    for (const at of order) await run(shop, ...days[at]);
    await run(shop, 14, '', '', -100);
    expect((await readLedger(shop)).filter((line) => line.startsWith('13'))).toEqual([
      '13 Rent cleared apart',
      '13 Return A1 open',
      '13 Return B2 open',
    ]);
  },
);

test.each(ORDERS)('a return that names nobody is open, in the order %i %i %i', async (...order) => {
  const days = [
    [11, payouts(11, 'po_000a'), '9.00 po_000a', 0],
    [12, payouts(12), '-9.00 Entry 5512 / -9.00 To savings / -8.00 Rent', 900],
    [31, payouts(31), '-9.00 Insurance', -1700],
  ];
  const shop = await open({ match: 'payouts', setApart: { words: ['savings'] } });
  for (const at of order) await run(shop, ...days[at]);
  expect(await readLedger(shop)).toEqual([
    '12 Entry 5512 pending 1',
    '12 Rent cleared apart',
    '12 To savings cleared apart',
    '31 Insurance cleared apart',
  ]);
});

test.each([...ORDERS, [0, 2, 1], [1, 2, 0]])(
  'a transfer that goes back before its order comes is open, in the order %i %i %i',
  async (...order) => {
    const days = [
      [11, '', '10.00 A1', 0],
      [12, '', '-10.00 Back A1 / -1.00 Rent', 1000],
      [13, rows('A1,10.00'), '', -100],
    ];
    const shop = await open({ setApart: { debits: true } });
    for (const at of order) await run(shop, ...days[at]);
    await run(shop, 14, '', '', -100);
    expect(await readLedger(shop)).toEqual([
      '11 A1 cleared reference',
      '12 Back A1 open',
      '12 Rent cleared apart',
      '13 A1 cleared reference',
    ]);
  },
);

test.each(ORDERS)(
  'a transfer that goes back in a bare debit is open, in the order %i %i %i',
  async (...order) => {
    const days = [
      [11, rows('A1,10.00 / B2,5.00'), '10.00 A1', 0],
      [12, '', '5.00 B2', 1000],
      [13, '', '-10.00 Entry 51 / -5.00 Entry 52 / -1.00 Rent', 1500],
    ];
    const shop = await open({ setApart: { debits: true } });
    for (const at of order) await run(shop, ...days[at]);
    await run(shop, 14, '', '', -100);
    expect((await readLedger(shop)).filter((line) => line.startsWith('13'))).toEqual([
      '13 Entry 51 open 1',
      '13 Entry 52 open 1',
      '13 Rent cleared apart',
    ]);
  },
);

test('a payout that came unnamed and goes back under its id is in question once', async () => {
  const shop = await open({ match: 'payouts' });
  await run(shop, 11, payouts(11, 'po_000a'), '9.00 Credit', 0);
  await run(shop, 12, payouts(12), '-9.00 Back po_000a', 900);
  await run(shop, 13, payouts(13), '', 0);
  expect(await readLedger(shop)).toEqual([
    '11 Credit cleared amountAndDate',
    '11 po_000a cleared amountAndDate',
    '12 Back po_000a pending 1',
  ]);
});

test.each(ORDERS)(
  'an order that was paid unnamed and goes back under its number is in question once, in the order %i %i %i',
  async (...order) => {
    const days = [
      [11, rows('A1,10.00'), '', 0],
      [12, '', '10.00 Credit', 0],
      [13, '', '-10.00 Back A1', 1000],
    ];
    const shop = await open({ setApart: { debits: true }, graceDays: 0 });
    for (const at of order) await run(shop, ...days[at]);
    await run(shop, 14, '', '', 0);
    expect(await readLedger(shop)).toEqual([
      '11 A1 cleared amountAndDate',
      '12 Credit cleared amountAndDate',
      '13 Back A1 open',
    ]);
  },
);

test('the return of a transfer is open however old its order was', async () => {
  const shop = await open({ setApart: { debits: true } });
  await shop.upload('2026-10-01', 'ours', rows('A1,10.00'));
  await shop.upload('2026-10-01', 'theirs', camt([], { date: '2026-10-01', opening: 0 }));
  await shop.run('2026-10-01');
  expect((await run(shop, 11, '', '10.00 A1', 0)).summary.verdict).toBe('green');
  expect((await run(shop, 12, '', '-10.00 Back A1', 1000)).summary.verdict).toBe('red');
});

describe('a match by hand', () => {
  test.each([
    ['order', rows('A1,10.00'), '10.00 Pat Lee', ['', '10.00 A1'], ['11 A1', '12 A1'], '11 Pat Lee'],
    ['line', rows('A1,10.00'), '10.00 B2', [rows('B2,10.00'), ''], ['11 B2', '12 B2'], '11 A1'],
  ])('ends when its %s finds its real counterpart', async (_, orders, line, next, cleared, reopened) => {
    const shop = await open();
    await run(shop, 11, orders, line, 0);
    const ids = (await shop.differences()).map(({ id }) => id);
    await shop.decide('match', ids);
    expect((await run(shop, 13, '', '', next[1] ? 2000 : 1000)).summary.aged).toBe(0);
    expect(await shop.ledger('?status=resolved')).toHaveLength(2);

    expect((await run(shop, 12, ...next, 1000)).summary).toMatchObject({ verdict: 'red', aged: 1 });
    const expected = [...cleared.map((one) => `${one} cleared reference`), `${reopened} open`].sort();
    expect(await readLedger(shop)).toEqual(expected);
    await shop.run(dateOf(13));
    expect(await readLedger(shop)).toEqual(expected);
  });

  async function openWithLineApart(profile) {
    const shop = await openShop(
      backend,
      { compare: undefined, match: 'payouts', withinDays: 1, ...profile },
      { keys: { boss: { scopes: ['reconcile:approve'] } } },
    );
    await run(shop, 11, payouts(11, 'po_000a'), '8.00 Credit', 0);
    return { shop, ids: await shop.idsOf('po_000a', 'Credit') };
  }

  test('may take a line that was set apart, which is open if the payout then comes too', async () => {
    const { shop, ids } = await openWithLineApart();
    expect((await shop.decide('resolve', [ids[1]])).body.code).toBe('already_cleared');
    expect((await shop.decide('match', ids, { writeOff: '1.00' })).body.count).toBe(2);
    const readPeriod = async () => (await shop.period(dateOf(11), dateOf(11))).summary;
    const settled = { verdict: 'green', resolved: 2, proof: { EUR: { gap: '1.00', resolved: '1.00' } } };
    expect(await readPeriod()).toMatchObject(settled);
    expect((await run(shop, 12, payouts(12), '', 800)).summary.verdict).toBe('green');
    expect(await readPeriod()).toMatchObject(settled);

    expect((await run(shop, 13, payouts(13), '9.00 po_000a', 800)).summary.verdict).toBe('red');
    await run(shop, 14, payouts(14), '', 1700);
    expect(await shop.ledger('?status=open')).toEqual(['2027-01-11 onlyTheirs Credit open']);
  });

  test('with a line that was set apart is approved and reopened like any other', async () => {
    const { shop, ids } = await openWithLineApart({ approveAbove: '5' });
    expect((await shop.decide('match', ids, { writeOff: '1.00' })).body.proposed).toEqual(ids);
    await run(shop, 12, payouts(12), '', 800);
    expect((await shop.decide('approve', ids, {}, { key: 'boss' })).body.count).toBe(2);
    expect(await shop.ledger('?status=resolved')).toHaveLength(2);
    await shop.decide('reopen', [ids[0]]);
    expect(await readLedger(shop)).toEqual(['11 Credit cleared apart', '11 po_000a open']);
  });
});

describe('a payout that Stripe reports as failed on a later day', () => {
  const failure = stripePayouts([{ id: 'po_000a', cents: -900, date: dateOf(12), status: 'failed' }]).replace(
    ',payout,',
    ',payout_reversal,',
  );

  test.each([
    ['never came', '', '', 0],
    ['came and went back', '9.00 po_000a', '-9.00 Entry 5512', 900],
  ])('is announced and leaves nothing open, if it %s', async (_, first, second, opening) => {
    const shop = await open({ match: 'payouts' });
    await run(shop, 11, payouts(11, 'po_000a'), first, 0);
    expect((await run(shop, 12, failure, second, opening)).summary).toMatchObject({
      verdict: 'amber',
      bank: { failedPayouts: { count: 1, inQuestion: { EUR: '9.00' } } },
    });
    expect((await run(shop, 13, payouts(13), '', 0)).summary.verdict).toBe('green');
    expect((await shop.period(dateOf(11), dateOf(13))).summary.verdict).toBe('green');
  });

  test('waits for the debit if the bank has the money', async () => {
    const shop = await open({ match: 'payouts' });
    await run(shop, 11, payouts(11, 'po_000a'), '9.00 Stripe', 0);
    await run(shop, 12, failure, '', 900);
    expect(await shop.ledger('?status=pending')).toEqual(['2027-01-12 onlyOurs po_000a pending']);
  });
});

test('a short payout stays resolved when its days run again', async () => {
  const shop = await open({ match: 'payouts' });
  const days = [
    [11, payouts(11, 'po_000a'), '', 0],
    [12, payouts(12), '8.00 po_000a', 0],
  ];
  for (const day of days) await run(shop, ...day);
  await shop.resolve([(await shop.differences())[0].id]);
  for (const day of days) await run(shop, ...day);
  expect(await readLedger(shop)).toEqual(['11 po_000a resolved paired', '12 po_000a resolved paired']);
});

test('a missing statement is noticed until it comes', async () => {
  const shop = await open({ match: 'payouts' });
  await run(shop, 11, payouts(11), '', 0);
  const { summary } = await run(shop, 13, payouts(13), '', -500);
  expect(summary).toMatchObject({
    verdict: 'red',
    bank: { gaps: [{ amount: '-5.00', before: { date: dateOf(11) } }] },
  });
  expect((await run(shop, 14, payouts(14), '', -500)).summary.verdict).toBe('amber');
  expect((await shop.period(dateOf(13), dateOf(14))).summary).toMatchObject({
    verdict: 'red',
    gaps: [{ currency: 'EUR' }],
  });
  await run(shop, 12, payouts(12), '-5.00 Rent', 0);
  expect((await shop.period(dateOf(11), dateOf(14))).summary.verdict).toBe('green');
});

test('a run under a mistyped year does not hide a missing statement', async () => {
  const shop = await open();
  await run(shop, 11, '', '', 0);
  await run(shop, 12, '', '', -500);
  await shop.upload('2072-01-13', 'ours', NO_ORDERS);
  await shop.upload('2072-01-13', 'theirs', camt([], { date: '2072-01-13', opening: -500 }));
  expect((await shop.run('2072-01-13')).status).toBe('done');
  expect((await shop.period(dateOf(11), dateOf(12))).summary.gaps).toMatchObject([{ amount: '-5.00' }]);
});

test('a line or a payout that comes again is counted once, also after its first day has lost it', async () => {
  const shop = await open({ match: 'payouts' });
  await run(shop, 11, payouts(11, 'po_000a'), '9.00 Stripe po_000a', 0);
  const { summary } = await run(
    shop,
    12,
    payouts(11, 'po_000a'),
    '2027-01-11 9.00 Stripe po_000a / -1.00 Rent',
    0,
  );
  expect(summary).toMatchObject({
    verdict: 'green',
    ours: { records: 0 },
    theirs: { records: 1, sources: [{ repeated: 1 }] },
  });
  await run(shop, 11, payouts(11), '', 0);
  expect((await shop.state(dateOf(12))).summary).toMatchObject({ verdict: 'green', matched: 1 });
});

test('a table without balances is not green, because a missing one could not be noticed', async () => {
  const shop = await open({ theirs: { columns: { reference: 'text' } } });
  await shop.upload(dateOf(11), 'ours', rows('A1,10.00'));
  await shop.upload(dateOf(11), 'theirs', rows('for A1,10.00', 'text,amount'));
  expect((await shop.run(dateOf(11))).summary).toMatchObject({ verdict: 'amber', matched: 1 });
  expect((await shop.period(dateOf(11), dateOf(11))).summary.verdict).toBe('amber');
});

test('a chargeback clears with its reversal of a later day, and a wrong fee stays open', async () => {
  const shop = await open({ theirs: { fees: { rate: '1%' } } });
  const days = {
    11: 'A,charge,usd,10.00,0.20',
    12: 'A,dispute,usd,-10.00,15.00',
    13: 'A,dispute_reversal,usd,10.00,0',
  };
  for (const [day, row] of Object.entries(days)) {
    await shop.upload(dateOf(day), 'ours', day === '11' ? rows('A,10.00') : NO_ORDERS);
    await shop.upload(
      dateOf(day),
      'theirs',
      rows(row, 'payment_metadata[order_id],reporting_category,currency,gross,fee'),
    );
    await shop.run(dateOf(day));
  }
  expect(await shop.ledger()).toEqual([
    '2027-01-11 fee A open',
    '2027-01-12 onlyTheirs A cleared',
    '2027-01-13 onlyTheirs A cleared',
  ]);
  const { summary } = await shop.period(dateOf(11), dateOf(13));
  expect(summary).toMatchObject({ open: 1, differences: { fee: 1 }, inQuestion: { USD: '0.10' } });
});

test('a wrong fee is found in pushed records that are equal on both sides', async () => {
  const shop = await open({ compare: ['fee'], theirs: { fees: { rate: '1%' } } });
  for (const side of ['ours', 'theirs'])
    await shop.push(dateOf(11), side, [{ order_no: 'A1', amount: '100.00', fee: '9.00' }]);
  expect((await shop.run(dateOf(11))).summary).toMatchObject({
    verdict: 'red',
    matched: 1,
    differences: { fee: 1 },
    inQuestion: { XXX: '8.00' },
  });
});

test('saving a profile of payouts answers with the grace period that it really has', async () => {
  const shop = await open({});
  const saved = await shop.configure({ match: 'payouts', withinDays: 3 });
  expect(saved.graceDays).toBe(3);
  expect((await shop.api.get(shop.base)).body).toEqual(saved);
});
