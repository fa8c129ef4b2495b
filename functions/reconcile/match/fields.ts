import { currenciesConflict, NO_CURRENCY } from '../model/currency.ts';
import { haveSameFields, listFields } from '../model/decoded-record.ts';
import type { MoneyRecord } from '../model/record.ts';
import { parseTime } from '../model/time.ts';
import type { MatchSettings } from './comparison.ts';

/** Gives one spelling for a time, a line break, a space and an accent, however the file was saved. */
function normalizeValue(value: string, { dateOrder }: MatchSettings): string {
  // Bare digits are left alone, because they may be an id as well as a time.
  const time = /^\w+[-/.年 ].*\d/.test(value) && /\d{4}|\//.test(value) && parseTime(value, dateOrder);
  if (time) return time.offset === undefined ? `\0${time.clock}` : `\0${time.clock - time.offset}Z`;
  return /[^ -~]/.test(value) ? value.normalize().replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ') : value;
}

/** Lists a record's currency and then its compared values, normalized. What it lacks is undefined. */
export function listValues(record: MoneyRecord, settings: MatchSettings): (string | undefined)[] {
  const { currency } = record;
  const values = listFields(record, settings.compare).map(
    (value) => value && normalizeValue(value, settings),
  );
  return [currency !== NO_CURRENCY || settings.everySourceHasCurrency ? currency : undefined, ...values];
}

/** Names the fields in which two records differ. A field is compared whenever both records have it. */
export function findDifferingFields(
  ours: MoneyRecord,
  theirs: MoneyRecord,
  settings: MatchSettings,
): string[] {
  const differing = ours.amount === theirs.amount ? [] : [settings.amount];
  const currencyDiffers = settings.everySourceHasCurrency
    ? ours.currency !== theirs.currency
    : currenciesConflict(ours.currency, theirs.currency);
  if (currencyDiffers) differing.push('currency');
  if (!haveSameFields(ours, theirs)) {
    const ourValues = listFields(ours, settings.compare);
    const theirValues = listFields(theirs, settings.compare);
    for (let at = 0; at < ourValues.length; at++) {
      const our = ourValues[at];
      const their = theirValues[at];
      if (our === their || our === undefined || their === undefined) continue;
      if (normalizeValue(our, settings) !== normalizeValue(their, settings))
        differing.push(settings.compare[at]!);
    }
  }
  if (ours.absent !== theirs.absent && !differing.includes('status')) differing.push('status');
  return differing;
}
