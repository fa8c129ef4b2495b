import * as v from 'valibot';
import { integer, name, text } from '../../shared/http/fields.ts';
import { OMISSIONS } from './entry.ts';

const MIB = 1024 * 1024;

export const params = v.strictObject({ name });

export const settings = v.strictObject({
  prefix: text(200),
  intervalSeconds: v.optional(integer(1, 86_400), 60),
  retainBytes: v.optional(integer(1024, 64 * MIB), 32 * MIB),
});

export const watch = v.object({
  name: v.string(),
  prefix: v.string(),
  intervalSeconds: v.number(),
  retainBytes: v.number(),
});

export const status = v.object({
  ...watch.entries,
  /** False once the deployment no longer allows its prefix. */
  polled: v.boolean(),
  passes: v.number(),
  lastPassAt: v.nullable(v.string()),
  keys: v.number(),
  skippedKeys: v.number(),
  webhook: v.nullable(
    v.object({ pendingBytes: v.number(), failures: v.number(), retryAt: v.nullable(v.string()) }),
  ),
});

const value = v.nullable(
  v.union([
    v.string(),
    v.array(v.string()),
    v.array(v.object({ member: v.string(), score: v.union([v.number(), v.string()]) })),
    v.record(v.string(), v.string()),
  ]),
);

export const change = v.object({
  id: v.string(),
  key: v.string(),
  type: v.picklist(['created', 'updated', 'deleted']),
  at: v.string(),
  before: value,
  after: value,
  beforeType: v.optional(v.string()),
  afterType: v.optional(v.string()),
  beforeOmitted: v.optional(v.picklist(OMISSIONS)),
  afterOmitted: v.optional(v.picklist(OMISSIONS)),
});
