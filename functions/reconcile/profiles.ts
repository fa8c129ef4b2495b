import type { Idempotency } from '../../shared/redis/script.ts';
import { SettingsStore } from '../../shared/redis/settings.ts';
import type { Services } from '../../shared/services.ts';
import { profilesKey } from './keys.ts';
import { MAX_PROFILES } from './limits.ts';
import { DEFAULT_WITHIN_DAYS } from './model/bank.ts';
import type { Profile } from './model/profile.ts';
import { profileNameTaken } from './problems.ts';

export type StoredProfile = { name: string; settings: Profile; createdAt: number };

/** A profile is stored as "createdAt json". */
const store = new SettingsStore<Omit<StoredProfile, 'name'>>({
  locate: (redis, name) => [profilesKey(redis), name],
  maxNames: MAX_PROFILES,
  // The name is also a folder's. On a disk that ignores case, two such profiles would read each other's files.
  refuseOtherCase: (stored) =>
    profileNameTaken({
      detail: `The profile ${stored} exists, and names must differ in more than letter case.`,
    }),
  encode: ({ createdAt, settings }) => `${createdAt} ${JSON.stringify(settings)}`,
  decode: (text) => ({
    createdAt: Number.parseInt(text, 10),
    settings: JSON.parse(text.slice(text.indexOf(' '))),
  }),
});

/** A payout is never on the bank's statement at once, so without a grace period each would be open on its own day. */
function addGraceForPayouts(settings: Profile): Profile {
  if (settings.match !== 'payouts' || settings.graceDays > 0) return settings;
  return { ...settings, graceDays: settings.withinDays ?? DEFAULT_WITHIN_DAYS };
}

/** Gives the settings as they are stored, or undefined if there is no room for another profile. */
export async function saveProfile(
  services: Services,
  name: string,
  settings: Profile,
  idempotency?: Idempotency,
): Promise<Profile | undefined> {
  const now = services.now();
  const completed = addGraceForPayouts(settings);
  const saved = await store.save(
    services,
    name,
    (stored) => ({ createdAt: stored?.createdAt ?? now, settings: completed }),
    idempotency,
  );
  return saved === undefined ? undefined : completed;
}

export async function readProfile(services: Services, name: string): Promise<StoredProfile | undefined> {
  const stored = await store.read(services, name);
  return stored && { name, ...stored };
}

export const listProfileNames = ({ redis }: Services): Promise<string[]> =>
  redis.call(['HKEYS', profilesKey(redis)]);

/** Its ledger and reports stay, and are found again by a profile of the same name. */
export const deleteProfile = (services: Services, name: string, idempotency?: Idempotency): Promise<void> =>
  store.delete(services, name, { idempotency });
