import { MAX_LINKS } from '../limits.ts';
import type { Definition, Link, Subject } from '../subject.ts';

export interface FileDefinition extends Definition {
  /** Each with the line of the file that made it. */
  links: (Link & { line?: number })[];
}

/** A tenant's whole policy. */
export type Policy = Record<Subject['kind'], Map<string, FileDefinition>>;

export const KINDS = ['role', 'user'] as const;

export const emptyPolicy = (): Policy => ({ role: new Map(), user: new Map() });

/** Casbin follows this many links from a user, and silently ignores roles that lie further off. */
const CASBIN_DEPTH = 10;

interface Flaw {
  line?: number;
  detail: string;
}

function flawOf(policy: Policy, { kind, name }: Subject, forCasbin: boolean): Flaw | undefined {
  const seen = new Set<string>();
  let level = policy[kind].get(name)!.links;
  for (let depth = 1, followed = 0; level.length > 0; depth++) {
    const further: FileDefinition['links'] = [];
    for (const { role, line } of level) {
      if (kind === 'role' && role === name)
        return { line, detail: `${name} would inherit itself, in a cycle` };
      if (++followed > MAX_LINKS) return { line, detail: `${name} leads to more than ${MAX_LINKS} links` };
      if (seen.has(role)) continue;
      if (forCasbin && kind === 'user' && depth > CASBIN_DEPTH)
        return {
          line,
          detail: `${role} is ${depth} links from ${name}, and Casbin stops at ${CASBIN_DEPTH}`,
        };
      seen.add(role);
      further.push(...policy.role.get(role)!.links.slice(0, MAX_LINKS));
    }
    level = further;
  }
  return undefined;
}

/** Cycles, and inheritance that goes further than a check, or Casbin, would follow. */
export function* inheritanceFlaws(policy: Policy, forCasbin: boolean): Generator<Flaw> {
  // Most users hold the same roles as another.
  const examined = new Set<string>();
  for (const kind of KINDS) {
    for (const [name, { links }] of policy[kind]) {
      const held = kind === 'user' && links.map(({ role }) => role).join('/');
      if (held !== false && examined.has(held)) continue;
      if (held !== false) examined.add(held);
      const flaw = flawOf(policy, { kind, name }, forCasbin);
      if (flaw) yield flaw;
    }
  }
}
