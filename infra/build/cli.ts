import { join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { PACKAGE_BUNDLE, ROOT } from './functions.ts';

const CLI_FOLDER = join(ROOT, 'dist/cli');

const WORKER = 'functions/reconcile/threads/worker.ts';

/** Leaves the reconcile command out of the main bundle, which then loads it from its own. */
const withoutReconcile: Plugin = {
  name: 'without-reconcile',
  setup({ onLoad, onResolve }) {
    onLoad({ filter: /[\\/]cli[\\/]commands[\\/]reconcile\.ts$/ }, () => ({
      contents: "export const { usage, run } = require('./reconcile.cjs');",
    }));
    onResolve({ filter: /^\.\/reconcile\.cjs$/ }, () => ({ external: true }));
  },
};

/** One file of CommonJS starts sooner than ES modules do. What is imported on demand is still run only then. */
const ONE_FILE: BuildOptions = {
  format: 'cjs',
  splitting: false,
  outExtension: { '.js': '.cjs' },
  supported: { 'dynamic-import': false },
  banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
  define: { 'import.meta.url': 'bundleUrl' },
};

/** Builds the `tallyset` command, which needs nothing but Node 20 or later. Returns the path of its entry. */
export async function buildCli(outdir: string = CLI_FOLDER): Promise<string> {
  const bundle = (entries: string[], options: BuildOptions = {}): Promise<unknown> =>
    build({ ...PACKAGE_BUNDLE, entryPoints: entries.map((entry) => join(ROOT, entry)), outdir, ...options });
  // Bundled with the other commands, reconcile would be split into dozens of shared files, and each delays its start
  // and that of its workers.
  await Promise.all([
    bundle(['cli/tallyset.ts', 'server/jobs/job-main.ts'], {
      plugins: [withoutReconcile, ...PACKAGE_BUNDLE.plugins!],
    }),
    bundle([WORKER]),
    bundle(['cli/commands/reconcile.ts', WORKER], ONE_FILE),
  ]);
  return join(outdir, 'tallyset.js');
}
