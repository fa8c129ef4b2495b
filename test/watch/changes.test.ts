import { describe, expect, test } from 'vitest';
import { range } from '../../shared/lists.ts';
import { startBackend } from '../support/backend.ts';
import { testOnRealRedis, useBackend } from '../support/suite.ts';
import { openApi, scan, slowDown, watching } from './api.ts';

const backend = await useBackend();
const brief = (changes) => changes.map(({ key, type, before, after }) => [key, type, before, after]);
const isScan = ([[name]]) => name === 'SCAN';

test('the baseline reports nothing, and later passes report what was created, updated and deleted', async () => {
  const api = await watching(backend, [
    ['SET', 'kept', '1'],
    ['SET', 'changed', '1'],
    ['SET', 'gone', '1'],
  ]);
  expect(await api.unread()).toEqual([]);
  const changes = await api.changesAfter(['SET', 'changed', '2'], ['DEL', 'gone'], ['SET', 'new', '']);
  expect(brief(changes)).toEqual([
    ['changed', 'updated', '1', '2'],
    ['gone', 'deleted', '1', null],
    ['new', 'created', null, ''],
  ]);
  expect(await api.changesAfter(['SET', 'kept', '1'])).toEqual([]);
});

test('an expired key is deleted', async () => {
  const api = await watching(backend, [['SET', 'a', '1', 'EX', 3600]]);
  expect(await api.changesAfter(['EXPIRE', 'a', 7200])).toEqual([]);
  expect(brief(await api.changesAfter(['PEXPIREAT', 'a', 1]))).toEqual([['a', 'deleted', '1', null]]);
});

test('a key that SCAN returns twice is one change, and hides no deletion', async () => {
  const api = await watching(backend, [
    ['SET', 'a', '1'],
    ['SET', 'b', '1'],
  ]);
  let repeats = 0;
  api.intercept(async (commands, send) => {
    const replies = await send(commands);
    if (!isScan(commands) || !commands[0][3].startsWith(api.prefix)) return replies;
    // Twice in a page, and the page again.
    const [cursor, keys] = replies[0].result;
    const again = keys.length > 0 && repeats++ === 0;
    if (again) api.clock.advance(2000);
    return [{ result: [again ? btoa(`0${commands[0][1]}`) : cursor, [...keys, ...keys]] }];
  });
  expect(brief(await api.changesAfter(['SET', 'a', '2'], ['DEL', 'b']))).toEqual([
    ['a', 'updated', '1', '2'],
    ['b', 'deleted', '1', null],
  ]);
  expect(repeats).toBe(2);
});

test('a key that SCAN misses, or that is created mid-pass, is not reported deleted', async () => {
  const api = await watching(backend, [
    ['SET', 'missed', '1'],
    ['SET', 'back', '1'],
  ]);
  api.intercept(async (commands, send) => {
    const replies = await send(commands);
    if (!isScan(commands) || !commands[0][3].startsWith(api.prefix)) return replies;
    await api.write(['SET', 'back', '1'], ['SET', 'new', '1']);
    return [{ result: [replies[0].result[0], []] }];
  });
  expect(await api.changesAfter(['DEL', 'back'])).toEqual([]);
  api.intercept();
  expect(brief(await api.changesAfter())).toEqual([['new', 'created', null, '1']]);
});

test.each(['a*[', 'a?', 'a\\', '[a]'])('the prefix %s is literal', async (literal) => {
  const api = openApi(backend);
  await api.put('/v1/watches/w', { prefix: api.prefix + literal });
  await scan(api);
  await api.write(...[`${literal}1`, 'ab[1', 'ab1', 'a1', 'a*'].map((key) => ['SET', key, 'v']));
  await scan(api);
  expect((await api.list('/v1/watches/w/changes')).map(({ key }) => key)).toEqual([
    `${api.prefix}${literal}1`,
  ]);
});

test('keys and values come back as the text that was written', async () => {
  const texts = ['123', 'null', '{"a":1}', '{tag}:%3A%', '\ufeffOK', 'OK', 'a"\\\n\0é😀', '__proto__'].sort();
  const api = await watching(backend);
  const created = await api.changesAfter(...texts.map((text) => ['SET', text, text]));
  expect(brief(created)).toEqual(texts.map((text) => [text, 'created', null, text]));
  const deleted = await api.changesAfter(...texts.map((text) => ['DEL', text]));
  expect(brief(deleted)).toEqual(texts.map((text) => [text, 'deleted', text, null]));
});

