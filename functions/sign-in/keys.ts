import { key } from '../../shared/redis/key.ts';
import type { Redis } from '../../shared/redis/redis.ts';
import type { BlockKeys } from './scripts.ts';

export const settingsKey = (redis: Redis, program: string): string =>
  key(redis, ['sign-in', program], 'settings');

export const blocksKey = (redis: Redis, program: string): string =>
  key(redis, ['sign-in', program], 'blocks');

export const leaderboardKey = (redis: Redis, program: string, month: string): string =>
  key(redis, ['sign-in', program], 'leaderboard', month);

/** The keys of one block of users. */
export class KeysOfBlock {
  readonly #redis: Redis;
  readonly #tag: (string | number)[];
  /** A script takes every open month's key, and a month needs no escaping, so this much is built once. */
  readonly #months: string;

  constructor(redis: Redis, program: string, block: number) {
    this.#redis = redis;
    this.#tag = ['sign-in', program, block];
    this.#months = key(redis, this.#tag, 'days', '');
  }

  summary(): string {
    return key(this.#redis, this.#tag, 'summary');
  }

  month(month: string): string {
    return this.#months + month;
  }

  bucket(bucket: number): string {
    return key(this.#redis, this.#tag, 'places', bucket);
  }

  oldRuns(): string {
    return key(this.#redis, this.#tag, 'old-runs');
  }

  makeUps(month: string): string {
    return key(this.#redis, this.#tag, 'make-ups', month);
  }

  times(month: string, user: string): string {
    return key(this.#redis, this.#tag, 'times', month, user);
  }

  /** In the order that layout.lua expects. */
  forScript(openMonths: readonly string[], own: readonly string[]): BlockKeys {
    return [
      this.summary(),
      key(this.#redis, this.#tag, 'long-runs'),
      key(this.#redis, this.#tag, 'free-places'),
      ...openMonths.map((month) => this.month(month)),
      ...own,
    ];
  }
}
