/** The name is in upper case: `['HGET', key, field]`. */
export type Command = readonly [name: string, ...args: (string | number)[]];

/** One command's outcome, as Upstash's REST protocol gives it. */
export interface Reply {
  result?: unknown;
  error?: string;
}

export interface TransportOptions {
  timeoutMs: number;
  /** `base64` returns every string in base64, for values that may not be text. */
  encoding: 'utf8' | 'base64';
}

/** Carries commands to Redis, at most once each. */
export interface Transport {
  readonly kind: 'rest' | 'tcp' | 'cluster';
  /** One round trip. Rejects when the outcome is unknown. */
  send(commands: readonly Command[]): Promise<Reply[]>;
  /** One transport for each node that holds keys of its own. */
  primaries(): Promise<Transport[]>;
  close(): Promise<void>;
}
