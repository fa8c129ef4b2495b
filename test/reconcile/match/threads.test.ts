import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { openSources } from '../../../functions/reconcile/sources/open.ts';
import { splitIntoRanges } from '../../../functions/reconcile/sources/table/ranges.ts';
import { SHAPES, writeBill, writeOrders } from '../../bench/support/order-files.ts';
import { stripeReport } from '../read/statements.ts';
import { comparison, NONE, reconcile, reconcileBothWays, rows } from './run.ts';

const COUNT = 3000;
const RANGE_BYTES = 20_000;
const noteWithRows = ({ index, order_no }) =>
  index % 20 > 0
    ? 'x'.repeat(index % 31)
    : `"${`See ""${order_no}"",\n${order_no},1,2.00,CNY,paid,,\n`.repeat(1 + (index % 19))}"`;
const WITH_ROWS_IN_NOTES = { columns: { ...SHAPES.plain.columns, note: ['VARCHAR', noteWithRows] } };
const folder = mkdtempSync(`${tmpdir()}/tallyset-`);
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function save(content) {
  const path = `${folder}/${files++}.txt`;
  writeFileSync(path, content);
  return { label: path, path };
}
const orders = async (shape, side) => readFileSync(await writeOrders(folder, shape, COUNT, side), 'utf8');
const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');

const outcome = (ours, theirs, profile, job) =>
  reconcile(ours, theirs, profile, job).then(
    (report) => Object.entries(report.files).map(([name, bytes]) => `${name}\n${bytes}`),
    (error) => error.message,
  );

/** Requires that reading in ranges gives the report, or the refusal, of one reader that reads everything in full. */
async function expectSameInRanges(ours, theirs, profile = {}, threadCounts = [1], job = {}) {
  const sides = [ours, theirs].map((contents) => [contents].flat().map(save));
  const expected = await outcome(...sides, profile, { ...job, prefilter: false });
  for (const threads of threadCounts)
    expect(
      await outcome(...sides, profile, { ...job, threads, rangeBytes: RANGE_BYTES, rangeRecords: 200 }),
    ).toEqual(expected);
  return String(expected);
}

test('the report is the same with 1, 2 and 8 threads', async () => {
  const uneven = await orders(WITH_ROWS_IN_NOTES, 'ours');
  const bill = readFileSync((await writeBill(folder, 'wechat', COUNT)).path);
  const ours = [
    uneven,
    await orders(SHAPES.jsonl, 'ours'),
    `${await orders(SHAPES.plain, 'ours')}\nThanks for your trade.\n`,
  ];
  const theirs = [await orders(SHAPES.notes, 'theirs'), bill, await orders(SHAPES.semicolons, 'theirs')];
  const report = await expectSameInRanges(ours, theirs, { compare: ['status'] }, [1, 2, 8]);
  expect(report).toContain('"control": "passed"');
});

test('a day on which much differs is matched in ranges of keys, with the same report', async () => {
  const header = 'order_no,amount,currency,status';
  const row = (at, amount, status = 'paid') => `K${at},${amount},${['CNY', 'USD', 'JPY'][at % 3]},${status}`;
  // The amounts rise and tie, so the page must choose the largest as one thread would.
  const amountOf = (at) => 10 + Math.floor(at / 50);
  const ours = lines(9000, (at) => row(at, amountOf(at), at % 40 === 0 ? 'closed' : 'paid'));
  const theirs = lines(9000, (at) => {
    const same = row(at, amountOf(at));
    const parts = `${row(at, 1)}\n${row(at, amountOf(at) - 1)}`;
    return [
      row(at, 1),
      row(at + 9000, 5),
      `${same}\n${same}`,
      parts,
      row(at, amountOf(at) + 1),
      row(at, 2),
      same,
    ][at % 7];
  });
  const profile = { group: true, tolerance: '1', ours: { expectAbsent: ['closed'] } };
  const report = await expectSameInRanges(rows(ours, header), rows(theirs, header), profile, [1, 2, 8]);
  expect(report).toMatch(/settled\.csv.*\ngrouped,.*\ntolerated,.*the 501 largest.*"duplicate": 1\d{3}/is);
});

