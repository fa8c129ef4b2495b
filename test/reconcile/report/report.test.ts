import readWorkbook from 'read-excel-file/node';
import { expect, test } from 'vitest';
import { testInBrowser, withBrowser } from '../../support/browser.ts';
import { comparison, NONE, reconcile, report, rows } from '../match/run.ts';

const STATUS = 'order_no,amount,status';
const HOSTILE = rows(
  '=1+1,-5,@x / <b>x</b>,700,<script>document.title=1</script> / 00123,1,a / 20270101000000000001,1234567890123456.5,a',
  STATUS,
);

test('differences.csv has both sides, the fields, the stake and the lines', async () => {
  const { files } = await reconcile(
    rows('A,1,paid / B,10,paid', STATUS),
    rows('B,7.5,closed / A,1,paid', STATUS),
  );
  expect(Object.keys(files)).toEqual(['differences.csv', 'report.html', 'summary.json']);
  expect(String(files['differences.csv']).split('\n')).toEqual([
    '\uFEFFkind,key,currency,at_stake,fields,ours_amount,theirs_amount,ours_currency,theirs_currency,ours_status,theirs_status,ours_source,theirs_source,ours_line,theirs_line',
    'mismatch,B,XXX,2.50,amount status,10.00,7.50,XXX,XXX,paid,closed,ours.csv,theirs.csv,3,2',
    '',
  ]);
  expect(JSON.parse(files['summary.json'])).toMatchObject({
    version: 1,
    matched: 1,
    pending: 0,
    proof: { XXX: { gap: '2.50', differences: '2.50' } },
  });
});

test('formulas and ids stay text in the CSV and in the workbook', async () => {
  const { listed, files } = await report(await comparison(HOSTILE, rows('', STATUS)), { xlsx: true });
  expect(listed.map(({ key }) => key)).toEqual(['00123\t', '20270101000000000001\t', '<b>x</b>', "'=1+1"]);
  expect(listed[3]).toMatchObject({ ours_status: "'@x", ours_amount: '-5.00' });
  const [{ data }] = await readWorkbook(files['report.xlsx']);
  expect(data.slice(1).map((row) => [row[1], row[3]])).toEqual([
    ['00123', 1],
    ['20270101000000000001', '1234567890123456.50'],
    ['<b>x</b>', 700],
    ['=1+1', -5],
  ]);
});

test('the workbook keeps every character, and has a name for each of many columns', async () => {
  const names = Array.from({ length: 400 }, (_, at) => `c${at}`);
  const text = 'a & b\r\n<c> _x0041_ \u0001 中😀';
  const side = (last) => rows(`A,1,${names.slice(1)},${last}`, `order_no,amount,${names}`);
  const { files } = await report(await comparison(side(`"${text}"`), side('other')), { xlsx: true });
  const [{ data }] = await readWorkbook(files['report.xlsx']);
  expect(data[1][data[0].indexOf('ours_c399')]).toBe(text);
  expect(data[1].at(-1)).toBe(2);
});

testInBrowser('the page shows text as text, the largest first, and can be searched', async () => {
  const { files } = await reconcile(HOSTILE, rows('', STATUS));
  await withBrowser(async (browser) => {
    const page = await browser.newPage();
    await page.setContent(String(files['report.html']));
    const keys = () => page.locator('.list tbody tr:visible td:nth-child(2)').allTextContents();
    expect(await page.title()).toBe('Reconciliation: 4 differences');
    expect(await keys()).toEqual(['20270101000000000001', '<b>x</b>', '=1+1', '00123']);
    await page.getByRole('searchbox').fill('ONLY 700');
    expect(await keys()).toEqual(['<b>x</b>']);
  });
});

const many = (row, header) =>
  rows(Array.from({ length: 1200 }, (_, index) => row(index + 1)).join('\n'), header);

test('a carried difference is counted under its own name, and the proof still holds', async () => {
  const compared = await comparison(rows('A,1'), rows('B,2'));
  compared.differences[0].carried = 'pending';
  compared.differences[1].carried = 'cleared';
  const summary = await report(compared);
  expect(summary).toMatchObject({
    pending: 1,
    cleared: 1,
    differences: NONE,
    listed: [],
    proof: { XXX: { carried: '-1.00' } },
  });
  expect(String(summary.files['carried.csv'])).toMatch(/\npending,A,.*\ncleared,B,/);
});

