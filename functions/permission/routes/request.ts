import { Fault } from '../../../shared/fault.ts';
import type { Caller, RouteRequest } from '../../../shared/http/route.ts';
import type { Services } from '../../../shared/services.ts';
import { MAX_LINKS, MAX_RULES } from '../limits.ts';
import type { Subject } from '../subject.ts';
import { type Edit, type EditResult, edit } from '../subjects.ts';

export type TenantRequest = RouteRequest<unknown, { tenant?: string }>;

export function requireTenant(caller: Caller, tenant: string): string {
  if (caller.tenant === undefined || caller.tenant === tenant) return tenant;
  throw new Fault('forbidden', 'wrong_tenant', `This key is bound to the tenant ${caller.tenant}.`);
}

export const tenantOf = ({ caller, query }: TenantRequest): string =>
  requireTenant(caller, query.tenant ?? caller.tenant ?? 'default');

export const noSuchRole = (role: string): Fault =>
  new Fault('notFound', 'no_such_role', `There is no role ${role}.`);

function refusalOf({ outcome, roles }: EditResult, { name }: Subject): Fault | undefined {
  switch (outcome) {
    case 'changed':
    case 'unchanged':
      return undefined;
    case 'notFound':
    case 'unknownRole':
      return noSuchRole(roles[0] ?? name);
    case 'cycle':
      return new Fault(
        'conflict',
        'cycle',
        `A role may not inherit itself: ${[name, ...roles].join(' > ')}.`,
      );
    case 'tooManyRules':
      return new Fault('conflict', 'too_many_rules', `${name} would have more than ${MAX_RULES} rules.`);
    case 'tooManyLinks':
      return new Fault('conflict', 'too_many_roles', `${name} would lead to more than ${MAX_LINKS} links.`);
    case 'tenantFull':
      return new Fault('conflict', 'tenant_full', 'This tenant has no room for more names, grants or rules.');
  }
}

/** `action` is what the audit trail calls it. */
export async function applyEdit(
  services: Services,
  request: TenantRequest,
  action: string,
  subject: Subject,
  change: Edit,
): Promise<{ changed: boolean }> {
  const origin = { apiKey: request.caller.name, action, idempotency: request.idempotency };
  const result = await edit(services, tenantOf(request), subject, change, origin);
  const refusal = refusalOf(result, subject);
  if (refusal) throw refusal;
  return { changed: result.outcome === 'changed' };
}
