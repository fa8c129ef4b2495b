import type { FunctionDefinition } from '../shared/definition.ts';
import { misconfigured } from '../shared/environment.ts';
import { isRedisUrl, NOT_A_REDIS_URL } from '../shared/redis/connect.ts';
import { type Client, createClient, type Transport } from './client.ts';
import { toTallysetError } from './error.ts';
import { createInProcessTransport } from './in-process.ts';
import type { ConnectOptions, InProcessOptions, RemoteOptions } from './options.ts';
import { createRemoteTransport } from './remote.ts';

function createTransport(options: Partial<InProcessOptions & RemoteOptions> = {}): Transport {
  const { redisUrl, url } = options;
  if (Boolean(redisUrl) === Boolean(url))
    throw misconfigured('connect()', 'takes either redisUrl, or url and key');
  if (url) return createRemoteTransport(options as RemoteOptions);
  if (!isRedisUrl(redisUrl!)) throw misconfigured('redisUrl', NOT_A_REDIS_URL);
  return createInProcessTransport(options as InProcessOptions);
}

/** A client of these functions. Nothing is opened until its first call. */
export function connectTo<Definition extends FunctionDefinition>(
  definitions: readonly Definition[],
  options: ConnectOptions,
): Client<Definition> {
  try {
    return createClient(definitions, createTransport(options));
  } catch (error) {
    throw toTallysetError('connect', error);
  }
}
