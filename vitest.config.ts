import { defineConfig, type Plugin } from 'vitest/config';
import { loadLuaModule } from './infra/lua.ts';

const loadIfLua = (path: string): string | undefined =>
  path.endsWith('.lua') ? loadLuaModule(path) : undefined;

const lua: Plugin = {
  name: 'lua',
  load: loadIfLua,
  // Vitest caches a module by its own file's content, and would miss a change to a script's includes.
  configureVitest: ({ defineCacheKeyGenerator }) => defineCacheKeyGenerator(({ id }) => loadIfLua(id)),
};

const [ALL, LONG, PEERS] = ['test/**/*.test.ts', 'test/**/*.long.test.ts', '**/node_modules/**'];
const NOT_ABOUT_TRANSPORT = ['test/{infra,suite}/**', 'test/reconcile/{cli,match,read,report}/**'];

/** What `vitest run --mode NAME` runs. */
const MODES = {
  // Sharing a process between files saves a fifth of the time. CI isolates them, so that none depends on another.
  test: { include: [ALL], exclude: [PEERS, LONG], isolate: Boolean(process.env.CI) },
  long: { include: [LONG], exclude: [PEERS] },
  cluster: { include: [ALL], exclude: [PEERS, LONG, ...NOT_ABOUT_TRANSPORT] },
};

export default defineConfig(({ mode }) => ({
  plugins: [lua],
  test: {
    ...MODES[mode],
    globalSetup: 'test/support/build.ts',
    reporters: ['default', './test/support/skip-reporter.ts'],
    maxWorkers: '100%',
    testTimeout: 300_000,
    hookTimeout: 120_000,
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      POWERTOOLS_LOG_LEVEL: 'SILENT',
      ...(mode === 'cluster' && { TEST_TRANSPORT: 'cluster' }),
    },
  },
}));
