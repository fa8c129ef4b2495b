import { hash } from 'node:crypto';

/** The start of a value's SHA-256, in hexadecimal. Digests are stored, so this must not change. */
export const digest = (value: unknown, length = 32): string =>
  hash('sha256', JSON.stringify(value)).slice(0, length);
