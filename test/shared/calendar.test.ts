import { expect, test } from 'vitest';
import { dateAt, datesBetween, startOfDay } from '../../shared/calendar.ts';

test.each([
  'UTC',
  'Asia/Shanghai',
  'Asia/Kathmandu',
  'America/Havana',
  'America/Santiago',
  'Australia/Lord_Howe',
])('in %s each day starts at its first instant', (timeZone) => {
  const formatted = new Intl.DateTimeFormat('en-CA', { timeZone });
  for (const date of datesBetween('2027-01-01', '2027-12-31')) {
    const start = startOfDay(date, timeZone);
    expect([formatted.format(start), dateAt(start, timeZone)]).toEqual([date, date]);
    expect(formatted.format(start - 1)).not.toBe(date);
  }
});
