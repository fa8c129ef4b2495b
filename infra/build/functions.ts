import { existsSync, readdirSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type BuildOptions, build, type OutputFile, type Plugin } from 'esbuild';
import type { FunctionDefinition } from '../../shared/definition.ts';
import { loadLuaModule } from '../lua.ts';
import { consolePagePlugin } from './console.ts';
import { upstashWithoutCommands } from './upstash.ts';

export const ROOT: string = join(import.meta.dirname, '../..');

const locateSource = (name: string, entry: string): string => join(ROOT, 'functions', name, `${entry}.ts`);

export const FUNCTIONS: string[] = readdirSync(join(ROOT, 'functions')).filter((name) =>
  existsSync(locateSource(name, 'handler')),
);

/** `handler` serves API Gateway, and `job` serves EventBridge. */
type Entry = 'handler' | 'job';

const luaPlugin: Plugin = {
  name: 'lua',
  setup: ({ onLoad }) => onLoad({ filter: /\.lua$/ }, ({ path }) => ({ contents: loadLuaModule(path) })),
};

const BUNDLE: BuildOptions = {
  bundle: true,
  minify: true,
  platform: 'node',
  format: 'esm',
  // Keeps what is imported on demand, such as ioredis or XLSX, out of a cold start.
  splitting: true,
  entryNames: '[name]',
  plugins: [luaPlugin, upstashWithoutCommands, consolePagePlugin],
  // The AWS SDK's CommonJS build does not load as ESM, and CommonJS libraries need `require`.
  mainFields: ['module', 'main'],
  banner: {
    js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);",
  },
};

export const LAMBDA_BUNDLE: BuildOptions = {
  ...BUNDLE,
  target: 'node24',
  outExtension: { '.js': '.mjs' },
};

/** For what users install, which runs on their own Node. */
export const PACKAGE_BUNDLE: BuildOptions = {
  ...BUNDLE,
  target: 'node20',
  inject: [join(import.meta.dirname, 'node20.ts')],
};

/** Imported late, because Node can load their Lua only once the loader is registered. */
export async function loadDefinitions(): Promise<readonly FunctionDefinition[]> {
  await import('../lua-loader.ts');
  return (await import('../../functions/index.ts')).definitions;
}

/** Only here can `meta` be given the other functions' routes, since no function imports another. */
async function buildConstants(name: string): Promise<Record<string, string>> {
  if (name !== 'meta') return {};
  const { buildOpenApi } = await import('../../shared/http/openapi.ts');
  return { OPENAPI_JSON: JSON.stringify(JSON.stringify(buildOpenApi(await loadDefinitions()))) };
}

/** Writing empties a file for a moment, and another stack of this checkout may be loading it. */
async function writeIfChanged({ path, contents }: OutputFile): Promise<void> {
  const earlier = await readFile(path).catch(() => undefined);
  if (!earlier?.equals(contents)) await writeFile(path, contents);
}

/** Returns the folder that is deployed, which holds `handler.mjs` or `job.mjs`. */
export async function buildFunction(name: string, entry: Entry = 'handler'): Promise<string> {
  const bundle = entry === 'job' ? `${name}-job` : name;
  const outdir = join(ROOT, 'dist/functions', bundle);
  const workers = bundle === 'reconcile-job' ? [locateSource(name, 'threads/worker')] : [];
  const { outputFiles } = await build({
    ...LAMBDA_BUNDLE,
    entryPoints: [locateSource(name, entry), ...workers],
    outdir,
    write: false,
    // On Lambda the job is a function of its own, and files are kept in S3, so neither of these is ever loaded.
    external: ['*/folder.ts', ...(entry === 'handler' ? ['*/create-job.ts'] : [])],
    define: await buildConstants(name),
  });
  await mkdir(outdir, { recursive: true });
  await Promise.all(outputFiles.map(writeIfChanged));
  return outdir;
}

export function buildFunctions(): Promise<string[]> {
  const builds = FUNCTIONS.flatMap((name) =>
    (['handler', 'job'] as const)
      .filter((entry) => existsSync(locateSource(name, entry)))
      .map((entry) => buildFunction(name, entry)),
  );
  return Promise.all(builds);
}
