import type { watch } from '../../../../functions/watch/definition.ts';
import { MAX_VALUE_MEMBERS } from '../../../../functions/watch/limits.ts';
import { readSliceScript, saveDeliveryScript } from '../../../../functions/watch/scripts.ts';
import { key } from '../../../../shared/redis/key.ts';
import { takeLease } from '../../../../shared/redis/lease.ts';
import type { Services } from '../../../../shared/services.ts';
import { check, makeNames, readAll, type Subject } from './exercise.ts';

/** A full page of a scan. */
const KEYS = 1000;

/** The doctor sends no webhook, so it runs this script by itself. */
async function exerciseDelivery(services: Services): Promise<void> {
  const { redis } = services;
  const lease = (await takeLease(services, key(redis, ['watch'], 'doctor-lease'), 60_000))!;
  const keys: [string, string] = [lease.key, key(redis, ['watch'], 'doctor-delivery')];
  check('a saved delivery', await saveDeliveryScript(redis, { keys, args: [lease.token, '{}'] }), 1);
}

export async function exerciseWatch({
  client,
  services,
  watchedPrefix,
}: Subject<typeof watch>): Promise<void> {
  const { redis } = services;
  const [name, prefix] = ['prices', `${watchedPrefix}{prices}:`];
  const keys = makeNames(prefix, KEYS);
  async function scan(): Promise<void> {
    let step = await client.scanWatch({ name });
    while (!step.complete) step = await client.scanWatch({ name, pass: step.pass });
  }

  await redis.call(['MSET', ...keys.flatMap((each) => [each, 'old'])]);
  await client.putWatch({ name, prefix, intervalSeconds: 300 });
  await scan();
  await redis.pipeline([
    ['MSET', ...keys.flatMap((each) => [each, 'new'])],
    ['DEL', keys[0]!],
    ['SADD', `${prefix}largest`, ...makeNames('m', MAX_VALUE_MEMBERS)],
    ['RPUSH', `${prefix}too-large`, ...makeNames('m', MAX_VALUE_MEMBERS + 1)],
    ['XADD', `${prefix}stream`, '*', 'price', 'new'],
  ]);
  await scan();
  const changes = await readAll(client.listWatchChanges({ name, limit: 1000 }));
  check('the changes of a pass', changes.length, KEYS + 3);
  // A pass needs this script only for a member that is larger than a reply.
  const [, , slice] = await readSliceScript(redis, {
    keys: [`${prefix}too-large`],
    args: [1, 3, 'LRANGE', 0, 1],
  });
  check('a slice of a list', slice, '0m1');
  await exerciseDelivery(services);
  await client.deleteWatch({ name });
}
