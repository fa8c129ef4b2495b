import { claimIdempotencyKey, forStep } from '../../shared/redis/idempotency.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import type { Services } from '../../shared/services.ts';
import { type Address, batchKey, makeTicketId, ticketKeys } from './keys.ts';
import { type AllOrNone, type Applied, type Refused, toAllOrNone, toResult } from './results.ts';
import { runScript, runScriptByGroup, type ScriptCall } from './run.ts';
import { type ChangeArgs, changeEachScript, changeTogetherScript } from './scripts.ts';

/** A change to one counter's value. */
export interface Change extends Address {
  /** An adjustment records no sale, and counts against no actor. */
  kind: 'increment' | 'decrement' | 'hold' | 'adjust';
  /** The number to add, which is negative to take. */
  delta: number;
  /** How long a hold lasts, or how long a counter lasts if this change creates it. */
  seconds?: number;
  actor?: string;
}

/**
 * Only an increment creates a counter. One that names an actor expects a `perActor` rule, which a new counter
 * would not have, so it must not bring back a counter that has expired. In a purchase the actor is the buyer
 * of the other items, so there it may still start a tally of orders.
 */
const mayCreate = ({ kind, actor }: Change, inPurchase: boolean): boolean =>
  kind === 'increment' && (actor === undefined || inPurchase);

function buildCall(
  redis: Redis,
  changes: readonly Change[],
  options: { nextUuid: () => string; inPurchase: boolean; idempotency?: Idempotency },
): ScriptCall<ChangeArgs> {
  const keys: string[] = [];
  const values: ChangeArgs['changes'] = [];
  for (const change of changes) {
    const { kind, delta, seconds = '', actor } = change;
    const id = makeTicketId(options.nextUuid(), actor);
    keys.push(...ticketKeys(redis, change, id));
    values.push(kind, delta, seconds, actor ?? '', id, mayCreate(change, options.inPurchase) ? 1 : '');
  }
  return { keys, args: { changes: values }, idempotency: options.idempotency };
}

/**
 * Applies all of the changes or none. They must be for different counters of one group, and for one actor.
 * The holds or sales that they make share one id.
 */
export async function changeTogether(
  services: Services,
  changes: readonly Change[],
  idempotency?: Idempotency,
): Promise<AllOrNone> {
  const uuid = services.randomId();
  const inPurchase = changes.some(({ kind }) => kind === 'decrement');
  const call = buildCall(services.redis, changes, { nextUuid: () => uuid, inPurchase, idempotency });
  return toAllOrNone(await runScript(services, changeTogetherScript, call), changes);
}

/** Applies or refuses each change by itself. Each part has its own receipt, so a repeat does only what is left. */
export async function changeEach(
  services: Services,
  changes: readonly Change[],
  idempotency?: Idempotency,
): Promise<(Applied | Refused)[]> {
  const { redis, randomId } = services;
  if (idempotency) await claimIdempotencyKey(redis, batchKey(redis, idempotency.id), idempotency);
  const rows = await runScriptByGroup(services, changeEachScript, changes, (part, index) =>
    buildCall(redis, part, {
      nextUuid: randomId,
      inPurchase: false,
      idempotency: forStep(idempotency, index),
    }),
  );
  return rows.map((row, index) => toResult(row, changes[index]!.name));
}
