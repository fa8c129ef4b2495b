import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

export const ROOT: string = join(import.meta.dirname, '../..');

/** The entries that a function's folder may have: for API Gateway, and for EventBridge. */
const ENTRIES = ['handler.ts', 'job.ts'];

export const LAMBDA_BUNDLE: BuildOptions = {
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  // Keeps what is imported on demand, such as ioredis, out of a cold start.
  splitting: true,
  outExtension: { '.js': '.mjs' },
  loader: { '.lua': 'text' },
  // The AWS SDK's CommonJS build does not load as ESM, and CommonJS libraries need `require`.
  mainFields: ['module', 'main'],
  banner: { js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url);" },
};

/** Bundles each entry of a function by itself, and returns the folder that holds `handler.mjs` or `job.mjs`. */
export async function buildFunction(name: string): Promise<string> {
  const outdir = join(ROOT, 'dist/functions', name);
  await rm(outdir, { recursive: true, force: true });
  const entries = ENTRIES.map((entry) => join(ROOT, 'functions', name, entry)).filter(existsSync);
  await Promise.all(entries.map((entry) => build({ ...LAMBDA_BUNDLE, entryPoints: [entry], outdir })));
  return outdir;
}
