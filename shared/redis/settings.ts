import { Fault } from '../fault.ts';
import type { Services } from '../services.ts';
import { defineScript, type Idempotency } from './script.ts';
import fixLua from './scripts/fix-settings.lua';
import saveLua from './scripts/save-settings.lua';

const save = defineScript<[settings: string], [json: string, shape: string], 0 | 1>(saveLua);
const fix = defineScript<[settings: string], [shape: string], 0 | 1>(fixLua);

/** How long a warm function may go on using settings that have since been changed. */
const CACHE_MS = 30_000;
const CACHE_ENTRIES = 1000;

/**
 * Settings of which some shape keys. Those are fixed by the first write of data,
 * and only from then on is anything cached, so a stale copy can never misplace data.
 */
export class SettingsStore<T extends object> {
  readonly #shaping: readonly (keyof T & string)[];
  readonly #cache = new Map<string, { settings: T; until: number }>();

  constructor(shaping: readonly (keyof T & string)[]) {
    this.#shaping = shaping;
  }

  async save({ redis }: Services, key: string, settings: T, idempotency?: Idempotency): Promise<void> {
    const args: [string, string] = [JSON.stringify(settings), this.#shapeOf(settings)];
    const saved = await save(redis, { keys: [key], args, idempotency });
    this.#cache.delete(key);
    if (!saved) {
      throw new Fault(
        'conflict',
        'settings_fixed',
        `Once data exists, ${this.#shaping.join(', ')} cannot change.`,
      );
    }
  }

  async read({ redis, now }: Services, key: string): Promise<T | undefined> {
    const cached = this.#cache.get(key);
    if (cached && now() < cached.until) return cached.settings;
    const [json, fixed] = await redis.call<(string | null)[]>(['HMGET', key, 'json', 'fixed']);
    const settings: T | undefined = json ? JSON.parse(json) : undefined;
    this.#cache.delete(key);
    if (settings && fixed) this.#remember(key, settings, now());
    return settings;
  }

  /** Call between checking a write and making it. It costs nothing once the shape is fixed. */
  async fix({ redis, now }: Services, key: string, settings: T): Promise<void> {
    if (this.#cache.get(key)?.settings === settings) return;
    if (!(await fix(redis, { keys: [key], args: [this.#shapeOf(settings)] }))) {
      throw new Fault(
        'conflict',
        'settings_changed',
        'The settings changed during this request. Send it again.',
      );
    }
    this.#remember(key, settings, now());
  }

  #shapeOf(settings: T): string {
    return JSON.stringify(this.#shaping.map((name) => settings[name]));
  }

  #remember(key: string, settings: T, now: number): void {
    if (this.#cache.size >= CACHE_ENTRIES) this.#cache.clear();
    this.#cache.set(key, { settings, until: now + CACHE_MS });
  }
}
