import { dayNumber } from '../../../shared/calendar.ts';

// A row with a mistyped year is left out as another day's, so no run ever checks its money.

/** A mistyped year moves a row further than this. */
const FAR_DAYS = 300;
/** A long export has further rows within this many days of an old one. */
const QUIET_DAYS = 90;

const countDays = (from: string, to: string): number => dayNumber(to) - dayNumber(from);

/** A database writes a time that was never set as the start of 1970, or of an earlier year. */
export const meansNoDay = (day: string): boolean => day !== '' && day < '1971';

/** Old rows are common, so one counts only if it is of the run's day in another year. */
export function mayHaveWrongYear(day: string, date: string): boolean {
  if (day > date) return countDays(date, day) > FAR_DAYS;
  return meansNoDay(day) || (day < date && day.slice(4) === date.slice(4));
}

/** Of the days that may have a wrong year, finds the first that the table's other days do not lead up to. */
export function findStrayDay(suspects: string[], tableDays: string[], date: string): string | undefined {
  const days = [...new Set([date, ...suspects, ...tableDays])].sort();
  const gaps = new Map(days.map((day, at) => [day, countDays(day, days[at + 1] ?? day)]));
  const isBeforeGap = (day: string, length: number): boolean => gaps.get(day)! > length;
  const lastInSequence = days.find((day) => day >= date && isBeforeGap(day, FAR_DAYS)) ?? days.at(-1)!;
  return suspects.find((day) =>
    day < date ? meansNoDay(day) || isBeforeGap(day, QUIET_DAYS) : day > lastInSequence,
  );
}
