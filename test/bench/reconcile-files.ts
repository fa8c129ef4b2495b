// npm run bench -- reconcile-files [CASE...]. The case `100M` runs only when named, and needs 17 GB of disk.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildCli } from '../../infra/build/cli.ts';
import { figure, inTurn, printTable } from './support/measure.ts';
import { SHAPES, writeBill, writeOrders } from './support/order-files.ts';
import { planted } from './support/orders.ts';

const MILLION = 1_000_000;
const folder = mkdtempSync(join(tmpdir(), 'tallyset-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
const cli = await buildCli(join(folder, 'cli'));
const peakHook = join(folder, 'peak.cjs');
writeFileSync(
  peakHook,
  "process.on('exit', () => require('fs').writeSync(3, ' ' + process.resourceUsage().maxRSS));",
);
// As plain JavaScript, so that the peer does not pay for stripping types.
const peer = join(import.meta.dirname, 'node_modules/duckdb-join.mjs');
writeFileSync(peer, readFileSync(new URL('./support/duckdb-join.ts', import.meta.url)));

function node(args) {
  const { status, output } = spawnSync(process.execPath, ['-r', peakHook, ...args], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  assert(status < 2 && !output[2].includes('Error'), output[2]);
  return { stdout: output[1], peakMb: Number(output[3].split(' ').at(-1)) / 1024 };
}

function tallyset(...args) {
  const { stdout, peakMb } = node([cli, 'reconcile', ...args, '--json', '--out', join(folder, 'report')]);
  const summary = JSON.parse(stdout);
  return {
    summary,
    peakMb,
    differences: Object.values(summary.differences).reduce((sum, count) => sum + count),
  };
}

const writeBoth = async (shape, count) => [
  await writeOrders(folder, shape, count, 'ours'),
  await writeOrders(folder, shape, count, 'theirs'),
];
const keysIn = (path, pattern) =>
  [...readFileSync(path, 'utf8').matchAll(pattern)].map(([, key]) => key.replace('|', ',')).sort();
const row = (input, ms, peakMb, other, result, target) => ({
  Input: input,
  Tallyset: `${figure(ms / 1000)} s, ${figure(peakMb)} MB`,
  'Compared with': other,
  Result: result,
  Target: target,
});

async function againstDuckDb(title, shape, count, target) {
  const [ours, theirs] = await writeBoth(shape, count);
  const { key = ['order_no'], options } = shape;
  const columns = Object.fromEntries(Object.entries(shape.columns).map(([name, [type]]) => [name, type]));
  const out = join(folder, 'duckdb.csv');
  const last = {};
  const ms = await inTurn(
    {
      ours: () => Object.assign(last, { ours: tallyset(ours, theirs, '--key', key.join()) }),
      duck: () =>
        Object.assign(last, {
          duck: node([peer, JSON.stringify({ ours, theirs, out, columns, key, options })]),
        }),
    },
    count > MILLION ? 3 : 5,
  );
  const found = keysIn(join(folder, 'report/differences.csv'), /^(?:only\w+|mismatch),([^,]+)/gm);
  assert.deepEqual(found, keysIn(out, key.length > 1 ? /^(\d+,SO\d+),/gm : /^((?:SO)?\d+),/gm));
  assert.equal(found.length, planted(count));
  const result = `${figure(ms.duck / ms.ours)}x the speed, ${figure(last.ours.peakMb / last.duck.peakMb)} of the memory`;
  return row(
    title,
    ms.ours,
    last.ours.peakMb,
    `DuckDB: ${figure(ms.duck / 1000)} s, ${figure(last.duck.peakMb)} MB`,
    result,
    target,
  );
}

async function bill(title, provider) {
  const [ours, theirs] = await writeBoth(SHAPES.plain, MILLION);
  const { path, bytes } = await writeBill(folder, provider, MILLION);
  const last = {};
  const ms = await inTurn({
    plain: () => tallyset(ours, theirs),
    bill: () => Object.assign(last, tallyset(ours, path)),
  });
  assert.equal(last.differences, planted(MILLION));
  // Each side has a thread, so the larger file sets the time.
  const [plain, billed] = [(1e6 * ms.plain) / statSync(theirs).size, (1e6 * ms.bill) / bytes];
  const result = `${figure(billed)} ns a byte: ${figure(billed / plain)}x`;
  return row(title, ms.bill, last.peakMb, `Plain CSV: ${figure(plain)} ns a byte`, result, 'within 2x');
}

async function alone(title, shape, count, verdict, target) {
  const files = await writeBoth(shape, count);
  const last = {};
  const { ms } = await inTurn({ ms: () => Object.assign(last, tallyset(...files)) }, 1);
  return row(title, ms, last.peakMb, '', verdict(last), target);
}

const shaped = (title, name) => () => againstDuckDb(`1M, ${title}`, SHAPES[name], MILLION, '1.5x');

const CASES = {
  '1M': () => againstDuckDb('1M rows a side, 6 columns', SHAPES.plain, MILLION, '2x'),
  '10M': () => againstDuckDb('10M rows a side', SHAPES.plain, 10 * MILLION, '3x, in a third of the memory'),
  quoted: shaped('every cell quoted, CRLF', 'quoted'),
  wide: shaped('27 columns with Chinese text', 'wide'),
  composite: shaped('composite key', 'composite'),
  gzip: shaped('gzip', 'gzip'),
  narrow: shaped('3 short columns', 'narrow'),
  notes: shaped('free text with quotes and line breaks', 'notes'),
  semicolons: shaped('semicolons and decimal commas', 'semicolons'),
  thousands: shaped('quoted amounts with thousands separators', 'thousands'),
  wechat: () => bill('1M, WeChat bill', 'wechat'),
  alipay: () => bill('1M, Alipay bill in its zip', 'alipay.zip'),
  async small() {
    const files = await writeBoth(SHAPES.plain, 100);
    writeFileSync(join(folder, 'empty.cjs'), '');
    const ms = await inTurn(
      { ours: () => tallyset(...files), empty: () => node([join(folder, 'empty.cjs')]) },
      21,
    );
    const { peakMb } = tallyset(...files);
    return row(
      '100 rows',
      ms.ours,
      peakMb,
      `Empty Node: ${figure(ms.empty)} ms`,
      `${figure(ms.ours)} ms`,
      `${figure(2 * ms.empty + 50)} ms`,
    );
  },
  strangers: () =>
    alone(
      '1M, nothing in common',
      SHAPES.strangers,
      MILLION,
      ({ summary }) => summary.hints[0].message,
      '1 GB, and a hint',
    ),
  '100M': () =>
    alone(
      '100M rows a side',
      SHAPES.plain,
      100 * MILLION,
      ({ differences }) => {
        assert.equal(differences, planted(100 * MILLION));
        return 'the planted differences';
      },
      '10 GB, 900 s',
    ),
};

const named = process.argv.slice(2);
const rows = [];
for (const name of named.length > 0 ? named : Object.keys(CASES).filter((name) => name !== '100M'))
  rows.push(await CASES[name]());
printTable('Reconciling files: whole processes, rows shuffled, 1% differing', rows);
