import * as v from 'valibot';
import { chunks } from '../lists.ts';
import type { Page } from '../paging.ts';
import { tagOf } from './key.ts';
import type { Redis } from './redis.ts';

/** The most keys that Upstash looks at in one SCAN. */
const SCAN_COUNT = 1000;
/** Bounds one page of a list, which may then be short or empty in a database that holds many other keys. */
const SCANS_PER_LIST_PAGE = 200;

/** One request of an erasure stops after this many scans or this long, and says where to go on. */
const SCANS_PER_ERASE = 200;
const ERASE_MS = 1000;
/** Bounds one step of a deletion. */
const SCANS_PER_STEP = 10;

export const keyScanPosition = v.object({
  /** The nodes that are done. */
  walked: v.array(v.string()),
  node: v.optional(v.string()),
  cursor: v.pipe(
    v.string(),
    v.regex(/^\d{1,20}$/),
    v.check((text) => Number(text) <= 2 ** 64),
  ),
});

/** How far a scan of all the primaries has come. */
export type KeyScanPosition = v.InferOutput<typeof keyScanPosition>;

export const KEY_SCAN_START: KeyScanPosition = { walked: [], cursor: '0' };

/**
 * SCAN takes COUNT as a hint, so a list's position also accounts for what did not fit the page. A few extra names
 * are `held` for the next page. A node's last reply may be long, so it is read again and given from `after`.
 */
export const keyListPosition = v.strictObject({
  from: keyScanPosition,
  held: v.array(v.string()),
  after: v.optional(v.string()),
});
export type KeyListPosition = v.InferOutput<typeof keyListPosition>;

export interface KeyPage {
  /** As the connection encodes them. A key can come twice. */
  keys: string[];
  next: KeyScanPosition | null;
}

/** A cursor means something only to the node that gave it, and a cluster's nodes come in no fixed order. */
async function identifyNodes(redis: Redis): Promise<Map<string, Redis>> {
  // This also refuses a URL that would scan only one node of a cluster.
  const nodes = await redis.primaries();
  if (redis.transport.kind !== 'cluster') return new Map([['', redis]]);
  const named = nodes.map(async (node) => [await node.call<string>(['CLUSTER', 'MYID']), node] as const);
  return new Map(await Promise.all(named));
}

/** Deletes keys of the suite's own, with one command for each hash tag. */
export async function removeKeys(redis: Redis, keys: string[]): Promise<void> {
  const groups = [...Map.groupBy(keys, tagOf).values()].flatMap((group) => chunks(group, SCAN_COUNT));
  await redis.pipeline(groups.map((group) => ['UNLINK', ...group]));
}

const endsNode = ({ next }: KeyPage): boolean => next === null || next.cursor === '0';

/** The keys that match a pattern, on every primary. key.ts builds the patterns. */
export class Keyspace {
  readonly #redis: Redis;
  readonly #pattern: string;
  readonly #decode: (reply: string) => string;
  #nodes?: Map<string, Redis>;

  /** `decode` undoes the connection's encoding of a cursor. */
  constructor(redis: Redis, pattern: string, decode: (reply: string) => string = String) {
    this.#redis = redis;
    this.#pattern = pattern;
    this.#decode = decode;
  }

  /** About 1,000 keys. It scans on while replies are sparse, for as long as `hasTime` allows. */
  async page(from: KeyScanPosition, hasTime: () => boolean = () => false): Promise<KeyPage> {
    const page = await this.#scan(await this.#locate(from));
    while (page.next && page.keys.length < SCAN_COUNT * 0.75 && hasTime()) {
      const { keys, next } = await this.#scan(await this.#locate(page.next));
      page.keys = page.keys.concat(keys);
      page.next = next;
    }
    return page;
  }

  /** A page that takes only a few scans, for one step of a deletion. */
  shortPage(from: KeyScanPosition = KEY_SCAN_START): Promise<KeyPage> {
    let scans = 1;
    return this.page(from, () => scans++ < SCANS_PER_STEP);
  }

