import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../../infra/build/functions.ts';

/** Runs a program to its end, whatever its exit status. `input` is its standard input. */
export function execute(program, args, { input, ...options } = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Runs the built command, with no environment but `env`. */
export const tallyset = (args, options) =>
  execute(process.execPath, [join(ROOT, 'dist/cli/tallyset.js'), ...args], { env: {}, ...options });
