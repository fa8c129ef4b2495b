import { hash } from 'node:crypto';
import { range } from '../../shared/lists.ts';
import { key } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';

/** Counters of one group can change together. The group defaults to the counter's own name. */
export interface Address {
  name: string;
  group?: string;
}

/** Part of the stored format. */
const ACTOR_BUCKETS = 128;
const UUID_LENGTH = 36;

export const groupOf = ({ name, group }: Address): string => group ?? name;

export const counterKey = (redis: Redis, address: Address): string =>
  key(redis, ['counter', groupOf(address)], 'counter', address.name);

export const bucketOf = (actor: string | undefined): number =>
  actor === undefined ? 0 : hash('sha256', actor, 'buffer')[0]! % ACTOR_BUCKETS;

export const actorsKey = (counter: string, bucket: number): string => `${counter}:actors:${bucket}`;

/** Every key that lives as long as the counter does. */
export function lastingKeys(redis: Redis, address: Address): [counter: string, ...buckets: string[]] {
  const counter = counterKey(redis, address);
  return [counter, ...range(ACTOR_BUCKETS).map((bucket) => actorsKey(counter, bucket))];
}

/** It ends in the actor's bucket, because the script that settles a ticket must declare that key. */
export const ticketId = (uuid: string, actor: string | undefined): string => `${uuid}-${bucketOf(actor)}`;

export function lineKeys(
  redis: Redis,
  address: Address,
  id: string,
): [counter: string, bucket: string, ticket: string] {
  const counter = counterKey(redis, address);
  return [
    counter,
    actorsKey(counter, Number(id.slice(UUID_LENGTH + 1))),
    key(redis, ['counter', groupOf(address)], 'ticket', address.name, id),
  ];
}

/** Never written: a batch's Idempotency-Key is claimed beside it. */
export const batchKey = (redis: Redis, id: string): string => key(redis, ['counter', 'batch', id], 'batch');
