import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { tallyset } from '../support/cli.ts';
import { serve } from '../support/serve.ts';
import { useBackend } from '../support/suite.ts';
import { openApi } from './api.ts';

const api = openApi(await useBackend());
const suite = await serve(api.handler);
const cwd = mkdtempSync(join(tmpdir(), 'tallyset-'));
afterAll(async () => {
  await suite.stop();
  rmSync(cwd, { recursive: true });
});

const policy = (args, input) => tallyset(['policy', ...args], { env: suite.env, cwd, input });
const FILE = 'p, clerk, ledger, read\ng, Jörg, clerk\n';

test('a policy goes in after a dry run, and comes out the same', async () => {
  writeFileSync(join(cwd, 'in.csv'), FILE, 'latin1');
  const importing = ['import', 'in.csv', '--tenant', 'acme', '--encoding', 'latin1'];
  expect((await policy([...importing, '--dry-run'])).stdout).toBe(
    'Would replace acme: 1 role, 1 user, 1 rule, 1 link\n',
  );
  expect(await api.allows('Jörg', 'read:ledger', '?tenant=acme')).toBe(false);
  expect(JSON.parse((await policy([...importing, '--json'])).stdout).tenants).toMatchObject([
    { tenant: 'acme' },
  ]);
  await policy(['export', '--tenant', 'acme', '--out', 'out.csv']);
  expect(readFileSync(join(cwd, 'out.csv'), 'utf8')).toBe(FILE);

  const full = await policy(['export', '--tenant', 'acme', '--format', 'full']);
  expect((await policy(['import', '-'], full.stdout)).status).toBe(0);
  expect(await api.allows('Jörg', 'read:ledger')).toBe(true);
});

test('a refused file exits 2 and names its line', async () => {
  expect(await policy(['import', '-'], `${FILE}g, clerk, clerk`)).toEqual({
    status: 2,
    stdout: '',
    stderr: 'tallyset: Line 3: clerk would inherit itself, in a cycle. Nothing was imported.\n',
  });
});
