import pLimit, { type LimitFunction } from 'p-limit';
import { MINUTE_MS } from '../../shared/calendar.ts';
import { warn } from '../../shared/telemetry.ts';
import { deliver } from './delivery.ts';
import { takeTurn } from './pass.ts';
import { type Progress, readProgress } from './progress.ts';
import type { WatchServices } from './services.ts';
import { checkPrefix, deletions, findWatch, listWatches, type Watch } from './watches.ts';

const RETRY_MS = 1000;
/** This bounds memory, since each turn holds a page of values. */
const TURNS_AT_ONCE = 4;

interface Invocation {
  services: WatchServices;
  startedAt: number;
  endsAt: number;
  limit: LimitFunction;
  /** Keeps a failure for the end, so that one failing watch does not stop the others. */
  fail: (error: unknown) => undefined;
}

function findDueTime({ intervalSeconds }: Watch, { pass, startedAt }: Progress, invokedAt: number): number {
  if (pass || startedAt === undefined) return invokedAt;
  const due = startedAt + intervalSeconds * 1000;
  if (intervalSeconds % 60 !== 0) return due;
  // Lambda bills for waiting, so an interval of whole minutes is served by the nearest invocation.
  return due < invokedAt + MINUTE_MS / 2 ? invokedAt : Number.POSITIVE_INFINITY;
}

/** Returns a function that delivers the log in the background, so that a slow receiver never delays a pass. */
function createDeliverer({
  services,
  endsAt,
  fail,
}: Invocation): (watch: Watch, logEnd: number) => Promise<void> {
  let newestId = 0;
  let round: Promise<void> | undefined;
  async function deliverAll(watch: Watch): Promise<void> {
    for (let triedId = 0; triedId < newestId; ) {
      triedId = newestId;
      await deliver(services, watch, triedId, endsAt).catch(fail);
      if (services.now() >= endsAt) break;
    }
    round = undefined;
  }
  return (watch, logEnd) => {
    newestId = logEnd;
    round ??= deliverAll(watch);
    return round;
  };
}

async function pollWatch(invocation: Invocation, listed: Watch): Promise<void> {
  const { services, startedAt, endsAt, limit, fail } = invocation;
  const { now, sleep } = services;
  const deliverUpTo = createDeliverer(invocation);
  let watch = listed;
  let progress = await readProgress(services, watch);
  let delivered = deliverUpTo(watch, progress.logEnd);

  async function takeTurnIfDue(): Promise<Progress | 'over' | undefined> {
    const current = await findWatch(services, listed.name);
    if (current?.id !== listed.id || now() >= endsAt) return 'over';
    watch = current;
    return takeTurn(services, current, (latest) => findDueTime(current, latest, startedAt) <= now());
  }

  for (let due = findDueTime(watch, progress, startedAt); Math.max(due, now()) < endsAt; ) {
    const waitMs = due - now();
    if (waitMs > 0) await sleep(waitMs);
    const afterTurn = await limit(takeTurnIfDue).catch(fail);
    if (afterTurn === 'over') break;
    progress = afterTurn ?? progress;
    if (afterTurn) delivered = deliverUpTo(watch, progress.logEnd);
    due = afterTurn ? findDueTime(watch, progress, startedAt) : now() + RETRY_MS;
  }
  await delivered;
}

/** One invocation of the job: polls every watch, or `only` one, for as long as any is due within the minute. */
export async function poll(services: WatchServices, only?: string): Promise<void> {
  const failures: unknown[] = [];
  const startedAt = services.now();
  const invocation: Invocation = {
    services,
    startedAt,
    endsAt: startedAt + MINUTE_MS,
    limit: pLimit(TURNS_AT_ONCE),
    fail: (error) => void failures.push(error),
  };
  const watches = (await listWatches(services)).filter(({ name, id, prefix }) => {
    const refusal = checkPrefix(services, prefix);
    if (refusal) warn('watch not polled', { watchId: id, refusal });
    return !refusal && (only ?? name) === name;
  });
  const tasks = watches.map((watch) => pollWatch(invocation, watch));
  if (only === undefined) tasks.push(deletions.resume(services, () => invocation.endsAt - services.now()));
  await Promise.all(tasks.map((task) => task.catch(invocation.fail)));
  if (failures.length > 0) throw failures[0];
}
