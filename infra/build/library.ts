import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { FUNCTIONS, loadDefinitions, PACKAGE_BUNDLE, ROOT } from './functions.ts';
import { writeProfileSchema } from './profile-schema.ts';

const LIBRARY = join(ROOT, 'library');

/** Meta describes the whole suite, so it cannot be imported alone. */
const SINGLE_FUNCTIONS = FUNCTIONS.filter((name) => name !== 'meta');

/** The source of `tallyset/NAME`. A function's definition is the only export of its definition.ts. */
const writeEntrySource = (name: string): string => `
  import * as definition from '../functions/${name}/definition.ts';
  import { connectTo } from './connect.ts';
  export { isProblem, isProblemOf, TallysetError } from './error.ts';
  ${name === 'reconcile' ? "export { init, reconcile } from './reconcile.ts';" : ''}
  export const connect = (options) => connectTo(Object.values(definition), options);`;

const functionEntries: Plugin = {
  name: 'function-entries',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^function:/ }, ({ path }) => ({ path: path.split(':')[1], namespace: 'function' }));
    onLoad({ filter: /./, namespace: 'function' }, ({ path }) => ({
      contents: writeEntrySource(path),
      resolveDir: LIBRARY,
    }));
  },
};

async function writeTypes(outdir: string): Promise<void> {
  const definitions = await loadDefinitions();
  const { writeEntryTypes, writeSharedTypes } = await import('./library-types.ts');
  await cp(join(LIBRARY, 'types'), outdir, { recursive: true });
  await cp(join(LIBRARY, 'options.ts'), join(outdir, 'options.d.ts'));
  await writeFile(join(outdir, 'types.d.ts'), writeSharedTypes(definitions));
  await writeFile(join(outdir, 'index.d.ts'), writeEntryTypes());
  for (const name of SINGLE_FUNCTIONS) await writeFile(join(outdir, `${name}.d.ts`), writeEntryTypes(name));
}

/** Builds `tallyset` and each `tallyset/NAME`, with their types. They need nothing but Node 20 or later. Returns their folder. */
export async function buildLibrary(): Promise<string> {
  const outdir = join(ROOT, 'dist/library');
  await build({
    ...PACKAGE_BUNDLE,
    entryPoints: {
      index: join(LIBRARY, 'index.ts'),
      worker: join(ROOT, 'functions/reconcile/threads/worker.ts'),
      ...Object.fromEntries(SINGLE_FUNCTIONS.map((name) => [name, `function:${name}`])),
    },
    outdir,
    plugins: [functionEntries, ...PACKAGE_BUNDLE.plugins!],
    // Users read the library's names in their stack traces.
    minify: false,
    minifySyntax: true,
    // A user may bundle this again as CommonJS, which has no import.meta. Only Node's own modules are required.
    banner: { js: PACKAGE_BUNDLE.banner!.js!.replace('import.meta.url', 'process.execPath') },
  });
  await writeTypes(outdir);
  await writeFile(join(outdir, 'profile.schema.json'), writeProfileSchema());
  return outdir;
}