test('a run that loses a record or a cent fails its proof', async () => {
  const [lost, changed] = [await comparison(rows('A,0'), rows('')), await comparison(rows('A,1'), rows(''))];
  lost.differences.pop();
  changed.sources.ours[0].totals.XXX = '1.01';
  await expect(report(lost)).rejects.toThrow(/ours has 1 records, and 0 are accounted for/);
  await expect(report(changed)).rejects.toThrow(/totals differ by XXX 1.01, and the differences by 1.00/);
});

test.each([
  [
    'status codes',
    (n) => `K${n},1,${3 + (n % 2)}`,
    (n) => `K${n},1,${n % 2 ? 'refunded' : 'paid'}`,
    { ours: { values: { status: { 3: 'paid', 4: 'refunded' } } } },
  ],
  ['minor units', (n) => `K${n},${n}00,a`, (n) => `K${n},${n},a`, { ours: { minorUnits: 2 } }],
  ['numbers as text', (n) => `K${n},1,${n}.0`, (n) => `K${n},1,${n}`, { decimals: ['fee', 'status'] }],
])('when nearly all differ by %s, the hint is a profile that fixes it', async (_, ours, theirs, profile) => {
  const files = [many(ours, STATUS), many(theirs, STATUS)];
  expect((await reconcile(...files)).hints).toEqual([
    { message: expect.stringMatching(/Nearly every pair/), profile },
  ]);
  expect(await reconcile(...files, profile)).toMatchObject({ differences: NONE, hints: [] });
});

test.each([
  [(n) => `00${n},1,a`, (n) => `${n},1,a`, /单号字段（order_no）选错了.*我方的 "001" 不等于对方的 "1"/s],
  [
    (n) => `K${n},1,unpaid`,
    (n) => `K${n},1,paid`,
    /"status" 都不一致。.*我方 "unpaid"，对方 "paid"（1,200 笔）/,
  ],
  [(n) => `K${n},1,a${n}`, (n) => `K${n},1,b${n}`, /例如我方为 "a1"，对方为 "b1"/],
  [(n) => `K${n},1,a`, (n) => `K${n},-1,a`, /ours.csv 的金额是正数/],
  [(n) => `K${n},1,01/02/2027`, (n) => `K${n},1,2027-02-01`, /无法判断 "01\/02\/2027" 是日在前还是月在前/],
])('a Chinese page has its hints in Chinese, and the summary in English (%#)', async (ours, theirs, text) => {
  const { files, hints } = await report(await comparison(many(ours, STATUS), many(theirs, STATUS)), {
    language: 'zh',
  });
  const page = String(files['report.html']).replaceAll(/&quot;|&#34;/g, '"');
  expect(page).toMatch(text);
  expect(hints[0].message).toMatch(/^[ -~]+$/);
  expect(page).not.toContain(hints[0].message);
});

test.each([
  [
    rows('A,1,paid', 'order_no,amount,pay_state'),
    {},
    /ours.csv 没有名为 "status" 的列.*"pay_state" 这一列.*\{"ours"/,
  ],
  [rows('A,1,paid', STATUS), { compare: [] }, /"compare" 中没有 "status"/],
  [rows('A,€1,paid', STATUS), {}, /ours.csv 的金额带有 "€"，而 theirs.csv 的带有 "\$"/],
])('a Chinese page says in Chinese what was not compared (%#)', async (ours, profile, text) => {
  const compared = await comparison(ours, rows('A,$1,paid', STATUS), profile);
  const { files, notCompared } = await report(compared, { language: 'zh' });
  const page = String(files['report.html']).replaceAll(/&quot;|&#34;/g, '"');
  expect(page).toMatch(text);
  expect(page).not.toContain(notCompared[0].message);
});

test('a wrong key is suspected, and a near one shown', async () => {
  const { hints } = await reconcile(
    many((n) => `00${n},1`),
    many((n) => `${n},1`),
  );
  expect(hints.map(({ message }) => message).join()).toMatch(
    /key \(order_no\) may be wrong.*our "001" is not their "1"/,
  );
});