test('hashes, lists, sets and sorted sets are reported with their contents', async () => {
  const api = await watching(backend, [
    ['HSET', 'h', 'b', '1', '__proto__', '2'],
    ['RPUSH', 'l', 'b', 'a'],
    ['SADD', 's', 'b', 'a'],
    ['ZADD', 'z', 0.1, 'a'],
  ]);
  const changes = await api.changesAfter(
    ['HSET', 'h', 'b', '3'],
    ['RPUSH', 'l', 'b'],
    ['SREM', 's', 'b'],
    ['ZADD', 'z', '-inf', 'b'],
  );
  expect(brief(changes)).toEqual([
    ['h', 'updated', { b: '1', ['__proto__']: '2' }, { b: '3', ['__proto__']: '2' }],
    ['l', 'updated', ['b', 'a'], ['b', 'a', 'b']],
    ['s', 'updated', ['a', 'b'], ['a']],
    [
      'z',
      'updated',
      [{ member: 'a', score: 0.1 }],
      [
        { member: 'b', score: '-inf' },
        { member: 'a', score: 0.1 },
      ],
    ],
  ]);
});

test('another order in a hash or a set is no change, and another type is one', async () => {
  const api = await watching(backend, [
    ['HSET', 'h', 'a', 1, 'b', 2],
    ['SADD', 's', 'a', 'b'],
    ['SADD', 't', 'a'],
  ]);
  const changes = await api.changesAfter(
    ['HDEL', 'h', 'a'],
    ['HSET', 'h', 'a', 1],
    ['SREM', 's', 'a'],
    ['SADD', 's', 'a'],
    ['DEL', 't'],
    ['RPUSH', 't', 'a'],
  );
  expect(changes).toMatchObject([{ key: 't', type: 'updated', beforeType: 'set', afterType: 'list' }]);
});

test('the watched Redis may be another, and nothing is written to it', async ({ onTestFinished }) => {
  const watchedBackend = await startBackend('rest');
  onTestFinished(() => watchedBackend.stop());
  const api = await watching(
    backend,
    [
      ['SET', 'a', '1'],
      ['SET', 'b', '1'],
    ],
    { watchedBackend },
  );
  expect(await api.changesAfter(['SET', 'a', '2'], ['DEL', 'b'])).toHaveLength(2);
  expect(await api.other.call(['KEYS', '*'])).toEqual([`${api.prefix}a`]);
});

