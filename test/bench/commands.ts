import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildCli } from '../../infra/build/cli.ts';
import { buildFunctions } from '../../infra/build/functions.ts';
import { freePort } from '../../infra/local/loopback.ts';
import { startStack } from '../../infra/local/stack.ts';
import { range } from '../../shared/lists.ts';
import { tallyset } from '../support/cli.ts';
import { figure, printTable } from './support/measure.ts';
import { SHAPES, writeOrders } from './support/order-files.ts';
import { writeLines } from './support/orders.ts';

// Each command once, as a whole process, against the local stack.
const SIZES = { small: { orders: 200, lines: 100 }, large: { orders: 1_000_000, lines: 100_000 } };

const cwd = mkdtempSync(join(tmpdir(), 'tallyset-bench-'));
await Promise.all([buildCli(), buildFunctions()]);
const stack = await startStack({ port: await freePort(), apiKey: 'bench', dataDir: cwd });
const env = { TALLYSET_URL: stack.url, TALLYSET_KEY: 'bench' };
const rows = {};

const accessLine = (index) =>
  `10.${index % 200}.${(index >> 8) % 256}.1 - - [30/Dec/2026:10:00:00 +0000] "GET /posts/${index % 997}?n=${index} HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"\n`;
const policyLine = (index) =>
  index % 10 ? `g, user${index}, role${index - (index % 10)}\n` : `p, role${index}, doc${index}, read\n`;

async function timeCommands(name, { orders, lines }) {
  const column = `${figure(orders)} orders or ${figure(lines)} lines, ms`;
  async function time(title, args, input) {
    const start = performance.now();
    const { status, stdout, stderr } = await tallyset(args.split(' '), { env, cwd, input });
    assert(status < 2, stderr);
    rows[title] = { Command: `\`${title}\``, ...rows[title], [column]: performance.now() - start };
    return stdout;
  }

  for (const side of ['ours', 'theirs']) await writeOrders(cwd, SHAPES.plain, orders, side);
  await writeLines(join(cwd, 'profile.json'), ['{}']);
  await writeLines(join(cwd, 'access.log'), range(lines).map(accessLine));
  await writeLines(join(cwd, 'policy.csv'), range(lines).map(policyLine));
  const site = { method: 'PUT', headers: { authorization: 'Bearer bench' }, body: '{"timeZone":"UTC"}' };
  await fetch(`${stack.url}/v1/traffic/${name}`, site);

  await time('key', 'key shop counter:read');
  await time('inspect', 'inspect ours.csv');
  await time('reconcile', 'reconcile ours.csv theirs.csv');
  await time('profile', `profile ${name} profile.json`);
  for (const side of ['ours', 'theirs']) await time('push', `push ${name} 2026-12-30 ${side} ${side}.csv`);
  await time('run', `run ${name} 2026-12-30`);
  const listed = await time('differences list', `differences list ${name}`);
  await time('differences resolve', `differences resolve ${name} - --reason timed`, listed);
  await time('month', `month ${name} 2026-12`);
  await time('policy import', `policy import policy.csv --tenant ${name}`);
  await time('policy export', `policy export --tenant ${name}`);
  await time('traffic import', `traffic import ${name} access.log`);
}

try {
  for (const [name, size] of Object.entries(SIZES)) await timeCommands(name, size);
  printTable('Commands', Object.values(rows));
} finally {
  await stack.stop();
  rmSync(cwd, { recursive: true });
}
