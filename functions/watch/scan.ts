import { deliver } from './delivery.ts';
import { awaitedKey, progressKey, scanLeaseKey } from './keys.ts';
import { TURN_MS } from './limits.ts';
import { takeTurn } from './pass.ts';
import { parseProgress, readProgress } from './progress.ts';
import type { WatchServices } from './services.ts';
import type { Watch } from './watches.ts';

/** This leaves time for one very large member and a webhook that does not answer, within API Gateway's 30 s. */
const SCAN_MS = 8000;
const LEASE_POLL_MS = 100;
/** How long a caller who was told to call again is remembered. */
const AWAITED_SECONDS = 60;

/** Works towards the end of a pass that began after the caller first asked. A repeat may name that pass. */
export async function scan(
  services: WatchServices,
  watch: Watch,
  caller: string,
  namedPass?: number,
): Promise<{ complete: boolean; pass: number }> {
  const { redis, now, randomId, sleep } = services;
  const deadline = now() + SCAN_MS;
  const awaited = awaitedKey(redis, watch.id, caller);
  const [[json = null, holder], [, remembered]] = await redis.pipeline<[(string | null)[], string[]]>([
    ['MGET', progressKey(redis, watch.id), scanLeaseKey(redis, watch.id)],
    ['ZRANGE', awaited, -1, -1, 'WITHSCORES'],
  ]);
  // Callers who share an API key cannot be told apart. Each waits for the latest pass that any of them awaits,
  // and removes the earliest record.
  if (remembered) await redis.call(['ZPOPMIN', awaited]);
  let progress = parseProgress(watch, json);
  // The lease's holder may have begun a pass that it has not stored yet.
  const firstNewPass = progress.passes + (progress.pass || holder ? 2 : 1);
  const pass = Math.min(firstNewPass, namedPass ?? Number(remembered ?? firstNewPass));

  while (progress.passes < pass && now() < deadline) {
    const afterTurn = await takeTurn(services, watch, ({ passes }) => passes < pass);
    // A job that polls without a pause never leaves the lease free, but its passes serve as well.
    if (!afterTurn) await sleep(LEASE_POLL_MS);
    progress = afterTurn ?? (await readProgress(services, watch));
  }
  const complete = progress.passes >= pass;
  if (!complete) {
    await redis.pipeline([
      ['ZADD', awaited, pass, randomId()],
      ['EXPIRE', awaited, AWAITED_SECONDS],
    ]);
  }
  await deliver(services, watch, progress.logEnd, now() + TURN_MS);
  return { complete, pass };
}
