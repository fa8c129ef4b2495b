import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, expect, test } from 'vitest';
import { ROOT } from '../../infra/build/functions.ts';
import { startBackend } from '../support/backend.ts';
import { execute } from '../support/cli.ts';
import { startProxy } from '../support/proxy.ts';
import { useBackend } from '../support/suite.ts';
import { expectApplicationToRun } from './application.ts';

// The programs here connect to one node, so a cluster will not do.
const backend = await useBackend('rest');
const cwd = mkdtempSync(join(tmpdir(), 'tallyset-package-'));
afterAll(() => rmSync(cwd, { recursive: true }));
for (const path of ['package.json', 'dist/library'])
  cpSync(join(ROOT, path), join(cwd, 'node_modules/tallyset', path), { recursive: true });

test('a strict TypeScript program compiles against the package, and runs both ways', () =>
  expectApplicationToRun(cwd, backend));

test.each([
  ['esm', 'mjs'],
  ['cjs', 'cjs'],
])('tallyset/counter bundles as %s without the other functions', async (format, extension) => {
  const contents = `
    import { connect } from 'tallyset/counter';
    const tally = connect({ redisUrl: process.argv[2] });
    tally.incrementCounter({ name: '${format}' }).then(({ value }) => console.log(String(value))).then(tally.close);`;
  const outfile = join(cwd, `bundle.${extension}`);
  const { warnings } = await build({
    stdin: { contents, resolveDir: cwd },
    bundle: true,
    platform: 'node',
    format,
    outfile,
  });
  expect(warnings).toEqual([]);
  expect(readFileSync(outfile, 'utf8')).not.toMatch(
    /\/v1\/(reconcile|permissions|traffic|sign-in|watches|sets|follows|feed)|S3Client/,
  );
  const redisUrl = backend.nodes[0]?.url ?? backend.url;
  expect(await execute(process.execPath, [outfile, redisUrl], { env: {} })).toMatchObject({
    stdout: '1\n',
    stderr: '',
  });
});

test('a CommonJS bundle, which cannot find the worker, reconciles large files on one thread', async () => {
  const contents = `
    import { reconcile } from 'tallyset/reconcile';
    const side = (amount) => [{ content: 'order_no,amount\\nA,' + amount + '\\n'.repeat(3e6) }];
    reconcile({ ours: side(1), theirs: side(2) }).then(({ differences }) => console.log(String(differences.mismatch)));`;
  const outfile = join(cwd, 'reconcile.cjs');
  const options = { bundle: true, platform: 'node', format: 'cjs', logLevel: 'error' };
  await build({ ...options, stdin: { contents, resolveDir: cwd }, outfile });
  expect(await execute(process.execPath, [outfile], { env: {} })).toMatchObject({
    stdout: '1\n',
    stderr: '',
  });
});

test('the built client sends a write to Upstash once, even when its reply is lost', async ({
  onTestFinished,
}) => {
  const rest = await startBackend('rest');
  const proxy = await startProxy(rest.url);
  onTestFinished(() => proxy.stop().then(rest.stop));
  const { connect } = await import(join(ROOT, 'dist/library/counter.js'));
  const tally = connect({ redisUrl: proxy.url });
  await tally.incrementCounter({ name: 'views' });
  proxy.fault = () => 'drop';
  await expect(tally.incrementCounter({ name: 'views' })).rejects.toMatchObject({
    code: 'redis_unavailable',
  });
  proxy.fault = () => undefined;
  expect((await tally.getCounter({ name: 'views' })).value).toBe(2);
});
