import { addDays } from '../../../shared/calendar.ts';
import type { Redis } from '../../../shared/redis/redis.ts';
import type { Command } from '../../../shared/redis/transport.ts';
import { indexKey, resolutionsKey } from '../keys.ts';
import { RETENTION_DAYS } from '../limits.ts';
import type { Owner } from '../runs/owner.ts';
import { applyChanges, changeOf, readHistories } from './changes.ts';
import { dateOfId, idPrefix, keyDigestOfId, type Recorded } from './difference.ts';
import { latestDays } from './store.ts';

const AT_A_TIME = 1000;

/** Forgets some of the oldest cleared and resolved differences. Nothing that is open is ever forgotten. */
export async function prune(redis: Redis, owner: Owner, today: string): Promise<void> {
  const { profile } = owner;
  const [latest] = await redis.call<string[]>(latestDays(redis, profile, 0));
  if (!latest) return;
  // A ledger of long ago, being worked on now, is left whole.
  const cutoff = addDays(latest < today ? latest : today, -RETENTION_DAYS);
  const oldest = (index: 'cleared' | 'resolved'): Command => [
    'ZRANGEBYLEX',
    indexKey(redis, profile, index),
    '-',
    `(${idPrefix(cutoff)}`,
    'LIMIT',
    0,
    AT_A_TIME,
  ];
  const [cleared, resolved] = await redis.pipeline<[string[], string[]]>([
    oldest('cleared'),
    oldest('resolved'),
  ]);

  const isResolved = new Set(resolved);
  // A counterpart goes with the record that it clears, or it would be found wanting.
  const isOld = ({ id, date, counterpartDate }: Recorded): boolean =>
    isResolved.has(id) || (counterpartDate !== undefined && (date < cutoff || counterpartDate < cutoff));
  const histories = await readHistories(redis, profile, [
    ...new Set([...cleared, ...resolved].map(keyDigestOfId)),
  ]);
  const changes = [...histories].map(([keyDigest, before]) =>
    changeOf(
      keyDigest,
      before,
      before.filter((difference) => !isOld(difference)),
    ),
  );
  await applyChanges(redis, owner, changes);

  if (resolved.length === 0) return;
  await redis.pipeline(
    [...Map.groupBy(resolved, dateOfId)].map(([date, ids]) => [
      'HDEL',
      resolutionsKey(redis, profile, date),
      ...ids,
    ]),
  );
  await redis.call(['ZREM', indexKey(redis, profile, 'resolved'), ...resolved]);
}
