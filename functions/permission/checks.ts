import { chunks } from '../../shared/lists.ts';
import { sendInBatches } from '../../shared/redis/batch.ts';
import { defineCache } from '../../shared/redis/cache.ts';
import type { Services } from '../../shared/services.ts';
import { ROLE_SHARD, revisionKey, SHARED_TENANT, shardKeys, shardOf } from './keys.ts';
import { MAX_LINKS } from './limits.ts';
import { listCoveringPatterns } from './patterns.ts';
import type { Decision } from './schemas.ts';
import {
  type CheckArgs,
  checkPermissionsScript,
  checkSharedRolesScript,
  type ReachedSharedRole,
  type ScriptDecision,
} from './scripts.ts';
import { encodeSharedHolder } from './shared-roles.ts';

export interface Check {
  user: string;
  permission: string;
}

/** What a tenant's own rules say of a check, and the shared roles that may still change that. */
interface TenantAnswer {
  decision: Decision;
  sharedRoles: ReachedSharedRole[];
}

const CHECKS_PER_SCRIPT = 250;
const SCRIPT_BATCH = { limit: 20 };

/** The revision of the shared roles that each connection last saw. No decision and no role is ever cached. */
const revisionCache = defineCache<string>(1);

const shardOfCheck = ({ user }: Check): string => shardOf({ kind: 'user', name: user });

const buildArgs = ({ now }: Services, checks: readonly Check[]): CheckArgs => ({
  now: now(),
  maxLinks: MAX_LINKS,
  users: checks.map(({ user }) => user),
  patterns: checks.map(({ permission }) => listCoveringPatterns(permission).join('\t')),
});

/**
 * Runs a script for each batch of checks. A script that finds its batch too much work decides only the first checks,
 * and the rest are sent again in batches of that size. Each decision comes with the second value of its script's reply.
 */
async function runCheckScripts<Extra>(
  groups: readonly Check[][],
  send: (batches: Check[][]) => Promise<[ScriptDecision[], Extra][]>,
): Promise<Map<Check, [Decision, Extra]>> {
  const results = new Map<Check, [Decision, Extra]>();
  let waiting = groups.flatMap((group) => chunks(group, CHECKS_PER_SCRIPT));
  while (waiting.length > 0) {
    const replies = await sendInBatches(waiting, SCRIPT_BATCH, send);
    waiting = waiting.flatMap((batch, batchIndex) => {
      const [decided, extra] = replies[batchIndex]!;
      for (const [index, [reason, rule, via = []]] of decided.entries())
        results.set(batch[index]!, [{ allowed: reason === 'allowed', reason, rule, via }, extra]);
      return chunks(batch.slice(decided.length), decided.length);
    });
  }
  return results;
}

const isFinal = ({ reason }: Decision): boolean => reason === 'denied' || reason === 'too_many_roles';

async function askTenant(
  services: Services,
  tenant: string,
  checks: readonly Check[],
): Promise<TenantAnswer[]> {
  const { redis } = services;
  const [roleLinks, , roleIndex] = shardKeys(redis, tenant, ROLE_SHARD);
  const results = await runCheckScripts([...Map.groupBy(checks, shardOfCheck).values()], (batches) =>
    checkPermissionsScript.many(
      redis,
      batches.map((batch) => {
        const [links, , index] = shardKeys(redis, tenant, shardOfCheck(batch[0]!));
        return { keys: [roleLinks, roleIndex, links, index], args: buildArgs(services, batch) };
      }),
    ),
  );
  return checks.map((check) => {
    const [decision, holders] = results.get(check)!;
    const [, sharedRoles = []] = holders.find(([user]) => user === check.user) ?? [];
    return { decision, sharedRoles: isFinal(decision) ? [] : sharedRoles };
  });
}

/** A shared role's deny overrides the tenant's allow. Its allow counts only if the tenant has no rule. */
function combineDecisions({ decision, sharedRoles }: TenantAnswer, shared: Decision | undefined): Decision {
  if (!shared || (decision.allowed && !isFinal(shared))) return decision;
  const [, , tenantRoles = []] = sharedRoles.find(([role]) => role === shared.via[0]) ?? [];
  return { ...shared, via: [...tenantRoles, ...shared.via] };
}

async function askSharedRoles(
  services: Services,
  checks: readonly Check[],
  answers: readonly TenantAnswer[],
): Promise<{ decisions: Decision[]; revisions: string[] }> {
  const { redis } = services;
  const [links, , index] = shardKeys(redis, SHARED_TENANT, ROLE_SHARD);
  const keys: [string, string, string] = [links, index, revisionKey(redis, SHARED_TENANT)];
  const sharedChecks = answers.map(({ sharedRoles }, position) =>
    sharedRoles.length === 0
      ? undefined
      : { user: encodeSharedHolder(sharedRoles), permission: checks[position]!.permission },
  );
  const results = await runCheckScripts([sharedChecks.filter((check) => check !== undefined)], (batches) =>
    checkSharedRolesScript.many(
      redis,
      batches.map((batch) => ({ keys, args: buildArgs(services, batch) })),
    ),
  );
  return {
    decisions: sharedChecks.map((check, position) =>
      combineDecisions(answers[position]!, check && results.get(check)![0]),
    ),
    revisions: [...results.values()].map(([, revision]) => revision),
  };
}

/**
 * Takes one round trip, and a second one if a user has shared roles.
 *
 * Between the two, a user could lose a shared role and the role could gain a permission. Joining those two reads
 * would allow what the user never had. So the result stands only if one side is seen not to have changed.
 */
export async function decide(
  services: Services,
  tenant: string,
  checks: readonly Check[],
): Promise<Decision[]> {
  const cache = revisionCache(services.redis);
  let knownRevision = cache.get(SHARED_TENANT);
  let answers = await askTenant(services, tenant, checks);
  while (answers.some(({ sharedRoles }) => sharedRoles.length > 0)) {
    const { decisions, revisions } = await askSharedRoles(services, checks, answers);
    if (revisions.every((revision) => revision === knownRevision)) return decisions;
    knownRevision = revisions.at(-1)!;
    cache.set(SHARED_TENANT, knownRevision);

    const laterAnswers = await askTenant(services, tenant, checks);
    if (JSON.stringify(laterAnswers) === JSON.stringify(answers)) return decisions;
    answers = laterAnswers;
  }
  return answers.map(({ decision }) => decision);
}
