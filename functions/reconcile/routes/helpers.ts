import * as v from 'valibot';
import { dayNumber } from '../../../shared/calendar.ts';
import { identityOf } from '../../../shared/http/authenticate.ts';
import { date, text } from '../../../shared/http/fields.ts';
import type { Caller } from '../../../shared/http/route.ts';
import type { Services } from '../../../shared/services.ts';
import { ID_PATTERN } from '../ledger/difference.ts';
import type { Author } from '../ledger/schemas.ts';
import { MAX_PERIOD_DAYS } from '../limits.ts';
import type { DateRange } from '../model/time.ts';
import * as problems from '../problems.ts';
import { readProfile, type StoredProfile } from '../profiles.ts';

/** It is a folder's name in storage. */
const profileName = v.pipe(
  v.string(),
  v.regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'must be up to 64 letters, digits, _ . and -, starting with a letter or digit',
  ),
);

export const profileParams = v.strictObject({ profile: profileName });
export const dayParams = v.strictObject({ profile: profileName, date });
export const periodParams = v.strictObject({ profile: profileName, from: date, to: date });

export const differenceId = v.pipe(v.string(), v.regex(ID_PATTERN, 'is not the id of a difference'));
export const differenceParams = v.strictObject({ profile: profileName, id: differenceId });

export const authorFields = { by: v.optional(text(200)), reason: text(500) };

/** A program may say for whom it acts. A person who is signed in always acts under their own name. */
export function describeAuthor(
  caller: Caller,
  { by = caller.name, reason = '' }: { by?: string; reason?: string },
  now: number,
): Author {
  const author = { by, reason, at: new Date(now).toISOString(), caller: identityOf(caller) };
  return caller.role ? { ...author, by: caller.name } : { ...author, apiKey: caller.name };
}

export function requirePeriod({ from, to }: DateRange): void {
  const days = dayNumber(to) - dayNumber(from) + 1;
  if (days < 1 || days > MAX_PERIOD_DAYS) throw problems.invalidPeriod();
}

export async function requireProfile(services: Services, name: string): Promise<StoredProfile> {
  const profile = await readProfile(services, name);
  if (!profile) throw problems.noSuchProfile();
  return profile;
}
