import type { Fault } from '../fault.ts';
import { settingsChanged, settingsFixed } from '../problems.ts';
import type { Services } from '../services.ts';
import { defineCache } from './cache.ts';
import type { Redis } from './redis.ts';
import { defineScript, type Idempotency } from './script.ts';
import deleteLua from './scripts/delete-settings.lua';
import fixLua from './scripts/fix-settings.lua';
import saveLua from './scripts/save-settings.lua';

const saveScript = defineScript<
  [hash: string],
  {
    field: string;
    expected: string;
    value: string;
    shape: string;
    maxFields: number;
    refusesOtherCase: number;
  },
  ['saved' | 'changed' | 'otherCase', value: string] | ['fixed' | 'full']
>(saveLua);
const deleteScript = defineScript<[hash: string], [expected: string, ...fields: string[]], 0 | 1>(deleteLua);
const fixScript = defineScript<[hash: string], [shape: string], 0 | 1>(fixLua);

/** How long a warm function may go on using settings that have since been changed or deleted. */
export const SETTINGS_CACHE_MS = 30_000;
/** After settings are deleted, others may go on writing data under them for this long: until their caches expire and their requests end. */
export const STALE_WRITES_MS = SETTINGS_CACHE_MS + 15_000;
const CACHE_ENTRIES = 1000;

interface SettingsOptions<T> {
  /** The hash and the field that hold the settings of this name. */
  locate(redis: Redis, name: string): [hash: string, field: string];
  /**
   * The settings that decide where data is kept. The first write of data fixes them, and only from then on
   * is anything cached, so a stale copy can never misplace data. Each name then needs a hash of its own.
   */
  fixedByData?: readonly (keyof T & string)[];
  /** The most names, where they share one hash. */
  maxNames?: number;
  /** Gives the error for a new name that differs from the `stored` one only in letter case. Without it, such a name is allowed. */
  refuseOtherCase?(stored: string): Fault;
  /** The stored form is JSON, unless these two say otherwise. */
  encode?(settings: T): string;
  decode?(text: string): T;
}

/** The named things that users configure: profiles, watches, sites and programs. */
export class SettingsStore<T extends object> {
  readonly #options: SettingsOptions<T> & Required<Omit<SettingsOptions<T>, 'refuseOtherCase'>>;
  readonly #getCache = defineCache<{ settings: T; until: number }>(CACHE_ENTRIES);

  constructor(options: SettingsOptions<T>) {
    this.#options = { fixedByData: [], maxNames: 0, encode: JSON.stringify, decode: JSON.parse, ...options };
  }

  async read(services: Services, name: string): Promise<T | undefined> {
    const cached = this.#getCache(services.redis).get(name);
    return cached && services.now() < cached.until ? cached.settings : this.readFresh(services, name);
  }

  /** Always asks Redis, so it sees at once what another instance has changed or deleted. */
  async readFresh({ redis, now }: Services, name: string): Promise<T | undefined> {
    const cache = this.#getCache(redis);
    const [text, fixed] = await redis.call<(string | null)[]>([
      'HMGET',
      ...this.#options.locate(redis, name),
      'fixed',
    ]);
    const settings = this.#decode(text);
    cache.delete(name);
    if (settings && fixed && this.#canBeFixed())
      cache.set(name, { settings, until: now() + SETTINGS_CACHE_MS });
    return settings;
  }

  /**
   * Stores what `update` makes of the stored settings, in one atomic step. `update` may be called more than once.
   * Returns what was stored, or undefined if there is no room for another name.
   */
  async save(
    { redis }: Services,
    name: string,
    update: (stored: T | undefined) => T,
    idempotency?: Idempotency,
  ): Promise<T | undefined> {
    const { locate, encode, fixedByData, maxNames, refuseOtherCase } = this.#options;
    const [hash, field] = locate(redis, name);
    // Release 1.0.0 left receipts of another form under the plain id. A repeat of its request saves again.
    const ownReceipt = idempotency && { ...idempotency, id: `${idempotency.id}.2` };
    let expected = '';
    while (true) {
      const settings = update(this.#decode(expected));
      const args = {
        field,
        expected,
        value: encode(settings),
        shape: this.#encodeFixedValues(settings),
        maxFields: maxNames,
        refusesOtherCase: refuseOtherCase ? 1 : 0,
      };
      const [outcome, value] = await saveScript(redis, { keys: [hash], args, idempotency: ownReceipt });
      this.#getCache(redis).delete(name);
      if (outcome === 'fixed')
        throw settingsFixed({ detail: `Once data exists, ${fixedByData.join(', ')} cannot change.` });
      if (outcome === 'otherCase') throw refuseOtherCase!(value);
      if (outcome !== 'changed') return this.#decode(value);
      expected = value;
    }
  }

  /** Settings that fail the test `only` are kept, such as newer ones under the same name. */
  async delete(
    { redis }: Services,
    name: string,
    { only, idempotency }: { only?: (stored: T) => boolean; idempotency?: Idempotency } = {},
  ): Promise<void> {
    const [hash, field] = this.#options.locate(redis, name);
    const fields = this.#canBeFixed() ? [field, 'shape', 'fixed'] : [field];
    let deleted = 0;
    while (!deleted) {
      const text = only ? await redis.call<string | null>(['HGET', hash, field]) : '';
      if (only && !(text && only(this.#options.decode(text)))) break;
      deleted = await deleteScript(redis, { keys: [hash], args: [text ?? '', ...fields], idempotency });
    }
    this.#getCache(redis).delete(name);
  }

  /** Call this between checking a write of data and making it. It costs nothing once the settings are fixed. */
  async fixSettings({ redis, now }: Services, name: string, settings: T): Promise<void> {
    const cache = this.#getCache(redis);
    if (cache.get(name)?.settings === settings) return;
    const [hash] = this.#options.locate(redis, name);
    if (!(await fixScript(redis, { keys: [hash], args: [this.#encodeFixedValues(settings)] })))
      throw settingsChanged();
    cache.set(name, { settings, until: now() + SETTINGS_CACHE_MS });
  }

  #decode(text: string | null | undefined): T | undefined {
    return text ? this.#options.decode(text) : undefined;
  }

  #canBeFixed(): boolean {
    return this.#options.fixedByData.length > 0;
  }

  /** Gives the stored field `shape`: the values of the settings that data fixes. */
  #encodeFixedValues(settings: T): string {
    return this.#canBeFixed() ? JSON.stringify(this.#options.fixedByData.map((name) => settings[name])) : '';
  }
}
