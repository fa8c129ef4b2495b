import type { Redis } from './redis.ts';

const LAYOUT_VERSION = 'v1';

type Part = string | number;

const joined = (parts: readonly Part[]): string =>
  parts.map((part) => String(part).replace(/[%:{}]/g, encodeURIComponent)).join(':');

/**
 * `namespace:v1:{tag}:part:part`. The tag starts with the function's name and is the unit of sharding and locking.
 * Parts are escaped, so that no id can forge another key or tag.
 */
export const key = (redis: Redis, tag: readonly Part[], ...parts: [Part, ...Part[]]): string =>
  `${redis.namespace}:${LAYOUT_VERSION}:{${joined(tag)}}:${joined(parts)}`;

/** Where a request's receipt lives: under the tag of a key that it writes. */
export const receiptKey = (beside: string, id: string): string =>
  `${beside.slice(0, beside.indexOf('}') + 1)}:receipt:${id}`;
