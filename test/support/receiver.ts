import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { LOOPBACK, listen } from '../../infra/local/loopback.ts';

/** A webhook receiver that verifies signatures. Set `status` to make it fail; `received` holds what it accepted. */
export async function startReceiver() {
  const secret = `whsec_${Buffer.from('a secret for the tests alone....').toString('base64')}`;
  const server = createServer(async (request, response) => {
    const message = new Webhook(secret).verify(await text(request), request.headers);
    if (receiver.status < 300) receiver.received.push({ id: request.headers['webhook-id'], ...message });
    response.writeHead(receiver.status).end();
  });
  const receiver = {
    url: `http://${LOOPBACK}:${await listen(server)}/`,
    secret,
    status: 204,
    received: [],
    stop: async () => server.close().closeAllConnections(),
  };
  return receiver;
}
