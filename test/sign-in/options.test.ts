import { expect, test } from 'vitest';
import { datesBetween } from '../../shared/calendar.ts';
import { range } from '../../shared/lists.ts';
import { useBackend } from '../support/suite.ts';
import { openProgram, recordsOf } from './api.ts';

const backend = await useBackend();

test('a program may keep the time of each day’s first sign-in', async () => {
  const program = await openProgram(backend);
  await program.signIn('ann');
  expect(await program.read('ann')).not.toHaveProperty('times');

  await program.put({ keepTimes: true });
  for (const instant of ['2027-01-16T08:30:05Z', '2027-01-16T09:00:00Z', '2027-01-17T23:59:59Z']) {
    program.api.clock.set(instant);
    await program.signIn('ann');
  }
  expect((await program.read('ann')).times).toEqual({
    '2027-01-16': '2027-01-16T08:30:05.000Z',
    '2027-01-17': '2027-01-17T23:59:59.000Z',
  });
  const times = (await program.storedKeys()).find((key) => key.includes(':times:'));
  expect(await program.api.redis.call(['TTL', times])).toBeGreaterThan(0);
});

test('the leaderboard ranks by count, then by who got there first', async () => {
  const program = await openProgram(backend, { leaderboardSize: 3 });
  await program.import(recordsOf('dee', datesBetween('2026-12-30', '2027-01-02')));
  for (const user of ['cy', 'ann', 'eve', 'bob', 'cy']) {
    program.api.clock.advance(1000);
    await program.signIn(user);
  }
  expect(await program.leaders('2027-01')).toEqual(['dee 2', 'cy 1', 'ann 1']);
  await program.makeUp('bob', '2027-01-03');
  expect(await program.leaders('2027-01')).toEqual(['dee 2', 'bob 2', 'cy 1']);
  await program.erase('dee');
  expect(await program.leaders('2027-01')).toEqual(['bob 2', 'cy 1', 'ann 1']);
  expect(await program.leaders('2026-12')).toEqual([]);
});

test('the leaderboard is bounded, and a user who fell off can climb back', async () => {
  const program = await openProgram(backend, { leaderboardSize: 2 });
  for (const id of range(12)) {
    program.api.clock.advance(1000);
    await program.signIn(`u${id}`);
  }
  const board = (await program.storedKeys()).find((key) => key.includes(':leaderboard:'));
  expect(await program.api.redis.call(['ZCARD', board])).toBe(4);
  await program.signInOn('u11', ['2027-01-16']);
  expect(await program.leaders('2027-01')).toEqual(['u11 2', 'u0 1']);
});

test('without the option there is no leaderboard', async () => {
  const { api, base } = await openProgram(backend);
  expect((await api.get(`${base}/months/2027-01/leaderboard`)).body.code).toBe('no_leaderboard');
});
