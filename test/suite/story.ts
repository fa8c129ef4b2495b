import { onTestFinished } from 'vitest';
import { definitions } from '../../functions/index.ts';
import { storageUnavailable } from '../../functions/reconcile/storage/storage.ts';
import { poll } from '../../functions/watch/poll.ts';
import { createRouter } from '../../shared/http/router.ts';
import { parseExamples } from '../support/examples.ts';

// A story is a file of examples in two parts. A release ran the first part, and what it stored is frozen beside
// the story. Every later release must give the replies of the second part on that data.
//
// Besides the routes, a story can use:
//
//   PUT /storage/PATH   writes a file of reconcile's
//   GET <link>          reads a report's file, and gives its text in `lines`
//   POST /jobs/NAME     runs a function's job as its schedule would, and gives the `webhooks` and `chat` messages that it sent
//   PUT /mocks/stripe   starts the connection `stripe`, with the mock's fields in the body
//   PUT /mocks/chat     starts the connection `chat`
//   POST /redis/        sends a list of commands, as a program that is watched would
//   GET /keys/PATTERN   gives the `count` of the Redis keys that hold this pattern
//   GET /files/PREFIX   gives the `count` of reconcile's files whose paths start so
//   Clock: INSTANT      sets the time, for this request and those after it
//   Receiver: down      refuses the webhooks of this request
//   Storage: down       refuses the files that this request writes
//   Outage: N           lets Redis answer only the first N round trips of this request or job
//   Session: cookie     sends the cookie of the latest sign-in in place of an API key

export function parseStory(text) {
  const [storing, checking] = text.split(/^# -+ Stored here -+$/m).map(parseExamples);
  return { storing, checking };
}

/** Opens all the `functions` on one namespace, as one api. The session's cookie is kept in `captured`. */
export async function openSuite(functions, backend, seed, captured) {
  const webhooks = [];
  let isReceiverUp = true;
  const sendWebhook = async (message) => isReceiverUp && webhooks.push(message) > 0;
  const mocks = {};
  const loadConnections = async () =>
    new Map(Object.entries(mocks).map(([name, { connection }]) => [name, connection]));
  const options = { seed, job: { sendWebhook, loadConnections }, extra: { sendWebhook } };
  const apis = {};
  for (const { name, openApi } of functions)
    apis[name] = await openApi(backend, { ...options, redis: backend.connect({ namespace: 'stored' }) });
  const { bucketUrl, redis, clock, services } = apis.reconcile;
  const { write } = services.storage;

  async function startMock(name, fields = '{}') {
    const { startChat, startStripe } = await import('../reconcile/connections/mocks.ts');
    mocks[name] = Object.assign(
      await (name === 'stripe' ? startStripe() : startChat('slack')),
      JSON.parse(fields),
    );
    onTestFinished(() => mocks[name].stop());
  }

  function setFaults({ receiver, storage, outage }) {
    isReceiverUp = receiver !== 'down';
    services.storage.write =
      storage === 'down' ? () => Promise.reject(storageUnavailable('S3', 'down')) : write;
    let roundTripsLeft = Number(outage ?? Number.POSITIVE_INFINITY);
    for (const api of Object.values(apis))
      api.intercept((commands, send) =>
        roundTripsLeft-- > 0 ? send(commands) : Promise.reject(new Error()),
      );
  }

  async function runJob(name) {
    const api = apis[name];
    const event = { time: new Date(clock.now()).toISOString() };
    if (name === 'reconcile') await api.invoke(event).then(api.settle);
    else if (name === 'watch') await poll(api.services);
    else {
      const { createJob } = await definitions.find((definition) => definition.name === name).job.load();
      await createJob({ env: {}, services: api.services })(event, () => 60_000);
    }
    return { status: 200, body: { webhooks: webhooks.splice(0), chat: mocks.chat?.messages.splice(0) } };
  }

  async function callFile(method, url, body) {
    const response = await fetch(url, { method, body });
    return { status: response.status, body: { lines: (await response.text()).trim().split('\n') } };
  }

  async function callRoute(method, target, body, headers, session) {
    const segments = target.split('?')[0].split('/');
    const api = Object.values(apis).find(({ routes }) => createRouter(routes)(segments).length > 0);
    const asPerson = { key: null, cookies: [captured.cookie], headers: { 'x-tallyset-console': '1' } };
    const response = await api.request(method, target, body, session ? asPerson : { headers });
    if (response.cookies) [captured.cookie] = response.cookies[0].split(';');
    return response;
  }

  async function request(
    method,
    target,
    body,
    { headers: { clock: instant, session, receiver, storage, outage, ...headers } },
  ) {
    setFaults({ receiver, storage, outage });
    if (instant) for (const api of Object.values(apis)) api.clock.set(instant);
    const [, kind, rest] = /^\/(\w+)\/(.*)/.exec(target) ?? [];
    if (kind === undefined) return callFile(method, target);
    if (kind === 'storage') return callFile(method, `${bucketUrl}/${rest}`, body);
    if (kind === 'jobs')
      return runJob(rest).catch((error) => (outage ? { status: 503 } : Promise.reject(error)));
    if (kind === 'mocks') return { status: 200, body: await startMock(rest, body) };
    if (kind === 'redis') return { status: 200, body: await redis.pipeline(JSON.parse(body)) };
    if (kind === 'files')
      return { status: 200, body: { count: (await services.storage.list(rest, 1000)).files.length } };
    if (kind !== 'keys') return callRoute(method, target, body, headers, session);
    return { status: 200, body: { count: (await redis.call(['KEYS', `stored:*${rest}*`])).length } };
  }

  /** Reconcile's files by path. Pages are left out, because they are large and nothing reads them back. */
  async function readFiles() {
    const listing = await (await fetch(`${bucketUrl}?list-type=2`)).text();
    const paths = [...listing.matchAll(/<Key>(.+?)<\/Key>/g)].map(([, path]) => path);
    const files = {};
    for (const path of paths.filter((path) => !path.endsWith('.html')))
      files[path] = Buffer.from(await (await fetch(`${bucketUrl}/${path}`)).arrayBuffer()).toString();
    return files;
  }

  const writeFiles = (files) =>
    Promise.all(Object.entries(files).map(([path, text]) => callFile('PUT', `${bucketUrl}/${path}`, text)));

  return { request, readFiles, writeFiles };
}
