// Users and roles are both subjects: each has rules of its own, and links to roles.
// In Redis these are lines of text, which scripts/include/lines.lua describes.

export interface Subject {
  kind: 'user' | 'role';
  name: string;
}

/** A user's grant of a role, or a role's inheritance of one. `from` is included and `until` is not. */
export interface Link {
  role: string;
  from?: number;
  until?: number;
  /** Tells the role from an earlier one of the same name. */
  generation?: string;
}

export interface Definition {
  permissions: string[];
  denies: string[];
  links: Link[];
}

/** A line's first character. */
export const EXISTS = '=';
export const ALLOW = '+';
export const DENY = '-';
export const LINK = '>';

export const isTimed = ({ from, until }: Link): boolean => from !== undefined || until !== undefined;

export const isOrdered = ({ from = -Infinity, until = Infinity }: Partial<Link>): boolean => from < until;

export const hasLapsed = ({ until }: Link, now: number): boolean => until !== undefined && until <= now;

export const linkLine = (link: Link): string =>
  `${LINK}${link.role}/${link.generation ?? 0}${isTimed(link) ? `\t${link.from ?? ''}\t${link.until ?? ''}` : ''}`;

export const toLines = ({ permissions = [], denies = [], links = [] }: Partial<Definition>): string[] => [
  ...new Set([
    ...permissions.map((permission) => ALLOW + permission),
    ...denies.map((permission) => DENY + permission),
    ...links.map(linkLine),
  ]),
];

const instantOf = (text: string | undefined): number | undefined => (text ? Number(text) : undefined);

export function parseLink(line: string): Link {
  const [role, generation, from, until] = line.slice(1).split(/[/\t]/);
  return { role: role!, generation, from: instantOf(from), until: instantOf(until) };
}

export function parseLines(text: string): Definition {
  const lines = text.split('\n').sort();
  const marked = (mark: string): string[] => lines.filter((line) => line[0] === mark);
  return {
    permissions: marked(ALLOW).map((line) => line.slice(1)),
    denies: marked(DENY).map((line) => line.slice(1)),
    links: marked(LINK).map(parseLink),
  };
}

/** Of a role, from its value in `links`. */
export const generationOf = (stored: string): string => String(Number.parseInt(stored, 10));
