import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { loadConnections } from '../../../functions/reconcile/sources/connections/load.ts';
import { LOOPBACK, listen } from '../../../infra/local/loopback.ts';
import { testOnRealRedis, useBackend } from '../../support/suite.ts';
import { inbox } from '../shop.ts';
import { PROVIDER_KEYS, startChat, startStripe } from './mocks.ts';
import { openConnectedShop, PUBLIC_URL } from './mornings.ts';

const backend = await useBackend();
const [DAY, NEXT_DAY] = ['2027-01-18', '2027-01-19'];
const at = (hour, date = NEXT_DAY) => new Date(`${date}T${hour}:15:00+08:00`).toISOString();

async function openShop(profile, job) {
  const shop = await openConnectedShop(backend, { firstDay: DAY, theirs: { from: 'wx' }, ...profile }, job);
  await shop.upload(DAY, 'ours', 'order_no,amount\nA1,10.00\n');
  return shop;
}

test('a run by hand fetches what it lacks, once, and says why when it cannot', async () => {
  const shop = await openShop();
  shop.api.clock.set(at(10));
  expect((await shop.run(DAY)).error).toEqual({
    code: 'not_ready',
    detail: `wx could not supply ${DAY}: WeChat Pay answered 400 STATEMENT_CREATING (账单生成中).`,
  });
  shop.issueWechat(DAY, 'A1,1000');
  expect((await shop.run(DAY)).summary.matched).toBe(1);
  await shop.run(DAY);
  expect(shop.wechat.requests).toHaveLength(3);
  expect(shop.chat.messages.at(-1)).toContain(`${PUBLIC_URL}/console`);
});

test('a file that a person uploads is never replaced, and is used in place of a fetched one', async () => {
  const shop = await openShop();
  shop.issueWechat(DAY, 'A1,999').set(NEXT_DAY, 'never asked for');
  await shop.tick(at(10));
  expect((await shop.state(DAY)).summary.differences.mismatch).toBe(1);

  for (const date of [DAY, NEXT_DAY]) await shop.upload(date, 'theirs', 'order_no,amount\nA1,10.00\n');
  await shop.tick(at(10, '2027-01-20'));
  expect((await shop.state(DAY)).summary).toMatchObject({ matched: 1, theirs: { records: 1 } });
  expect(await shop.objects(`inputs/shop/${NEXT_DAY}/`)).toEqual([`inputs/shop/${NEXT_DAY}/theirs/upload`]);
  expect(shop.wechat.requests).toHaveLength(2);
});

test('a wrong credential fails once, and its correction is noticed', async () => {
  const shop = await openShop({ firstDay: '2027-01-15' });
  const right = shop.connections.wx;
  shop.connections.wx = { ...right, privateKey: PROVIDER_KEYS.privateKey };
  shop.issueWechat(DAY, 'A1,1000');
  for (const hour of [10, 11, 12]) await shop.tick(at(hour));

  const detail = `wx could not supply ${DAY}: WeChat Pay answered 401 SIGN_ERROR (签名错误).`;
  expect(shop.wechat.requests).toHaveLength(1);
  expect(await shop.state(DAY)).toMatchObject({
    status: 'failed',
    error: { code: 'connection_refused', detail },
  });
  const aboutDay = shop.takeMessages().filter(([heading]) => heading.endsWith(DAY));
  expect(aboutDay.map((lines) => lines.slice(1, 3))).toEqual([['🔴 Not reconciled', detail]]);

  shop.connections.wx = right;
  await shop.tick(at(13));
  expect((await shop.state(DAY)).status).toBe('done');
});

test('a connection that does not exist fails the day, once', async () => {
  const shop = await openShop({ theirs: { from: 'wechat' } });
  for (const hour of [13, 14, 15]) await shop.tick(at(hour));
  expect(shop.takeMessages()).toEqual([
    [`Tallyset: shop, ${DAY}`, '🔴 Not reconciled', 'There is no connection named wechat.'],
  ]);
});

test('a Chinese message says what to do about a failure, before its cause', async () => {
  const shop = await openShop({ language: 'zh', theirs: { from: 'wechat' } });
  await shop.tick(at(13));
  expect(shop.takeMessages().map((lines) => lines.slice(1))).toEqual([
    ['🔴 对账失败', expect.stringMatching(/^数据连接配置有误/), 'There is no connection named wechat.'],
  ]);
});

test('a bill that stays away is overdue once, with the cause, and is named in later messages', async () => {
  const shop = await openShop();
  for (const hour of [13, 14, 15]) await shop.tick(at(hour));
  expect(shop.takeMessages()).toEqual([
    [
      `Tallyset: shop, ${DAY}`,
      '🔴 Overdue: nothing has arrived for theirs',
      expect.stringContaining('STATEMENT_CREATING'),
    ],
  ]);

  await shop.upload(NEXT_DAY, 'ours', 'order_no,amount\nA2,10.00\n');
  shop.issueWechat(NEXT_DAY, 'A2,1000');
  await shop.tick(at(10, '2027-01-20'));
  expect(shop.takeMessages()).toEqual([
    [`Tallyset: shop, ${NEXT_DAY}`, '🟢 No differences', '1 matched', `Overdue: ${DAY} still lacks theirs`],
  ]);
});

