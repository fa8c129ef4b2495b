import { connect, createServer } from 'node:net';
import { LOOPBACK, listen } from '../../infra/local/loopback.ts';

/**
 * A bad network in front of a server. Set `fault` to a function that is asked about each request's bytes:
 * `drop` delivers them and cuts the connection before the reply, `stall` swallows them, `down` cuts it at once.
 */
export async function startProxy(target) {
  const url = new URL(target);
  const targetPort = Number(url.port);
  const sockets = new Set();

  const server = createServer((client) => {
    const upstream = connect(targetPort, LOOPBACK);
    let dropping = false;
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        other.destroy();
      });
    }
    client.on('data', (bytes) => {
      const fault = proxy.fault(bytes);
      dropping ||= fault === 'drop';
      if (fault === 'down') client.destroy();
      else if (fault !== 'stall') upstream.write(bytes);
    });
    upstream.on('data', (bytes) => (dropping ? client.destroy() : client.write(bytes)));
  });

  url.port = String(await listen(server));
  const proxy = {
    url: url.href,
    fault: () => undefined,
    async stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return proxy;
}
