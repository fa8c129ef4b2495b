import { pairs, type Redis } from '../../../shared/redis/redis.ts';
import type { Idempotency } from '../../../shared/redis/script.ts';
import { fileNamesKey, queueKey } from '../keys.ts';
import { RETENTION_DAYS } from '../limits.ts';
import { type DaySource, formatSourceId } from '../model/sides.ts';
import { markDone } from '../scripts.ts';
import type { ApiServices } from '../services.ts';
import { inputPath, NO_TRADES } from '../storage/paths.ts';

const [ONLY_ASK, DONE] = [0, 1] as const;

const toPath = ({ profile, date, sourceId }: DaySource, file: string): string =>
  inputPath(profile.name, date, sourceId, file);

/** Skips a request that was already applied, so that a late retry cannot undo a newer change. Redis keeps the receipt. */
async function writeOnce(
  { redis }: ApiServices,
  { profile }: DaySource,
  idempotency: Idempotency | undefined,
  write: () => Promise<void>,
): Promise<void> {
  if (!idempotency) return write();
  const keys: [string] = [queueKey(redis, profile.name)];
  const wasDone = await markDone(redis, { keys, args: [ONLY_ASK], idempotency });
  if (wasDone) return;
  await write();
  await markDone(redis, { keys, args: [DONE], idempotency });
}

export const createUploadLink = (
  { storage }: ApiServices,
  target: DaySource,
  file: string,
): Promise<string> => storage.link('PUT', toPath(target, file));

export const removeFile = (
  services: ApiServices,
  target: DaySource,
  file: string,
  idempotency?: Idempotency,
): Promise<void> =>
  writeOnce(services, target, idempotency, () => services.storage.remove(toPath(target, file)));

export const markNoTrades = (
  services: ApiServices,
  target: DaySource,
  idempotency?: Idempotency,
): Promise<void> =>
  writeOnce(services, target, idempotency, () =>
    services.storage.write(toPath(target, NO_TRADES), 'text/plain', ['No trades.\n']),
  );

/** A file is usually stored as `upload`, so that another replaces it. This keeps its original name for reports. */
export async function rememberFileName(
  redis: Redis,
  { profile, date, sourceId }: DaySource,
  file: string,
  originalName: string | undefined,
): Promise<void> {
  const key = fileNamesKey(redis, profile.name, date);
  const folder = formatSourceId(sourceId);
  if (originalName === undefined) await redis.call(['HDEL', key, `${folder}/${file}`]);
  else {
    await redis.call(['HSET', key, `${folder}/${file}`, `${folder}/${originalName}`]);
    await redis.call(['EXPIRE', key, RETENTION_DAYS * 86_400]);
  }
}

/** From a file's label in storage to the label that reports show. */
export const readFileLabels = async (
  redis: Redis,
  profile: string,
  date: string,
): Promise<Map<string, string>> =>
  new Map(pairs(await redis.call<string[]>(['HGETALL', fileNamesKey(redis, profile, date)])));
