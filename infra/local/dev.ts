import { join, resolve } from 'node:path';
import { optionalEnv } from '../../shared/environment.ts';
import { newApiKey } from '../../shared/http/api-keys.ts';
import { buildFunctions, ROOT } from '../build/functions.ts';
import { BUCKET } from './s3.ts';
import { startStack } from './stack.ts';

// Listening from the start, and to repeats, so that no signal ends this process before its children.
const interrupted = new Promise((stop) => process.on('SIGINT', stop).on('SIGTERM', stop));
const apiKey = optionalEnv('API_KEY') ?? newApiKey();
await buildFunctions();
const stack = await startStack({
  port: Number(optionalEnv('PORT') ?? 3000),
  apiKey,
  dataDir: resolve(optionalEnv('DATA_DIR') ?? join(ROOT, '.data')),
  redisUrl: optionalEnv('REDIS_URL'),
  env: process.env,
  onLog: (line) => line.startsWith('{') && console.log(line),
}).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});

console.log(`Tallyset is up. Ctrl-C stops it.
  Redis: ${stack.redisNote}
  S3:    ${stack.s3Url}/${BUCKET}

export TALLYSET_URL=${stack.url} TALLYSET_KEY=${optionalEnv('API_KEY') ? '$API_KEY' : apiKey}
`);

const crashed = await Promise.race([interrupted.then(() => false), stack.exited.then(() => true)]);
await stack.stop();
if (crashed) console.error('The functions’ process ended.');
process.exit(Number(crashed));
