import { Redis } from './redis.ts';
import { createRestTransport } from './rest.ts';
import { createTcpTransport } from './tcp.ts';
import type { TransportOptions } from './transport.ts';

export type ConnectOptions = Partial<TransportOptions>;

/** Short enough that a caller has its 503 within five seconds. */
const DEFAULT_TIMEOUT_MS = 4000;

export const NOT_A_REDIS_URL = 'must be https://:TOKEN@host, redis[s]://host or redis[s]+cluster://host';

export const isRedisUrl = (url: string): boolean =>
  /^(https?|rediss?(\+cluster)?):\/\/./.test(url) && URL.canParse(url);

/** The URL's scheme chooses the transport. Nothing is opened until the first command. */
export function connect(url: string, namespace: string, options: ConnectOptions = {}): Redis {
  const address = new URL(url);
  const createTransport = address.protocol.startsWith('http') ? createRestTransport : createTcpTransport;
  return new Redis(
    createTransport(address, { timeoutMs: DEFAULT_TIMEOUT_MS, encoding: 'utf8', ...options }),
    namespace,
  );
}
