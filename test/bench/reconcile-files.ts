// npm run bench -- reconcile-files [CASE...]. The case `100M` runs only when named, and needs 17 GB of disk.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildCli } from '../../infra/build/cli.ts';
import { KEPT_INPUTS, keep } from './support/kept-inputs.ts';
import { figure, inTurn, printTable } from './support/measure.ts';
import {
  SHAPES,
  withManyColumns,
  writeBill,
  writeOrders,
  writeOrderWorkbook,
} from './support/order-files.ts';
import { planted } from './support/orders.ts';

const MILLION = 1_000_000;
const folder = mkdtempSync(join(tmpdir(), 'tallyset-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
const cli = await buildCli(join(folder, 'cli'));
// Linux's own figure for the peak is used where there is one, because `maxRSS` starts from that of the parent process.
const peakHook = join(folder, 'peak.cjs');
writeFileSync(
  peakHook,
  `const fs = require('fs');
  const status = () => (process.platform === 'linux' ? fs.readFileSync('/proc/self/status', 'utf8') : '');
  process.on('exit', () => fs.writeSync(3, ' ' + (/VmHWM:\\s*(\\d+)/.exec(status())?.[1] ?? process.resourceUsage().maxRSS)));`,
);
// As plain JavaScript, so that the peer does not pay for stripping types.
const peer = join(import.meta.dirname, 'node_modules/duckdb-join.mjs');
writeFileSync(peer, readFileSync(new URL('./support/duckdb-join.ts', import.meta.url)));

function spawnNode(args) {
  const { status, output } = spawnSync(process.execPath, ['-r', peakHook, ...args], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return { status, stdout: output[1], stderr: output[2], peakMb: Number(output[3].split(' ').at(-1)) / 1024 };
}

function node(args) {
  const result = spawnNode(args);
  assert([0, 1].includes(result.status) && !result.stderr.includes('Error'), result.stderr);
  return result;
}

const reconcileArgs = (...args) => [cli, 'reconcile', ...args, '--json', '--out', join(folder, 'report')];

function tallyset(...args) {
  const { stdout, peakMb } = node(reconcileArgs(...args));
  const summary = JSON.parse(stdout);
  return {
    summary,
    peakMb,
    differences: Object.values(summary.differences).reduce((sum, count) => sum + count),
  };
}

const writeBoth = (name, count, shape = SHAPES[name]) =>
  keep(`${name}-${count}`, async (kept) => [
    await writeOrders(kept, shape, count, 'ours'),
    await writeOrders(kept, shape, count, 'theirs'),
  ]);
const keysIn = (path, pattern) =>
  [...readFileSync(path, 'utf8').matchAll(pattern)].map(([, key]) => key.replace('|', ',')).sort();
const describe = (ms, peakMb) => `${figure(ms / 1000)} s, ${figure(peakMb)} MB`;
const row = (input, ms, peakMb, other, result, target) => ({
  Input: input,
  Tallyset: describe(ms, peakMb),
  'Compared with': other,
  Result: result,
  Target: target,
});

async function againstDuckDb(title, name, count, target) {
  const [ours, theirs] = await writeBoth(name, count);
  const { key = ['order_no'], options, columns: fills } = SHAPES[name];
  const columns = Object.fromEntries(Object.entries(fills).map(([column, [type]]) => [column, type]));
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
    count > MILLION || name === 'strangers' ? 3 : 5,
  );
  const found = keysIn(join(folder, 'report/differences.csv'), /^(?:only\w+|mismatch),([^,]+)/gm);
  const peerKey = key.length > 1 ? /^(\d+,SO\d+),/gm : /^((?:[ot]?SO)?\d+),/gm;
  assert.deepEqual(found, keysIn(out, peerKey));
  assert(found.length >= planted(count));
  const result = `${figure(ms.duck / ms.ours)}x the speed, ${figure(last.ours.peakMb / last.duck.peakMb)} of the memory`;
  return row(
    title,
    ms.ours,
    last.ours.peakMb,
    `DuckDB: ${describe(ms.duck, last.duck.peakMb)}`,
    result,
    target,
  );
}

async function bill(title, provider) {
  const [ours, theirs] = await writeBoth('plain', MILLION);
  const { path, bytes } = await keep(provider, (kept) => writeBill(kept, provider, MILLION));
  const last = {};
  const ms = await inTurn({
    plain: () => tallyset(ours, theirs),
    bill: () => Object.assign(last, tallyset(ours, path)),
  });
  assert.equal(last.differences, planted(MILLION));
  const [plain, billed] = [
    (1e6 * ms.plain) / (statSync(ours).size + statSync(theirs).size),
    (1e6 * ms.bill) / (statSync(ours).size + bytes),
  ];
  const result = `${figure(billed)} ns a byte: ${figure(billed / plain)}x`;
  return row(title, ms.bill, last.peakMb, `Plain CSV: ${figure(plain)} ns a byte`, result, 'within 2x');
}

async function timeOnce(run) {
  const last = {};
  const { ms } = await inTurn({ ms: () => Object.assign(last, run()) }, 1);
  return { ...last, ms };
}

/** Runs once, with no peer, and requires this many differences. */
async function alone(title, args, differences, target) {
  const run = await timeOnce(() => tallyset(...args));
  assert.equal(run.differences, differences);
  return row(title, run.ms, run.peakMb, '', `${figure(differences)} differences`, target);
}

/** Times a day on which a third of the keys need the rules. `change` rewrites every third row of theirs. */
async function withRules(title, name, change, flags, count) {
  const [ours, original] = await writeBoth(name, MILLION);
  const theirs = join(folder, 'theirs.csv');
  const lines = readFileSync(original, 'utf8').trimEnd().split('\n');
  writeFileSync(theirs, lines.map((line, at) => (at % 3 === 1 ? change(line) : line)).join('\n'));
  const last = {};
  const { ms } = await inTurn({ ms: () => Object.assign(last, tallyset(ours, theirs, ...flags)) }, 3);
  assert(count(last.summary) > 0.32 * MILLION);
  return row(`1M, a third ${title}`, ms, last.peakMb, '', `${figure(count(last.summary))} keys`, '');
}

const unchanged = (line) => line;
const twice = (line) => `${line}\n${line}`;
function inTwoParts(line) {
  const cells = line.split(',');
  const cents = Math.round(100 * cells[2]);
  const half = Math.trunc(cents / 2);
  return [half, cents - half].map((part) => cells.with(2, (part / 100).toFixed(2))).join('\n');
}

const shaped = (title, name) => () => againstDuckDb(`1M, ${title}`, name, MILLION, '1.3x');

const CASES = {
  '1M': () => againstDuckDb('1M rows a side, 6 columns', 'plain', MILLION, '1.7x; the goal is 2x'),
  '10M': () => againstDuckDb('10M rows a side', 'plain', 10 * MILLION, '2.7x, in a third of the memory'),
  quoted: shaped('every cell quoted, CRLF', 'quoted'),
  wide: shaped('27 columns with Chinese text', 'wide'),
  composite: shaped('composite key', 'composite'),
  gzip: shaped('gzip', 'gzip'),
  narrow: shaped('3 short columns', 'narrow'),
  notes: shaped('free text with quotes and line breaks', 'notes'),
  uneven: shaped('uneven rows with quoted line breaks', 'uneven'),
  semicolons: shaped('semicolons and decimal commas', 'semicolons'),
  thousands: shaped('quoted amounts with thousands separators', 'thousands'),
  third: () => againstDuckDb('1M, a third differing', 'third', MILLION, '0.7x'),
  strangers: () => againstDuckDb('1M, nothing in common', 'strangers', MILLION, '0.5x'),
  tolerated: () =>
    withRules('within the tolerance', 'third', unchanged, ['--tolerance', '0.01'], (one) => one.tolerated),
  repeated: () => withRules('paid twice', 'plain', twice, [], (one) => one.differences.duplicate),
  grouped: () => withRules('paid in two parts', 'plain', inTwoParts, ['--group'], (one) => one.grouped),
  jsonl: () => againstDuckDb('1M of JSON Lines', 'jsonl', MILLION, '1x'),
  wechat: () => bill('1M, WeChat bill', 'wechat'),
  alipay: () => bill('1M, Alipay bill in its zip', 'alipay.zip'),
  async small() {
    const files = await writeBoth('plain', 100);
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
  async files() {
    const [ours, theirs] = await writeBoth('plain', 2000);
    const [header, ...lines] = readFileSync(theirs, 'utf8').trimEnd().split('\n');
    const paths = lines.map((_, at) => join(folder, `${at}.csv`));
    for (const [at, path] of paths.entries()) writeFileSync(path, `${header}\n${lines[at]}\n`);
    return alone('2,000 files of one row', [ours, ...paths], planted(2000), '200 MB');
  },
  async 'read-xlsx'() {
    const [ours] = await writeBoth('four', MILLION);
    const theirs = await keep('workbook', (kept) => writeOrderWorkbook(kept, SHAPES.four, MILLION, 'theirs'));
    return alone('Reading 1M rows of XLSX', [ours, theirs], planted(MILLION), '6 s, 500 MB');
  },
  async 'write-xlsx'() {
    const files = await writeBoth('allDiffer', 100_000);
    const title = 'Writing 100,000 differences of 33 columns to XLSX';
    return alone(title, [...files, '--xlsx'], 100_000, '13 s, 500 MB');
  },
  async heap() {
    const files = await writeBoth('long', 300_000);
    const run = await timeOnce(() => spawnNode(['--max-old-space-size=512', ...reconcileArgs(...files)]));
    assert([1, 2].includes(run.status), run.stderr);
    const title = '300,000 rows of 1.1 KB that all differ, with a 512 MB heap';
    return row(title, run.ms, run.peakMb, '', run.status === 1 ? 'A report' : run.stderr.trim(), 'No abort');
  },
  async columns() {
    const runs = [];
    for (const count of [400, 1600]) {
      const files = await writeBoth(`columns${count}`, 200, withManyColumns(count));
      runs.push(await timeOnce(() => tallyset(...files)));
    }
    const [few, many] = runs;
    const result = `${figure(many.ms / few.ms)}x the time`;
    const title = '200 rows that differ in 1,600 columns';
    return row(
      title,
      many.ms,
      many.peakMb,
      `400 columns: ${describe(few.ms, few.peakMb)}`,
      result,
      'at most 4x',
    );
  },
  '100M': async () =>
    alone(
      '100M rows a side',
      await writeBoth('plain', 100 * MILLION),
      planted(100 * MILLION),
      '10 GB, 900 s',
    ),
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(CASES, name));
assert(
  unknown === undefined,
  `There is no case "${unknown}". The cases are ${Object.keys(CASES).join(', ')}.`,
);
const rows = [];
for (const name of named.length > 0 ? named : Object.keys(CASES).filter((name) => name !== '100M'))
  rows.push(await CASES[name]());
printTable('Reconciling files: whole processes, rows shuffled, 1% differing unless it says otherwise', rows);
process.stderr.write(`The inputs are kept for the next run in ${KEPT_INPUTS}.\n`);
