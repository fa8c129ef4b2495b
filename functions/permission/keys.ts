import { hash } from 'node:crypto';
import { key } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import type { Subject } from './lines.ts';

// A tenant's roles are one shard, and its users are spread over sixteen more. All have the same three keys.

export const ROLE_SHARD = 'roles';
export const USER_SHARDS: string[] = [...'0123456789abcdef'].map((digit) => `users-${digit}`);
export const SHARDS: string[] = [ROLE_SHARD, ...USER_SHARDS];

export const shardOf = ({ kind, name }: Subject): string =>
  kind === 'role' ? ROLE_SHARD : `users-${hash('sha1', name)[0]}`;

export type ShardKeys = [links: string, rules: string, index: string];

const tagOf = (tenant: string): string[] => ['permission', tenant];

const threeKeys = (redis: Redis, tenant: string, ...parts: [string, ...string[]]): ShardKeys => [
  key(redis, tagOf(tenant), ...parts, 'links'),
  key(redis, tagOf(tenant), ...parts, 'rules'),
  key(redis, tagOf(tenant), ...parts, 'index'),
];

export const shardKeys = (redis: Redis, tenant: string, shard: string): ShardKeys =>
  threeKeys(redis, tenant, shard);

/** Where an import builds a shard, out of sight of checks. */
export const stagedKeys = (redis: Redis, tenant: string, importId: string, shard: string): ShardKeys =>
  threeKeys(redis, tenant, 'import', importId, shard);

export const revisionKey = (redis: Redis, tenant: string): string => key(redis, tagOf(tenant), 'revision');

export const auditKey = (redis: Redis, tenant: string): string => key(redis, tagOf(tenant), 'audit');