  /** Deletes the next keys, which must be the suite's own, except those to `keep`. Returns where to go on, or null at the end. */
  async removeSome(from?: KeyScanPosition, keep?: (key: string) => boolean): Promise<KeyScanPosition | null> {
    const { keys, next } = await this.shortPage(from);
    await removeKeys(this.#redis, keep ? keys.filter((key) => !keep(key)) : keys);
    return next;
  }

  /** Gives pages of keys to `erase` for about a second, and adds up the numbers of records that it removed. */
  async eraseFromSome(
    now: () => number,
    from: KeyScanPosition | undefined,
    erase: (keys: string[]) => Promise<number>,
  ): Promise<{ removed: number; next: KeyScanPosition | null }> {
    const deadline = now() + ERASE_MS;
    let scans = 0;
    const hasTime = (): boolean => ++scans < SCANS_PER_ERASE && now() < deadline;

    let removed = 0;
    let next: KeyScanPosition | null = from ?? KEY_SCAN_START;
    do {
      const page = await this.page(next, hasTime);
      removed += await erase(page.keys);
      next = page.next;
    } while (next && hasTime());
    return { removed, next };
  }

  /**
   * One page of a list of names, in no fixed order. `nameOf` gives a key's name, or undefined to leave it out.
   * A key that stays is always listed, and only once if the database does not change.
   */
  async list(
    { cursor = { from: KEY_SCAN_START, held: [] }, limit }: { cursor?: KeyListPosition; limit: number },
    nameOf: (key: string) => string | undefined,
  ): Promise<Page<string, KeyListPosition>> {
    const names = new Set(cursor.held);
    let { from, after } = cursor;
    for (let scans = 0; names.size < limit && scans < SCANS_PER_LIST_PAGE; scans++) {
      const start = await this.#locate(from);
      if (start.node !== from.node) after = undefined;
      const room = limit - names.size;
      const page = await this.#scanForAtMost(start, room);
      const found = [...new Set(page.keys.flatMap((key) => nameOf(key) ?? []))]
        .filter((name) => !names.has(name) && (after === undefined || name > after))
        .sort();
      if (endsNode(page) && found.length > room)
        return {
          items: [...names, ...found.slice(0, room)],
          next: { from: start, held: [], after: found[room - 1] },
        };
      for (const name of found) names.add(name);
      if (!page.next) return { items: [...names], next: null };
      from = page.next;
    }
    return { items: [...names].slice(0, limit), next: { from, held: [...names].slice(limit), after } };
  }

  /** Scans again with a smaller COUNT while there are more keys than `wanted`, since a cursor can hold only a few. */
  async #scanForAtMost(start: KeyScanPosition, wanted: number, count: number = SCAN_COUNT): Promise<KeyPage> {
    const page = await this.#scan(start, count);
    if (endsNode(page) || page.keys.length <= wanted || count === 1) return page;
    return this.#scanForAtMost(
      start,
      wanted,
      Math.max(1, Math.floor((0.9 * count * wanted) / page.keys.length)),
    );
  }

  /** Chooses the node to scan. If a replica has replaced the current node, it is scanned from its start. */
  async #locate(from: KeyScanPosition): Promise<KeyScanPosition> {
    this.#nodes ??= await identifyNodes(this.#redis);
    const left = [...this.#nodes.keys()].filter((id) => !from.walked.includes(id));
    return left.includes(from.node!) ? from : { walked: from.walked, node: left[0], cursor: '0' };
  }

  async #scan({ walked, node, cursor }: KeyScanPosition, count: number = SCAN_COUNT): Promise<KeyPage> {
    if (node === undefined) return { keys: [], next: null };
    const nodes = this.#nodes!;
    const [reply, keys] = await nodes
      .get(node)!
      .call<[string, string[]]>(['SCAN', cursor, 'MATCH', this.#pattern, 'COUNT', count]);
    const reached = this.#decode(reply);
    if (reached !== '0') return { keys, next: { walked, node, cursor: reached } };
    const done = [...walked, node];
    return {
      keys,
      next: [...nodes.keys()].every((id) => done.includes(id)) ? null : { walked: done, cursor: '0' },
    };
  }
}
