import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

/** Nothing in the local stack listens anywhere else. */
export const LOOPBACK = '127.0.0.1';

export interface Running {
  url: string;
  stop(): Promise<void>;
}

/** Listens on a free port, and returns it. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

/** For programs that cannot choose a port themselves. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}
