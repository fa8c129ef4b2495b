import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

// `npm run bench` runs every benchmark, and `npm run bench -- counter --full` runs one with its flags.
const args = process.argv.slice(2);
const [flags, chosen] = [
  args.filter((arg) => arg.startsWith('-')),
  args.filter((arg) => !arg.startsWith('-')),
];
const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'all.ts')
  .map((file) => file.slice(0, -3));

const unknown = chosen.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);

console.log(`Node ${process.versions.node}, ${cpus().length} ${process.arch} cores\n`);
for (const name of chosen.length > 0 ? chosen : all) {
  const script = [join(import.meta.dirname, `${name}.ts`), ...flags];
  const loader = join(import.meta.dirname, '../../infra/lua-loader.ts');
  if (spawnSync(process.execPath, ['--import', loader, ...script], { stdio: 'inherit' }).status !== 0)
    process.exitCode = 1;
}
