import type { Page, PageRequest } from '../../shared/paging.ts';
import { Deletion } from '../../shared/redis/deletion.ts';
import { makeShortId, parseKey } from '../../shared/redis/key.ts';
import { type KeyListPosition, type KeyScanPosition, Keyspace } from '../../shared/redis/keyspace.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import { SettingsStore, STALE_WRITES_MS } from '../../shared/redis/settings.ts';
import type { Services } from '../../shared/services.ts';
import { allSettingsPattern, dataPattern, type ProgramIdentity, settingsKey } from './keys.ts';
import type { Settings } from './schemas.ts';

interface StoredSettings extends Settings {
  id?: string;
  /** This stays true once freezes have been allowed, since the days that they covered still hold streaks together. */
  usesFreezes?: boolean;
}

export interface Program extends ProgramIdentity {
  settings: StoredSettings;
}

const store = new SettingsStore<StoredSettings>({
  locate: (redis, name) => [settingsKey(redis, name), 'json'],
  fixedByData: ['timeZone', 'ids', 'capacity', 'retentionMonths'],
  // Release 1.0.0 stored neither of these settings.
  decode: (text) => ({ maxFreezes: 0, origins: [], ...JSON.parse(text) }),
});

const toProgram = (name: string, settings: StoredSettings | undefined): Program | undefined =>
  settings && { name, id: settings.id, settings };

export const parseProgramName = (foundKey: string): string => parseKey(foundKey).tag[1]!;

export async function saveProgram(
  services: Services,
  name: string,
  settings: Settings,
  idempotency: Idempotency | undefined,
): Promise<void> {
  const newId = makeShortId(services.randomId());
  const update = (stored: StoredSettings | undefined): StoredSettings => ({
    ...settings,
    id: stored ? stored.id : newId,
    usesFreezes: stored?.usesFreezes || settings.maxFreezes > 0,
  });
  await store.save(services, name, update, idempotency);
}

export async function readProgram(services: Services, name: string): Promise<Program | undefined> {
  return toProgram(name, await store.readFresh(services, name));
}

/** Saves a command, but may give settings that another instance has changed or deleted in the last 30 seconds. */
export async function readCachedProgram(services: Services, name: string): Promise<Program | undefined> {
  return toProgram(name, await store.read(services, name));
}

/** Call this between checking a write and making it. From then on, the settings that decide the keys cannot change. */
export const fixProgramSettings = (services: Services, { name, settings }: Program): Promise<void> =>
  store.fixSettings(services, name, settings);

export const listPrograms = (
  { redis }: Services,
  paging: PageRequest<KeyListPosition>,
): Promise<Page<string, KeyListPosition>> =>
  new Keyspace(redis, allSettingsPattern(redis)).list(paging, parseProgramName);

/** A program without an id shares one hash tag with the settings of a later program of its name, and their receipts. */
function belongsToSettings(key: string): boolean {
  const { tag, parts } = parseKey(key);
  return tag.length === 2 && !tag[1]!.includes('/') && ['settings', 'receipt'].includes(parts[0]!);
}

export const deletions = new Deletion<ProgramIdentity, KeyScanPosition>({
  owner: 'sign-in',
  hide: (services, { name, id }) => store.delete(services, name, { only: (stored) => stored.id === id }),
  removeSome: ({ redis }, program, cursor) =>
    new Keyspace(redis, dataPattern(redis, program)).removeSome(cursor, belongsToSettings),
  // Other instances may go on writing until their cached settings expire.
  waitMs: () => STALE_WRITES_MS,
});

export async function deleteProgram(
  services: Services,
  name: string,
  idempotency: Idempotency | undefined,
): Promise<void> {
  const program = await readProgram(services, name);
  await deletions.start(services, program && { name, id: program.id }, idempotency);
}
