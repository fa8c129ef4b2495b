import type { Redis } from '../../shared/redis/redis.ts';
import { PAGE_KEYS } from './limits.ts';

/** Where a walk over every primary stands. */
export interface Position {
  /** The nodes that are done. */
  walked: string[];
  node?: string;
  cursor: string;
}

export const START: Position = { walked: [], cursor: '0' };

export interface KeyPage {
  /** As the connection encodes them. A key can come twice. */
  keys: string[];
  next: Position | null;
}

/** A cursor means something only to the node that gave it, and a cluster's nodes come in no fixed order. */
async function nodesById(redis: Redis): Promise<Map<string, Redis>> {
  if (redis.transport.kind !== 'cluster') return new Map([['', redis]]);
  const named = (await redis.primaries()).map(
    async (node) => [await node.call<string>(['CLUSTER', 'MYID']), node] as const,
  );
  return new Map(await Promise.all(named));
}

/** The keys under a literal prefix, on every primary. */
export class Keyspace {
  readonly prefix: string;
  readonly #redis: Redis;
  readonly #pattern: string;
  readonly #decode: (reply: string) => string;
  #nodes?: Map<string, Redis>;

  /** `decode` undoes the connection's encoding of a cursor. */
  constructor(redis: Redis, prefix: string, decode: (reply: string) => string = String) {
    this.prefix = prefix;
    this.#redis = redis;
    this.#pattern = `${prefix.replace(/[\\*?[\]]/g, '\\$&')}*`;
    this.#decode = decode;
  }

  /** Scans on through sparse replies, since each page costs several more commands. */
  async page(from: Position, hasTime: () => boolean): Promise<KeyPage> {
    const page = await this.#scan(from);
    while (page.next && page.keys.length < PAGE_KEYS * 0.75 && hasTime()) {
      const { keys, next } = await this.#scan(page.next);
      page.keys = page.keys.concat(keys);
      page.next = next;
    }
    return page;
  }

  async #scan(from: Position): Promise<KeyPage> {
    this.#nodes ??= await nodesById(this.#redis);
    const left = [...this.#nodes.keys()].filter((id) => !from.walked.includes(id));
    // A replica that has taken over from the node in hand is walked from its start.
    const resumes = left.includes(from.node!);
    const node = resumes ? from.node : left[0];
    if (node === undefined) return { keys: [], next: null };

    const [reply, keys] = await this.#nodes
      .get(node)!
      .call<[string, string[]]>([
        'SCAN',
        resumes ? from.cursor : '0',
        'MATCH',
        this.#pattern,
        'COUNT',
        PAGE_KEYS,
      ]);
    const cursor = this.#decode(reply);
    if (cursor !== '0') return { keys, next: { walked: from.walked, node, cursor } };
    return { keys, next: left.length > 1 ? { walked: [...from.walked, node], cursor } : null };
  }
}
