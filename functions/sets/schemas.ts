import * as v from 'valibot';
import { batch, name, text } from '../../shared/http/fields.ts';
import { MAX_BATCH, MAX_MEMBER_LENGTH } from './limits.ts';

export const params = v.strictObject({ name });
export const group = v.optional(name, 'default');
export const query = v.strictObject({ group });

export const member = text(MAX_MEMBER_LENGTH);
export const members = v.strictObject({ members: batch(member, MAX_BATCH) });

export const change = v.object({ changed: v.number(), size: v.number() });
export const someMembers = v.object({ members: v.array(v.string()) });
export const expiry = v.object({ expiresInSeconds: v.nullable(v.number()) });
