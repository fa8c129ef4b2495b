import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ROOT } from '../../infra/build/functions.ts';
import { execute } from '../support/cli.ts';

const scratch = mkdtempSync(join(tmpdir(), 'tallyset-install-'));
afterAll(() => rmSync(scratch, { recursive: true }));

// Without the checkout's own Node, a user's machine is left with whichever it has: 20 under CI.
const PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'))),
  PATH,
};

async function npm(cwd, ...args) {
  const { status, stdout, stderr } = await execute('npm', args, { cwd, env });
  expect(status, stderr).toBe(0);
  return stdout;
}

async function expectToReconcile(name, source) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{}');
  await npm(cwd, 'install', source);
  const [ours, theirs, profile] = ['orders.csv', 'wechat.csv', 'profile.json'].map((file) =>
    join(ROOT, 'samples', file),
  );
  const args = ['reconcile', ours, theirs, '--profile', profile, '--json'];
  const { status, stdout, stderr } = await execute(join(cwd, 'node_modules/.bin/tallyset'), args, {
    cwd,
    env,
  });
  expect(status, stderr).toBe(1);
  expect(JSON.parse(stdout).differences).toEqual({ onlyOurs: 1, onlyTheirs: 1, mismatch: 2, duplicate: 1 });
}

test('the packed command installs in an empty folder and reconciles', async () => {
  const [{ filename, files }] = JSON.parse(
    await npm(ROOT, 'pack', '--json', '--ignore-scripts', '--pack-destination', scratch),
  );
  const extras = files.map(({ path }) => path).filter((path) => !path.startsWith('dist/cli/'));
  expect(extras.sort()).toEqual(['LICENSE', 'README.md', 'package.json']);
  await expectToReconcile('packed', join(scratch, filename));
});

test('the last commit installs from a git URL and reconciles', { timeout: 600_000 }, () =>
  expectToReconcile('cloned', `git+file://${ROOT}`),
);
