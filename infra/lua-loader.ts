import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';

// Lets Node run the functions' sources unbundled: `node --import ./infra/lua-loader.ts script.ts`.
registerHooks({
  load(url, context, next) {
    if (!url.endsWith('.lua')) return next(url, context);
    const source = `export default ${JSON.stringify(readFileSync(new URL(url), 'utf8'))}`;
    return { format: 'module', source, shortCircuit: true };
  },
});
