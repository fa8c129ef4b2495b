import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { LOOPBACK, listen } from '../../infra/local/loopback.ts';
import { API_KEY, httpEvent, lambdaContext } from './event.ts';

/** Puts a handler on a loopback port, for browsers and the command line. `env` points the command line at it. */
export async function serve(handler) {
  const server = createServer(async (request, response) => {
    const { cookie, ...headers } = request.headers;
    const options = {
      key: null,
      headers,
      cookies: cookie?.split('; '),
      sourceIp: request.socket.remoteAddress,
    };
    const event = httpEvent(request.method, request.url, await text(request), options);
    const { statusCode, headers: replyHeaders, body } = await handler(event, lambdaContext());
    response.writeHead(statusCode, replyHeaders).end(body);
  });
  const url = `http://${LOOPBACK}:${await listen(server)}`;
  return {
    url,
    env: { TALLYSET_URL: url, TALLYSET_KEY: API_KEY },
    stop: async () => server.close().closeAllConnections(),
  };
}
