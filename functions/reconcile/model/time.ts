import { dateAt, isDate, MINUTE_MS, offsetMs } from '../../../shared/calendar.ts';

/** The days of a period, both ends included. */
export type DateRange = { from: string; to: string };

export type DateOrder = 'dmy' | 'mdy';

/** A time as it was written. `clock` is what the clock showed, in milliseconds as if in UTC. */
export type WrittenTime = { clock: number; offset: number | undefined; dateOnly?: boolean };

const DATE =
  /^(?:(\d{1,4}|[a-z]{3,9})[-/.年 ] ?(\d\d?|[a-z]{3,9})[-/.月, ] ?(\d{1,4})日?|(\d{4})(\d\d)(\d\d))/i;
const TIME =
  /^[ T,]*(\d\d?):?(\d\d)(?::?(\d\d)([.,]\d+)?)? ?([AP]M)? ?(?:(Z|UTC|GMT)|(?:UTC|GMT)?([+-])(\d\d):?(\d\d)?)?$/i;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** Gives 1 for `January`, and 0 for what is no month. */
const findMonth = (word: string): number => MONTHS.indexOf(word.slice(0, 3).toLowerCase()) + 1;

const toIsoDate = (year: string, month: string, day: string): string =>
  `${year.padStart(4, '20')}-${String(findMonth(month) || month).padStart(2, '0')}-${day.padStart(2, '0')}`;

/** Reads the three parts of a date. Without an order, the day and month must be readable in only one way. */
function parseDate(
  [first = '', second = '', third = '']: string[],
  order: DateOrder | undefined,
): string | undefined {
  const byOrder = { dmy: toIsoDate(third, second, first), mdy: toIsoDate(third, first, second) };
  if (/^\d{4}$/.test(first)) return [toIsoDate(first, second, third)].find(isDate);
  if (findMonth(first) || findMonth(second)) return Object.values(byOrder).find(isDate);
  if (order) return [byOrder[order]].find(isDate);
  const possible = new Set(Object.values(byOrder).filter(isDate));
  return possible.size === 1 && third.length === 4 ? [...possible][0] : undefined;
}

/** Reads the usual spellings of a date or a time. Undefined for others, and for 01/02/2027 without an order. */
export function parseTime(text: string, order?: DateOrder): WrittenTime | undefined {
  if (/^\d{10}(\d{3})?$/.test(text)) return { clock: Number(text.padEnd(13, '0')), offset: 0 };
  const start = DATE.exec(text);
  const date = start && parseDate(start.slice(1).filter(Boolean), order);
  if (!date) return undefined;
  if (start[0] === text) return { clock: Date.parse(date), offset: undefined, dateOnly: true };
  const time = TIME.exec(text.slice(start[0].length));
  if (!time) return undefined;
  const [, hour, minute, second = '0', fraction = '', half, utc, sign, zoneHours, zoneMinutes = '0'] = time;
  if (Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const seconds = (hours * 60 + Number(minute)) * 60 + Number(second + fraction.replace(',', '.'));
  const offset = sign
    ? Number(`${sign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) * MINUTE_MS
    : undefined;
  return { clock: Date.parse(date) + seconds * 1000, offset: utc ? 0 : offset };
}

/** For telling whether a text is a time at all. Its day and month may be the wrong way round. */
export const parseTimeInEitherOrder = (text: string): WrittenTime | undefined =>
  parseTime(text, 'dmy') ?? parseTime(text, 'mdy');

export const needsDateOrder = (text: string): boolean =>
  !parseTime(text) && parseTimeInEitherOrder(text) !== undefined;

export const SET_THE_ORDER =
  'could have the day or the month first. Set the profile\'s "dateOrder" to "dmy" or "mdy".';

/** Gives the day that a time shows, whatever its zone. */
export const findWrittenDay = ({ clock }: WrittenTime): string => new Date(clock).toISOString().slice(0, 10);

/** Gives the day of a time in `timeZone`. A time that states no offset is taken to be in `clockZone`. */
export function findDayInZone(time: WrittenTime, clockZone: string, timeZone: string): string {
  const { clock, offset, dateOnly } = time;
  if (offset !== undefined) return dateAt(clock - offset, timeZone);
  if (dateOnly || clockZone === timeZone) return findWrittenDay(time);
  // The offset depends on the instant, which is not known yet. A first guess finds it even near a change of the clocks.
  const guess = clock - offsetMs(clock, clockZone);
  return dateAt(clock - offsetMs(guess, clockZone), timeZone);
}
