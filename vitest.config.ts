import { defineConfig, type Plugin } from 'vitest/config';

const luaAsText: Plugin = {
  name: 'lua-as-text',
  transform: (source, path) => (path.endsWith('.lua') ? `export default ${JSON.stringify(source)}` : null),
};

export default defineConfig({
  plugins: [luaAsText],
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { AWS_EC2_METADATA_DISABLED: 'true', POWERTOOLS_LOG_LEVEL: 'SILENT' },
  },
});
