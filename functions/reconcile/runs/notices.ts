import { DAY_MS } from '../../../shared/calendar.ts';
import { pairs } from '../../../shared/redis/redis.ts';
import type { WebhookMessage } from '../../../shared/webhook.ts';
import { outboxKey } from '../keys.ts';
import type { JobServices } from '../services.ts';
import { stampedId } from '../storage/paths.ts';

type Notice = Omit<WebhookMessage, 'id'> & { at: number };
type Type = `reconcile.${'run' | 'period'}.${'done' | 'failed'}` | 'reconcile.statement.overdue';

const KEPT_MS = 3 * DAY_MS;

export const NO_NOTICE: [id: string, json: string] = ['', ''];

/** A notice for the outbox, which is written with the change that it tells of. */
export function noticeOf(
  { now, randomId, sendWebhook }: JobServices,
  type: Type,
  data: object,
): [id: string, json: string] {
  const notice: Notice = { type, data, at: now() };
  return sendWebhook ? [stampedId(now(), randomId()), JSON.stringify(notice)] : NO_NOTICE;
}

/** Sends the outbox, oldest first, until the receiver fails. The next job tries again. */
export async function sendNotices({ redis, now, sendWebhook }: JobServices, profile: string): Promise<void> {
  if (!sendWebhook) return;
  const outbox = outboxKey(redis, profile);
  const notices = pairs(await redis.call<string[]>(['HGETALL', outbox])).map(([id, json]) => ({
    id,
    ...(JSON.parse(json) as Notice),
  }));
  for (const { at, ...message } of notices.sort((a, b) => a.at - b.at)) {
    if (now() - at < KEPT_MS && !(await sendWebhook(message))) return;
    await redis.call(['HDEL', outbox, message.id]);
  }
}
