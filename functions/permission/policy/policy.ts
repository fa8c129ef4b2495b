import type { Definition, Link, Subject } from '../lines.ts';

/** With the line of the file that made it. */
export type FileLink = Link & { line?: number };

export interface FileDefinition extends Definition {
  links: FileLink[];
}

/** A tenant's whole policy. */
export type Policy = Record<Subject['kind'], Map<string, FileDefinition>>;

export const KINDS = ['role', 'user'] as const;

export const emptyPolicy = (): Policy => ({ role: new Map(), user: new Map() });
