import type { Idempotency } from '../../../shared/redis/script.ts';
import { queueKey } from '../keys.ts';
import { markDone } from '../scripts.ts';
import type { ApiServices } from '../services.ts';
import type { Target } from '../slots.ts';
import { inputPath, NO_TRADES } from './paths.ts';

const pathOf = ({ profile, date, slot }: Target, file: string): string =>
  inputPath(profile.name, date, slot, file);

/** S3 keeps no receipts, so Redis does: a late repeat must not undo what has been done since. */
async function once(
  { redis }: ApiServices,
  { profile }: Target,
  idempotency: Idempotency | undefined,
  write: () => Promise<void>,
): Promise<void> {
  if (!idempotency) return write();
  const keys: [string] = [queueKey(redis, profile.name)];
  if (await markDone(redis, { keys, args: [0], idempotency })) return;
  await write();
  await markDone(redis, { keys, args: [1], idempotency });
}

export const uploadLink = ({ bucket }: ApiServices, target: Target, file: string): Promise<string> =>
  bucket.link('PUT', pathOf(target, file));

export const removeFile = (
  services: ApiServices,
  target: Target,
  file: string,
  idempotency?: Idempotency,
): Promise<void> => once(services, target, idempotency, () => services.bucket.remove(pathOf(target, file)));

export const markNoTrades = (
  services: ApiServices,
  target: Target,
  idempotency?: Idempotency,
): Promise<void> =>
  once(services, target, idempotency, () =>
    services.bucket.write(pathOf(target, NO_TRADES), 'text/plain', ['No trades.\n']),
  );
