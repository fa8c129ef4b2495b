import { spawnSync } from 'node:child_process';

/** Runs once before all tests, since some of them use the built command and bundles. */
export function setup() {
  if (spawnSync(process.execPath, ['infra/build/all.ts'], { stdio: 'inherit' }).status !== 0)
    throw new Error('The build failed');
}
