import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './functions.ts';

/** Builds the `tallyset` command, which needs nothing but Node 20 or later. Returns the path of its entry. */
export async function buildCli(outdir = join(ROOT, 'dist/cli')): Promise<string> {
  await build({
    entryPoints: [join(ROOT, 'infra/cli/tallyset.ts'), join(ROOT, 'functions/reconcile/match/worker.ts')],
    outdir,
    entryNames: '[name]',
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    // Other commands, zip and XLSX load only when they are used.
    splitting: true,
    loader: { '.lua': 'text' },
    mainFields: ['module', 'main'],
    banner: {
      js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);",
    },
  });
  return join(outdir, 'tallyset.js');
}

if (import.meta.main) await buildCli();
