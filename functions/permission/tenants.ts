import { DAY_MS } from '../../shared/calendar.ts';
import type { Page, PageRequest } from '../../shared/paging.ts';
import { type KeyListPosition, type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import type { Services } from '../../shared/services.ts';
import { buildAuditArgs, type Requester } from './audit.ts';
import * as keys from './keys.ts';
import { removeUnusedRules } from './large-rules.ts';
import { DELETED_AUDIT_DAYS } from './limits.ts';
import type { Subject } from './lines.ts';
import { deleteTenantScript } from './scripts.ts';
import { editSubject } from './subjects.ts';

/** What TTL answers for a key that does not expire. */
const NO_EXPIRY = -1;

/** Every tenant has an audit trail from its first change on. The trail expires only if the tenant was deleted. */
async function keepExisting({ redis }: Services, tenants: string[]): Promise<string[]> {
  const ttls = await redis.pipeline<number[]>(tenants.map((tenant) => ['TTL', keys.auditKey(redis, tenant)]));
  return tenants.filter((tenant, index) => ttls[index] === NO_EXPIRY && tenant !== keys.SHARED_TENANT);
}

/** With `only`, the list has at most that tenant. */
export async function listTenants(
  services: Services,
  paging: PageRequest<KeyListPosition>,
  only: string | undefined,
): Promise<Page<string, KeyListPosition>> {
  const { redis } = services;
  const { items, next } =
    only === undefined
      ? await new Keyspace(redis, keys.allAuditsPattern(redis)).list(paging, keys.tenantOfKey)
      : { items: [only], next: null };
  return { items: await keepExisting(services, items), next };
}

/** Returns false if there was no such tenant. */
export async function deleteTenant(
  services: Services,
  tenant: string,
  requester: Requester,
): Promise<boolean> {
  const { redis } = services;
  const deleted = await deleteTenantScript(redis, {
    keys: [keys.auditKey(redis, tenant), keys.revisionKey(redis, tenant), ...keys.policyKeys(redis, tenant)],
    args: { ...buildAuditArgs(services, requester), auditSeconds: (DELETED_AUDIT_DAYS * DAY_MS) / 1000 },
    idempotency: requester.idempotency,
  });
  return deleted === 1;
}

/** Does one short part of removing a user from every tenant, or from the one that is given. */
export function eraseUser(
  services: Services,
  { user, tenant, cursor }: { user: string; tenant?: string; cursor?: KeyScanPosition },
  requester: Requester,
): Promise<{ removed: number; next: KeyScanPosition | null }> {
  const { redis, now } = services;
  const subject: Subject = { kind: 'user', name: user };
  const shard = keys.shardOf(subject);

  return new Keyspace(redis, keys.shardPattern(redis, tenant, shard)).eraseFromSome(
    now,
    cursor,
    async (found) => {
      const linkKeys = [...new Set(found.filter((key) => key.endsWith(':links')))];
      const holdsUser = await redis.pipeline<number[]>(linkKeys.map((key) => ['HEXISTS', key, user]));
      const tenants = linkKeys.filter((_, index) => holdsUser[index]).map(keys.tenantOfKey);
      for (const each of tenants) await editSubject(services, each, subject, { clear: 'subject' }, requester);
      // An edit that failed may have left a copy of the user's rules.
      for (const key of found.filter((each) => each.endsWith(':unused-rules')))
        await removeUnusedRules(services, keys.tenantOfKey(key), shard);
      return tenants.length;
    },
  );
}
