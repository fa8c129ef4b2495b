import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { pairs } from '../../shared/redis/redis.ts';
import { MAX_VALUE_BYTES } from './limits.ts';
import type { Change, Omission, Value } from './schemas.ts';

/** What the snapshot keeps of a key, as JSON. Equal values give equal JSON. */
type Entry =
  [type: string, value: Value] | [type: string, value: null, omitted: Omission, size: number, digest: string];

export const decodeBytes = (base64: string): Buffer => Buffer.from(base64, 'base64');

/** Returns undefined for bytes that are not UTF-8. */
export function decodeText(base64: string): string | undefined {
  const bytes = decodeBytes(base64);
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

/** The hash has 52 bits, so that two can be added exactly. */
export const shortHash = (text: string): number => Number.parseInt(hash('sha256', text).slice(0, 13), 16);

export const HASH_MODULUS = 2 ** 52;

export const addHash = (total: number, hash: number): number => (total + hash) % HASH_MODULUS;

const byFirst = ([a]: string[], [b]: string[]): number => (a! < b! ? -1 : 1);

/** JSON has no infinity, so `inf` and `-inf` stay text. */
const parseScore = (text: string): number | string => (Number.isFinite(Number(text)) ? Number(text) : text);

/** These build values from Redis's flat replies. Hashes and sets are sorted, since their order there can change by itself. */
const VALUE_BUILDERS: Record<string, (items: string[]) => Value> = {
  string: ([text]) => text!,
  list: (items) => items,
  set: (items) => items.toSorted(),
  hash: (items) => Object.fromEntries(pairs(items).sort(byFirst)),
  zset: (items) => pairs(items).map(([member, score]) => ({ member, score: parseScore(score) })),
};

export const isSupported = (type: string): boolean => Object.hasOwn(VALUE_BUILDERS, type);

/** The entry of a value that was read whole. `contents` are in base64. */
export function makeEntry(type: string, size: number, contents: string[]): string {
  const texts = contents.map(decodeText);
  const isText = !texts.includes(undefined);
  if (isText) {
    const json = JSON.stringify(VALUE_BUILDERS[type]!(texts as string[]));
    if (Buffer.byteLength(json) <= MAX_VALUE_BYTES) return `["${type}",${json}]`;
  }
  const ordered =
    type === 'hash' ? pairs(contents).sort(byFirst) : type === 'set' ? contents.toSorted() : contents;
  const digest = hash('sha256', ordered.join(), 'base64url');
  return JSON.stringify([type, null, isText ? 'too_large' : 'not_text', size, digest] satisfies Entry);
}

/** Without a digest only the type and the size can show a change, so the old entry is kept if both are the same. */
export function makeLargeEntry(
  type: string,
  size: number,
  digest: number | undefined,
  old: string | null,
): string {
  const entry = JSON.stringify([type, null, 'too_large', size, String(digest ?? '')] satisfies Entry);
  return digest === undefined && old?.startsWith(entry.slice(0, -'"]'.length)) ? old : entry;
}

/** The entry of a type whose values are not shown. A stream's digest is its newest id, and a module's type has none. */
export const makeUnsupportedEntry = (type: string, size = 0, digest = ''): string =>
  JSON.stringify([type, null, 'unsupported_type', size, digest] satisfies Entry);

const STREAM_WITHOUT_DIGEST = makeUnsupportedEntry('stream');

/** Releases up to 2.0.0 stored no digest of a stream. Getting its first one does not show that it has changed. */
export const isFirstDigest = (old: string | null, current: string | null): boolean =>
  old === STREAM_WITHOUT_DIGEST && current !== null && JSON.parse(current)[0] === 'stream';

/** The change between two entries whose JSON differs. Null stands for no key. */
export function describeChange(key: string, at: string, old: string | null, current: string | null): Change {
  const before: Entry | undefined = old === null ? undefined : JSON.parse(old);
  const after: Entry | undefined = current === null ? undefined : JSON.parse(current);
  return {
    key,
    type: before ? (after ? 'updated' : 'deleted') : 'created',
    at,
    before: before?.[1] ?? null,
    after: after?.[1] ?? null,
    beforeType: before?.[0],
    afterType: after?.[0],
    beforeOmitted: before?.[2],
    afterOmitted: after?.[2],
  };
}