test.for([
  [{}, '2027-01-20T13:15:00Z', '2027-01-20T14:15:00Z'],
  [{ overdueHours: 14 }, '2027-01-19T18:15:00Z', '2027-01-19T19:15:00Z'],
])(
  'with %j, a day in New York waits for Stripe until %s',
  async ([profile, before, after], { onTestFinished }) => {
    const shop = await openShop({ timeZone: 'America/New_York', theirs: { from: 'stripe' }, ...profile });
    const stripe = await startStripe();
    onTestFinished(() => stripe.stop());
    shop.connections.stripe = { ...stripe.connection, report: 'activity', columns: [] };

    async function observe(time) {
      await shop.tick(time);
      const { body } = await shop.api.get(`${shop.base}/overview`);
      return [body.missingDays, shop.takeMessages().map((lines) => lines[1])];
    }
    expect(await observe(before)).toEqual([[], []]);
    expect(await observe(after)).toEqual([[DAY], ['🔴 Overdue: nothing has arrived for theirs']]);
  },
);

test('each receiver gets a notice once, whichever of them fail for a while', async ({ onTestFinished }) => {
  const webhook = inbox();
  const shop = await openShop({ notify: ['team', 'finance'] }, { sendWebhook: webhook.sendWebhook });
  const finance = await startChat('wecom');
  onTestFinished(() => finance.stop());
  shop.connections.finance = finance.connection;
  shop.issueWechat(DAY, 'A1,1000');
  async function countAfter(hour) {
    await shop.tick(at(hour));
    return [shop.chat, finance, webhook].map(({ messages }) => messages.length);
  }

  [shop.chat.isRefusing, webhook.up] = [true, false];
  expect(await countAfter(10)).toEqual([0, 1, 0]);
  webhook.up = true;
  expect(await countAfter(11)).toEqual([0, 1, 1]);
  shop.chat.isRefusing = false;
  expect(await countAfter(12)).toEqual([1, 1, 1]);
  expect(await countAfter(13)).toEqual([1, 1, 1]);
});

test('an event that comes twice at once fetches and tells once', async () => {
  const shop = await openShop();
  shop.issueWechat(DAY, 'A1,1000');
  await Promise.all([shop.tick(at(10)), shop.tick(at(10))]);
  expect([shop.wechat.requests.length, shop.chat.messages.length]).toEqual([2, 1]);
});

test('after a long fetch, the run gets an invocation of its own', async () => {
  const shop = await openShop();
  shop.issueWechat(DAY, 'A1,1000');
  shop.api.clock.set(at(10));
  await shop.api.invoke({ profile: 'shop', scheduledTime: at(10) }, {}, 600_000);
  expect([(await shop.state(DAY)).status, shop.api.tasks]).toEqual(['running', [{ profile: 'shop' }]]);
  await shop.api.settle();
  expect((await shop.state(DAY)).status).toBe('done');
});

test('a profile holds only names, and two sources cannot inherit one connection', async () => {
  const { api, base } = await openShop();
  expect((await api.put(base, { theirs: { from: { type: 'stripe' } } })).status).toBe(400);
  const { body } = await api.put(base, { theirs: { from: 'wx', sources: { a: {}, b: {} } } });
  expect(body.detail).toContain('names "from" in each of them');
});

test('on AWS the connections are read from a secret, with a signed request', async ({ onTestFinished }) => {
  const server = createServer(async (request, response) => {
    const { SecretId } = await json(request);
    const isSigned = /Credential=test\/\d{8}\/us-east-1\/secretsmanager\//.test(
      request.headers.authorization,
    );
    if (
      isSigned &&
      request.headers['x-amz-target'] === 'secretsmanager.GetSecretValue' &&
      SecretId === 'right'
    )
      return response.end(JSON.stringify({ SecretString: '{"wx": {}}' }));
    response.writeHead(400).end('{"__type":"ResourceNotFoundException"}');
  });
  onTestFinished(() => server.close().closeAllConnections());
  const env = {
    AWS_ENDPOINT_URL_SECRETS_MANAGER: `http://${LOOPBACK}:${await listen(server)}`,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
  };
  expect([...(await loadConnections({ ...env, CONNECTIONS_SECRET: 'right' })).keys()]).toEqual(['wx']);
  await expect(loadConnections({ ...env, CONNECTIONS_SECRET: 'wrong' })).rejects.toThrow(
    'The secret wrong could not be read (ResourceNotFoundException).',
  );
});

testOnRealRedis('an hour with nothing to fetch asks no provider, and costs what the docs say', async () => {
  const shop = await openShop({ firstDay: undefined });
  for (let day = 12; day <= 18; day++) shop.issueWechat(`2027-01-${day}`, null);
  for (const hour of [10, 11]) await shop.tick(at(hour));
  const { commands } = await shop.api.cost(() => shop.tick(at(12)));
  expect(commands).toBeLessThanOrEqual(55);
  expect(shop.wechat.requests).toHaveLength(7);
});
