import { Fault, type FaultKind } from '../../../shared/fault.ts';
import type { Services } from '../../../shared/services.ts';
import type { AllOrNone, Done, Refused } from '../replies.ts';
import type { Refusal } from '../scripts.ts';

const PROBLEMS: Record<Refusal, [kind: FaultKind, code: string, message: string]> = {
  noCounter: ['notFound', 'no_such_counter', 'There is no such counter in this group.'],
  noTicket: ['notFound', 'no_such_id', 'This counter has no hold or sale with that id.'],
  actorRequired: ['invalid', 'actor_required', 'This counter has a limit for each actor, so name the actor.'],
  belowMin: ['conflict', 'below_min', 'The value would fall below min.'],
  aboveMax: ['conflict', 'above_max', 'The value, with what is held, would rise above max.'],
  actorLimit: ['conflict', 'actor_limit', 'The actor would pass the perActor limit.'],
  outOfRange: ['conflict', 'out_of_range', 'The count would pass 2^53 - 1, beyond which JSON is not exact.'],
  held: ['conflict', 'hold_not_confirmed', 'The hold is not confirmed, so release it instead.'],
  lapsed: ['conflict', 'hold_lapsed', 'The hold has lapsed.'],
  sold: ['conflict', 'hold_confirmed', 'The hold is confirmed, so refund it instead.'],
  released: ['conflict', 'hold_released', 'The hold has been released.'],
  refunded: ['conflict', 'already_refunded', 'The sale has been refunded.'],
  refundClosed: ['conflict', 'refund_closed', 'The time for refunding this sale is over.'],
};

export const codeOf = (refusal: Refusal): string => PROBLEMS[refusal][1];

export function faultOf({ outcome, name, value, resetsAt }: Refused, { now }: Services): Fault {
  const [kind, code, message] = PROBLEMS[outcome];
  if (!resetsAt) return new Fault(kind, code, message, { name, value });
  const retryAfterSeconds = Math.max(1, Math.ceil((Date.parse(resetsAt) - now()) / 1000));
  return new Fault('tooMany', code, message, { name, value, resetsAt, retryAfterSeconds });
}

export function linesOrFault(result: AllOrNone, services: Services): [Done, ...Done[]] {
  if (result.outcome !== 'done') throw faultOf(result, services);
  return result.lines as [Done, ...Done[]];
}