test('no key is split between two ranges, whatever its characters', async () => {
  const unit = fc.constantFrom('a', 'b', '\0', '\\', 'é', '单', '\uff21', '\u{1f600}', 'x'.repeat(110));
  const keys = [...new Set(fc.sample(fc.string({ unit, maxLength: 4 }), { seed: 5, numRuns: 400 }))];
  const side = (amount) => rows(keys.map((key) => `1${key}1,${amount}`).join('\n'));
  const { differences } = await reconcileBothWays(side(1), side(2));
  expect(differences).toEqual({ ...NONE, mismatch: keys.length });
});

test('rows too wide to be written ahead are written with the report', async () => {
  const side = (amount) =>
    rows(
      lines(50, (at) => `K${at},${amount},${'x'.repeat(400)}`),
      'order_no,amount,note',
    );
  expect((await reconcileBothWays(side(1), side(2))).listed).toHaveLength(50);
});

test('rows are not held in memory if they are far larger than their records', async () => {
  // Each row names every field that differs.
  const fields = Array.from({ length: 40 }, (_, at) => `customer_shipping_address_line_${at}`);
  const side = (amount, value) =>
    rows(
      lines(50, (at) => `K${at},${amount},${fields.map(() => (at < 25 ? 0 : value))}`),
      `order_no,amount,${fields}`,
    );
  const compareWith = (theirs) => comparison(side(1, 0), theirs, {}, { rangeRecords: 10 });
  expect((await compareWith(side(2, 0))).csvRows).toBeDefined();
  expect((await compareWith(side(2, 1))).csvRows).toBeUndefined();
  expect((await reconcileBothWays(side(1, 0), side(2, 1))).listed).toHaveLength(50);
});

test('what the ranges count adds up: fees, rows apart, rows left out and other days', async () => {
  const typeOf = (at) => (at % 7 === 0 ? 'payout' : at > 1500 && at % 11 === 0 ? 'fee' : 'charge');
  const payments = Array.from({ length: 2000 }, (_, at) => ({
    order_no: typeOf(at) === 'charge' ? `A${at}` : '',
    outer_order_no: `ch_${at}`,
    cents: 1000 + at,
    type: typeOf(at),
  }));
  const ours = lines(
    4000,
    (at) => `A${at},${(10 + at / 100).toFixed(2)},2027-01-0${at < 3000 ? 1 : 2} 10:00:00,${at % 7}`,
  );
  const profile = { ours: { time: 'time', except: { weekday: ['0'] } } };
  const job = { date: '2027-01-01' };
  const report = await expectSameInRanges(
    rows(ours, 'order_no,amount,time,weekday'),
    stripeReport(payments),
    profile,
    [1],
    job,
  );
  const summary = JSON.parse(report.slice(report.indexOf('summary.json\n{') + 'summary.json'.length));
  expect(summary.ours.sources).toMatchObject([{ leftOut: 572, otherDays: 857 }]);
  expect(summary.theirs.sources[0].apart).toMatchObject({ payout: { rows: 286 }, fee: { rows: 39 } });
});

test('of several faults, the first is named, whichever thread meets one first', async () => {
  const side = (bad) => rows(lines(9000, (at) => `A${at},${bad.includes(at) ? 'ten' : '1.50'}`));
  const refusal = await expectSameInRanges(side([5000, 8990]), side([1]), {}, [1, 2]);
  expect(refusal).toContain('line 5002');
});

test('ranges start at rows, and not at quoted line breaks that are followed by what looks like a row', async () => {
  const text = await orders(WITH_ROWS_IN_NOTES, 'ours');
  const names = { key: ['order_no'], amount: 'amount', compare: [], decimals: [] };
  const [{ tables }] = await openSources([save(text)], () => ({ names, settings: {} }));
  const starts = splitIntoRanges(tables[0], RANGE_BYTES).map(({ range }) => range.start);
  expect(starts.length).toBeGreaterThan(15);
  expect(starts.filter((start) => !/^SO\d+,4200/.test(text.slice(start, start + 20)))).toEqual([]);
});

