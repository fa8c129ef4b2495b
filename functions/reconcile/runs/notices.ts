import { DAY_MS } from '../../../shared/calendar.ts';
import { Fault } from '../../../shared/fault.ts';
import { pairs } from '../../../shared/redis/redis.ts';
import { describeError, logWithMetrics } from '../../../shared/telemetry.ts';
import { composeMessage } from '../chat/messages.ts';
import type { Notice } from '../chat/notice.ts';
import { sendChatMessage } from '../chat/send.ts';
import { outboxKey } from '../keys.ts';
import { readProfile, type StoredProfile } from '../profiles.ts';
import type { JobServices } from '../services.ts';
import { findChatConnection } from '../sources/connections/settings.ts';
import { createStampedId } from '../storage/ids.ts';
import type { QueuedNotice } from './queue.ts';
import { readRecentDays } from './recent-days.ts';

/** `update` is for a day that people were told of before, and `none` if nothing that they were told has changed. */
export type ChatNews = 'first' | 'update' | 'none';

/** A notice in the outbox, with those who have still to get it. */
type StoredNotice = Notice & { at: number; chats?: string[]; isUpdate?: boolean; isWebhookDone?: boolean };

/** Makes one attempt, and says whether the chat took the message. */
type TellChat = (name: string, notice: StoredNotice) => Promise<boolean>;

const RETRY_FOR_MS = 3 * DAY_MS;

/** Undefined if there is nobody to tell. */
export function prepareNotice(
  { now, randomId, sendWebhook }: JobServices,
  profile: StoredProfile | undefined,
  notice: Notice,
  news: ChatNews = 'first',
): QueuedNotice | undefined {
  const chats = news === 'none' ? [] : [...new Set(profile?.settings.notify)];
  if (!sendWebhook && chats.length === 0) return undefined;
  const stored: StoredNotice = { ...notice, at: now(), chats, isUpdate: news === 'update' };
  return { noticeId: createStampedId(now(), randomId()), notice: JSON.stringify(stored) };
}

async function openChats(services: JobServices, profileName: string): Promise<TellChat> {
  const { now, publicUrl, loadConnections } = services;
  const profile = await readProfile(services, profileName);
  const { notify = [], language = 'en' } = profile?.settings ?? {};
  // A message that says that storage is down must go out even though the overdue days cannot be listed.
  const days = profile ? await readRecentDays(services, profile, now()).catch(() => []) : [];
  const overdue = days
    .filter((day) => day.isOverdue)
    .map(({ date, inputs }) => ({ date, awaited: inputs.awaited }));

  let connections: ReturnType<typeof loadConnections> | undefined;
  const failing = new Set<string>();
  return async (name, notice) => {
    if (!notify.includes(name)) return true;
    if (failing.has(name)) return false;
    try {
      connections ??= loadConnections();
      const message = composeMessage(notice, notice.isUpdate === true, { language, publicUrl, overdue });
      await sendChatMessage(findChatConnection(await connections, name), message, now());
      return true;
    } catch (error) {
      // Nobody can be told in chat that chat is failing, so this counts towards the deployment's alarm.
      const cause = error instanceof Fault && { cause: error.message };
      logWithMetrics('notify', 0, true, {
        profile: profileName,
        connection: name,
        ...describeError(error),
        ...cause,
      });
      failing.add(name);
      return false;
    }
  };
}

/**
 * Sends the outbox, oldest first. A receiver that fails gets no more this time, and holds up no other. The next job
 * sends it what it missed.
 */
export async function sendNotices(services: JobServices, profile: string): Promise<void> {
  const { redis, now, sendWebhook } = services;
  const outbox = outboxKey(redis, profile);
  const notices = pairs(await redis.call<string[]>(['HGETALL', outbox]))
    .map(([id, json]) => ({ id, notice: JSON.parse(json) as StoredNotice }))
    .sort((a, b) => a.notice.at - b.notice.at);

  let tellChat: TellChat | undefined;
  let isWebhookUp = true;
  for (const { id, notice } of notices) {
    const isExpired = now() - notice.at >= RETRY_FOR_MS;
    let isWebhookDone = isExpired || notice.isWebhookDone === true;
    if (!isWebhookDone && isWebhookUp) {
      isWebhookUp =
        (await sendWebhook?.({ id, type: notice.type, at: notice.at, data: notice.data })) ?? true;
      isWebhookDone = isWebhookUp;
    }
    const chats: string[] = [];
    for (const name of isExpired ? [] : (notice.chats ?? [])) {
      tellChat ??= await openChats(services, profile);
      if (!(await tellChat(name, notice))) chats.push(name);
    }

    if (isWebhookDone && chats.length === 0) await redis.call(['HDEL', outbox, id]);
    else if (isWebhookDone !== Boolean(notice.isWebhookDone) || chats.length < (notice.chats?.length ?? 0))
      await redis.call(['HSET', outbox, id, JSON.stringify({ ...notice, chats, isWebhookDone })]);
  }
}
