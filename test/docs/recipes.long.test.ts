// The recipes of CONTRIBUTING.md are followed word for word, in a copy of the source.
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROOT } from '../../infra/build/functions.ts';
import { execute } from '../support/cli.ts';
import { parsePage } from './markdown.ts';

const NOT_SOURCE = ['.git', '.data', '.serverless', 'dist', 'node_modules', 'reports'];

const copy = mkdtempSync(join(tmpdir(), 'tallyset-recipes-'));
afterAll(() => rmSync(copy, { recursive: true, maxRetries: 5 }));

const steps = parsePage('CONTRIBUTING.md').blocks.filter(({ options }) => options.file);
const read = (path) => readFileSync(join(copy, path), 'utf8');

/** A reader must be able to tell where each part of a diff goes, so its old lines must occur exactly once. */
function applyDiff(text, { code, where }) {
  let changed = `\n${text}`;
  for (const part of code.split('@@\n')) {
    const lines = part.split('\n').slice(0, -1);
    const textWithout = (sign) =>
      lines
        .filter((line) => line[0] !== sign)
        .map((line) => `\n${line.slice(1)}`)
        .join('');
    const around = changed.split(textWithout('+'));
    expect(around, `${where} must fit in one place`).toHaveLength(2);
    changed = around.join(textWithout('-'));
  }
  return changed.slice(1);
}

async function run(program, ...args) {
  const PATH = [dirname(process.execPath), join(copy, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  const env = { PATH, NO_COLOR: '1', AWS_EC2_METADATA_DISABLED: 'true' };
  const { status, stdout, stderr } = await execute(program, args, { cwd: copy, env });
  expect(status, stdout + stderr).toBe(0);
}

beforeAll(async () => {
  for (const name of readdirSync(ROOT).filter((name) => !NOT_SOURCE.includes(name)))
    cpSync(join(ROOT, name), join(copy, name), {
      recursive: true,
      filter: (path) => !path.endsWith('node_modules'),
    });
  // Each package is linked by itself, so that the tools keep their caches in the copy.
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((name) => !/^\.(?!bin$)/.test(name)))
    symlinkSync(join(ROOT, 'node_modules', name), join(copy, 'node_modules', name));

  for (const step of steps) {
    const { file } = step.options;
    writeFileSync(join(copy, file), step.language === 'diff' ? applyDiff(read(file), step) : step.code);
  }
  await run('node', '--import', './infra/lua-loader.ts', 'infra/docs/generate.ts');
});

test('the code is formatted, and its types are right', async () => {
  const sources = steps.map(({ options }) => options.file).filter((file) => /\.tsx?$/.test(file));
  await run('biome', 'check', '--error-on-warnings', '--vcs-enabled=false', ...sources);
  await run('tsc');
  await run('tsc', '-p', 'console');
});

test('the format is read, the rule matches, and the tour calls the route', async () => {
  const tests = steps.map(({ options }) => options.file).filter((file) => file.endsWith('.test.ts'));
  const reporters = ['--reporter=default', '--reporter=json', '--outputFile=results.json'];
  await run('vitest', 'run', ...reporters, ...tests, 'test/sets/docs.test.ts');
  expect(JSON.parse(read('results.json'))).toMatchObject({ numTotalTests: 3, numPassedTests: 3 });
});

test('the reference has the setting and the route', () => {
  expect(read('docs/reference/profile.md')).toContain('`dropsCents`');
  expect(read('docs/reference/routes/sets.md')).toContain('GET /v1/sets/{name}/has');
});