const plain = lines(5000, (at) => `A${at},1.50`);
test.each([
  [
    'one cell holds many lines that look like rows',
    `B,2.00,"\n${lines(9000, (at) => `A${at},1.50,`)}"\nC,3.00,`,
    'order_no,amount,note',
    '"records": 2',
  ],
  ['a row of totals ends it', `${plain}\nTotal,7500.00`, undefined, '"control": "passed"'],
  [
    'a row equals the sum of only the last rows',
    `${plain}\n${lines(9, () => '')}Rest,1500.00\n${plain}`,
    undefined,
    'Rest',
  ],
  [
    'a notice has rows under it',
    `${plain}\n\nThis is the end of it.${'\n'.repeat(60_000)}${plain}`,
    undefined,
    'records follow it',
  ],
  [
    'its decimal mark changes',
    `${plain}\n${lines(9000, (at) => `B${at},2`)}\n${lines(5000, (at) => `C${at},"1,50"`)}`,
    undefined,
    'does not fit',
  ],
  [
    'its later amounts are ambiguous alone',
    `${plain}\n${lines(5000, (at) => `C${at},"1,500"`)}`,
    undefined,
    '1500.00',
  ],
  [
    'its currency sign changes',
    `${lines(5000, (at) => `A${at},$1.50`)}\n${lines(9000, (at) => `B${at},1.50`)}\nC1,£1.50`,
    undefined,
    'mixes $',
  ],
  [
    'its rows grow wider',
    `${plain}${'\n'.repeat(60_000)}${lines(5000, (at) => `B${at},1.50,`)}`,
    undefined,
    '3 cells',
  ],
])('a file is read as from the top when %s', async (_, text, header, expected) => {
  expect(await expectSameInRanges(rows(text, header), rows('A1,1.50'))).toContain(expected);
});

test('a large run hears that the key may be wrong before its records are matched', async () => {
  const side = (prefix) =>
    rows(
      lines(3000, (at) => `${prefix}${at},1,${'x'.repeat(800)}`),
      'order_no,amount,note',
    );
  const hints = [];
  const job = { threads: 1, memoryBytes: 132 * 2 ** 20, onHint: (hint) => hints.push(hint) };
  await expect(comparison(side('A'), side('B'), {}, job)).rejects.toThrow(
    'records of a side are under keys that differ',
  );
  expect(hints).toEqual([expect.stringContaining('the key (order_no) may be wrong')]);
});

test('wide rows that all differ are refused before their text fills the memory', async () => {
  const side = (amount) =>
    rows(
      lines(2000, (at) => `A${at},${amount},${'x'.repeat(2000)}`),
      'order_no,amount,note',
    );
  const job = { threads: 1, memoryBytes: 148 * 2 ** 20 };
  await expect(comparison(side(1), side(2), {}, job)).rejects.toThrow('2 MiB of compared values');
});

test('signs of missing money in different ranges give one report', async () => {
  const kinds = { 100: 'void,refund,0', 1500: 'paid,debit,1', 2900: 'failed,sale,0' };
  const theirs = lines(COUNT, (at) => `ORDER-${at},1.00,${kinds[at] ?? 'paid,sale,0'}`);
  const ours = rows(lines(COUNT, (at) => `ORDER-${at},1.00`));
  const table = rows(theirs, 'order_no,amount,status,type,refunded_amount');
  await expectSameInRanges(ours, table);
  const { notCompared } = await comparison(save(ours), save(table), {}, { rangeBytes: RANGE_BYTES });
  expect(notCompared.flatMap(({ column }) => column ?? [])).toEqual(['status', 'type', 'refunded_amount']);
});
