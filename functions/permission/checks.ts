import { chunks, range } from '../../shared/lists.ts';
import type { Services } from '../../shared/services.ts';
import { ROLE_SHARD, shardKeys, shardOf } from './keys.ts';
import { MAX_LINKS } from './limits.ts';
import { patternsOf } from './patterns.ts';
import { checkPermissions, type REASONS } from './scripts.ts';

export interface Check {
  user: string;
  permission: string;
}

export interface Decision {
  allowed: boolean;
  reason: (typeof REASONS)[number];
  /** The pattern that decided. */
  rule?: string;
  /** From the role that the user holds to the one with the rule. Empty if the rule is the user's own. */
  via: string[];
}

const CHECKS_PER_SCRIPT = 250;

/** One round trip, unless a batch is too much work for its scripts, which then leave the rest for another. */
export async function decide(
  { redis, now }: Services,
  tenant: string,
  checks: readonly Check[],
): Promise<Decision[]> {
  const [roleLinks, , roleIndex] = shardKeys(redis, tenant, ROLE_SHARD);
  const byShard = Map.groupBy(range(checks.length), (at) =>
    shardOf({ kind: 'user', name: checks[at]!.user }),
  );
  const argsOf = (at: number): string[] => [checks[at]!.user, patternsOf(checks[at]!.permission).join('\t')];
  const decisions = new Array<Decision>(checks.length);

  const split = (
    shard: string,
    positions: number[],
    size: number,
  ): { shard: string; positions: number[] }[] =>
    chunks(positions, size).map((chunk) => ({ shard, positions: chunk }));
  let batches = [...byShard].flatMap(([shard, positions]) => split(shard, positions, CHECKS_PER_SCRIPT));

  while (batches.length > 0) {
    const replies = await checkPermissions.many(
      redis,
      batches.map(({ shard, positions }) => {
        const [links, , index] = shardKeys(redis, tenant, shard);
        return {
          keys: [roleLinks, roleIndex, links, index],
          args: [now(), MAX_LINKS, ...positions.flatMap(argsOf)],
        };
      }),
    );
    batches = batches.flatMap(({ shard, positions }, batch) => {
      const decided = replies[batch]!;
      for (const [at, [reason, rule, via = []]] of decided.entries())
        decisions[positions[at]!] = { allowed: reason === 'allowed', reason, rule, via };
      return split(shard, positions.slice(decided.length), decided.length);
    });
  }
  return decisions;
}
