import type { Definition, Link } from './lines.ts';

export interface Times {
  from?: string;
  until?: string;
}

export interface ShownDefinition extends Omit<Definition, 'links'> {
  roles: (Times & { role: string })[];
}

const instantText = (instant: number | undefined): string | undefined =>
  instant === undefined ? undefined : new Date(instant).toISOString();

export const showTimes = ({ from, until }: Partial<Link> = {}): Times => ({
  from: instantText(from),
  until: instantText(until),
});

export const showDefinition = ({ links, ...rules }: Definition): ShownDefinition => ({
  ...rules,
  roles: links.map((link) => ({ role: link.role, ...showTimes(link) })),
});
