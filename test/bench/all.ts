import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

// `npm run bench` runs every benchmark, and `npm run bench -- watch --full` runs one with its own arguments.
const [chosen, ...args] = process.argv.slice(2);
const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'all.ts')
  .map((file) => file.slice(0, -3));

if (chosen && !all.includes(chosen))
  throw new Error(`There is no benchmark "${chosen}". Choose from: ${all.join(', ')}.`);

console.log(`Node ${process.versions.node}, ${cpus().length} ${process.arch} cores\n`);
for (const name of chosen ? [chosen] : all) {
  const script = [join(import.meta.dirname, `${name}.ts`), ...args];
  const loader = join(import.meta.dirname, '../../infra/lua-loader.ts');
  if (spawnSync(process.execPath, ['--import', loader, ...script], { stdio: 'inherit' }).status !== 0)
    process.exitCode = 1;
}