describe('a value that is left out', () => {
  const many = (count) => range(count).map((index) => `m${index}`);
  const long = (count) => many(count).map((member) => member.padEnd(1000));
  const scored = (count) => many(count).flatMap((member) => [1, member]);

  test.each([
    ['string', ['SET', 'k', 'x'.repeat(2_500_000)], [['SETRANGE', 'k', 2_400_000, 'y']]],
    ['string of quotes', ['SET', 'k', '"'.repeat(20_000)], [['SETRANGE', 'k', 5, 'y']]],
    ['hash', ['HSET', 'k', ...scored(1500).reverse()], [['HSET', 'k', 'm700', 2]]],
    ['hash of long values', ['HSET', 'k', 'a', 'x'.repeat(40_000), 'b', '1'], [['HSET', 'k', 'b', '2']]],
    ['list', ['RPUSH', 'k', ...many(1500)], [['LSET', 'k', 1499, 'x']]],
    [
      'set',
      ['SADD', 'k', ...many(1500)],
      [
        ['SREM', 'k', 'm7'],
        ['SADD', 'k', 'x'],
      ],
    ],
    ['sorted set', ['ZADD', 'k', ...scored(1500)], [['ZADD', 'k', 2, 'm700']]],
  ])('a large %s is seen to change though its size does not', async (_, create, change) => {
    const api = await watching(backend, [create]);
    expect(await api.changesAfter(['DEL', 'k'], create)).toEqual([]);
    expect(await api.changesAfter(...change)).toMatchObject([
      { type: 'updated', before: null, after: null, beforeOmitted: 'too_large', afterOmitted: 'too_large' },
    ]);
  });

  test.each([
    ['string', ['SET', 'k', 'x'.repeat(3_500_000)], ['SETRANGE', 'k', 3_400_000, 'y']],
    ['list', ['RPUSH', 'k', ...long(60)], ['LSET', 'k', 59, 'x']],
    ['hash', ['HSET', 'k', ...long(120)], ['HSET', 'k', long(1)[0], 2]],
  ])('a %s that takes many turns to read is seen to change', async (_, create, change) => {
    const api = await watching(backend, [create]);
    slowDown(api, 3500);
    expect(await api.changesAfter()).toEqual([]);
    expect(await api.changesAfter(change)).toMatchObject([{ type: 'updated' }]);
  });

  test('a list’s order is part of its value', async () => {
    const api = await watching(backend, [['RPUSH', 'k', ...many(1500)]]);
    expect(await api.changesAfter(['LSET', 'k', 1, 'm2'], ['LSET', 'k', 2, 'm1'])).toHaveLength(1);
  });

  testOnRealRedis('a member too large for a reply is seen to change', async () => {
    const api = await watching(backend);
    const script = "redis.call('HSET', KEYS[1], 'a', 1, 'b', string.rep('x', 11e6) .. ARGV[1])";
    const endWith = (text) => api.other.call(['EVAL', script, 1, `${api.prefix}k`, text]);
    await endWith('1');
    expect(await api.changesAfter()).toMatchObject([{ type: 'created' }]);
    expect(await api.changesAfter()).toEqual([]);
    await endWith('2');
    expect(await api.changesAfter()).toMatchObject([{ type: 'updated', afterOmitted: 'too_large' }]);
  });

  test('a piece that is read in slices gives the same digest', async () => {
    const api = await watching(backend, [
      ['RPUSH', 'l', '', 'é', 'x'.repeat(40_000)],
      ['HSET', 'h', 'a', '', 'é', 'x'.repeat(40_000)],
    ]);
    api.intercept(async (commands, send) =>
      /^(LRANGE|HSCAN)$/.test(commands[0][0])
        ? [{ error: 'ERR max response size exceeded' }]
        : send(commands),
    );
    expect(await api.changesAfter()).toEqual([]);
    expect(await api.changesAfter(['LSET', 'l', 1, 'è'], ['HSET', 'h', 'a', 1])).toHaveLength(2);
  });

  test('the limit is 32 KiB of JSON', async () => {
    const fits = 'x'.repeat(32 * 1024 - 2);
    const api = await watching(backend, [['SET', 'k', fits]]);
    expect(await api.changesAfter(['APPEND', 'k', 'x'])).toMatchObject([
      { before: fits, afterOmitted: 'too_large' },
    ]);
  });

  test('bytes that are not text are told apart', async () => {
    const api = await watching(backend, [['SETBIT', 'k', 0, 1]]);
    expect(await api.changesAfter()).toEqual([]);
    expect(await api.changesAfter(['SETBIT', 'k', 7, 1])).toMatchObject([
      { type: 'updated', after: null, beforeOmitted: 'not_text', afterOmitted: 'not_text' },
    ]);
  });

  test('a stream is seen to come and go', async () => {
    const api = await watching(backend);
    expect(await api.changesAfter(['XADD', 'k', '*', 'a', 1])).toMatchObject([
      { type: 'created', afterType: 'stream', afterOmitted: 'unsupported_type' },
    ]);
    expect(await api.changesAfter(['DEL', 'k'])).toMatchObject([{ type: 'deleted' }]);
  });

  test.each([
    ['an entry is added', [['XADD', 'k', '3-0', 'a', 1]]],
    ['an entry is added and the oldest is trimmed', [['XADD', 'k', 'MAXLEN', 2, '3-0', 'a', 1]]],
    ['an older entry is removed', [['XDEL', 'k', '1-0']]],
    ['it is emptied', [['XDEL', 'k', '1-0', '2-0']]],
  ])('a stream is updated when %s', async (_, writes) => {
    const api = await watching(
      backend,
      ['1-0', '2-0'].map((id) => ['XADD', 'k', id, 'a', 1]),
    );
    expect(await api.changesAfter(...writes)).toMatchObject([
      { type: 'updated', after: null, afterType: 'stream', afterOmitted: 'unsupported_type' },
    ]);
    expect(await api.changesAfter()).toEqual([]);
  });

  test('one that Redis refuses to read is counted as skipped, and its change is found once it can be', async () => {
    const api = await watching(backend, [
      ['SADD', 'k', ...many(1500)],
      ['SET', 'other', '1'],
    ]);
    api.intercept(async (commands, send) =>
      commands[0].includes('SSCAN') ? [{ error: 'NOPERM this user cannot run sscan' }] : send(commands),
    );
    const swap = [
      ['SREM', 'k', 'm7'],
      ['SADD', 'k', 'x'],
    ];
    expect(await api.changesAfter(...swap, ['SET', 'other', '2'])).toMatchObject([{ key: 'other' }]);
    expect((await api.get('/v1/watches/w')).body.skippedKeys).toBe(1);
    api.intercept();
    expect(await api.changesAfter()).toMatchObject([{ key: 'k', type: 'updated' }]);
  });
});

testOnRealRedis('keys whose names are too long or not UTF-8 are counted, and disturb no other', async () => {
  const api = await watching(backend, [['SET', '{t}\ufffd', '1']]);
  const script = "return redis.call('SET', KEYS[1] .. string.char(255), 'v')";
  await api.other.call(['EVAL', script, 1, `${api.prefix}{t}`]);
  expect(await api.changesAfter(['SET', 'k'.repeat(1025), 'v'])).toEqual([]);
  expect((await api.get('/v1/watches/w')).body).toMatchObject({ keys: 1, skippedKeys: 2 });
});

testOnRealRedis('a page of keys that weighs more than a reply may is read in parts', async () => {
  const api = await watching(backend);
  const value = (fill) => fill.repeat(30_000);
  for (const part of range(4))
    await api.write(...range(100).map((index) => ['SET', `${part}.${index}`, value('a')]));
  expect((await api.changesAfter()).filter(({ after }) => after === value('a'))).toHaveLength(400);
  const deletions = range(400).map((index) => ['DEL', `${index % 4}.${index >> 2}`]);
  expect((await api.changesAfter(...deletions)).filter(({ before }) => before === value('a'))).toHaveLength(
    400,
  );
});
