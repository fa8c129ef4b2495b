import { MAX_LINKS } from '../limits.ts';
import type { Subject } from '../lines.ts';
import { type FileLink, KINDS, type Policy } from './policy.ts';

/** Casbin follows this many links from a user, and silently ignores roles that lie further off. */
const CASBIN_DEPTH = 10;

interface Flaw {
  line?: number;
  detail: string;
}

/** Upper bounds on what lies beyond some links. A role that is reached twice counts twice. */
interface Extent {
  links: number;
  depth: number;
}

const UNBOUNDED: Extent = { links: Infinity, depth: Infinity };

function extentOf(policy: Policy, links: FileLink[], known: Map<string, Extent>, nesting = 0): Extent {
  if (nesting > MAX_LINKS) return UNBOUNDED;
  const extent = { links: 0, depth: 0 };
  for (const { role } of links) {
    if (!known.has(role)) {
      // What a cycle finds when it comes back here.
      known.set(role, UNBOUNDED);
      known.set(role, extentOf(policy, policy.role.get(role)!.links, known, nesting + 1));
    }
    extent.links += 1 + known.get(role)!.links;
    extent.depth = Math.max(extent.depth, 1 + known.get(role)!.depth);
  }
  return extent;
}

/** Follows links as a check does. */
function flawOf(policy: Policy, { kind, name }: Subject, maxDepth: number): Flaw | undefined {
  const seen = new Set<string>();
  let level = [policy[kind].get(name)!.links];
  for (let depth = 1, followed = 0; level.length > 0; depth++) {
    const further: FileLink[][] = [];
    for (const links of level) {
      for (const { role, line } of links) {
        if (kind === 'role' && role === name)
          return { line, detail: `${name} would inherit itself, in a cycle` };
        if (++followed > MAX_LINKS) return { line, detail: `${name} leads to more than ${MAX_LINKS} links` };
        if (seen.has(role)) continue;
        if (depth > maxDepth)
          return { line, detail: `${role} is ${depth} links from ${name}, and Casbin stops at ${maxDepth}` };
        seen.add(role);
        further.push(policy.role.get(role)!.links);
      }
    }
    level = further;
  }
  return undefined;
}

/** Cycles, and inheritance that goes further than a check, or Casbin, would follow. The bounds clear nearly all. */
export function* inheritanceFlaws(policy: Policy, forCasbin: boolean): Generator<Flaw> {
  const extents = new Map<string, Extent>();
  for (const kind of KINDS) {
    const maxDepth = forCasbin && kind === 'user' ? CASBIN_DEPTH : Infinity;
    const examined = new Set<string>();
    for (const [name, { links }] of policy[kind]) {
      const extent = extentOf(policy, links, extents);
      if (extent.links <= MAX_LINKS && extent.depth <= maxDepth) continue;
      // Users who hold the same roles fare alike.
      const likeness = kind === 'user' ? links.map(({ role }) => role).join('/') : name;
      const flaw = !examined.has(likeness) && flawOf(policy, { kind, name }, maxDepth);
      examined.add(likeness);
      if (flaw) yield flaw;
    }
  }
}
