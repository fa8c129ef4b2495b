import { Fault } from '../../shared/fault.ts';
import type { Idempotency } from '../../shared/redis/script.ts';
import { SettingsStore } from '../../shared/redis/settings.ts';
import type { Services } from '../../shared/services.ts';
import { settingsKey } from './keys.ts';

export interface Settings {
  timeZone: string;
  ids: 'text' | 'integer';
  capacity: number;
  retentionMonths: number;
  userTimeZones: boolean;
  makeUpsPerMonth: number;
  keepTimes: boolean;
  leaderboardSize: number;
}

export interface Program {
  name: string;
  settings: Settings;
}

const store = new SettingsStore<Settings>(['timeZone', 'ids', 'capacity', 'retentionMonths']);

export const saveProgram = (
  services: Services,
  { name, settings }: Program,
  idempotency: Idempotency | undefined,
): Promise<void> => store.save(services, settingsKey(services.redis, name), settings, idempotency);

export async function readProgram(services: Services, name: string): Promise<Program> {
  const settings = await store.read(services, settingsKey(services.redis, name));
  if (!settings) throw new Fault('notFound', 'no_such_program', 'There is no such program. PUT it first.');
  return { name, settings };
}

/** Call between checking a write and making it. */
export const fixProgram = (services: Services, { name, settings }: Program): Promise<void> =>
  store.fix(services, settingsKey(services.redis, name), settings);
