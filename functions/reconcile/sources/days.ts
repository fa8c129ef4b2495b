import { Fault } from '../../../shared/fault.ts';
import { addTallies } from '../model/totals.ts';
import { badFile } from './faults.ts';
import type { ReadResult, Source } from './source.ts';

type ReadSource = ReadResult & { source: Source };

const MAX_LISTED_DAYS = 5;

function listDays(days: string[]): string {
  const sorted = [...new Set(days)].sort();
  return sorted.length > MAX_LISTED_DAYS ? `${sorted[0]} to ${sorted.at(-1)}` : sorted.join(', ');
}

const coversDay = ({ statementDays }: ReadSource, date: string): boolean =>
  statementDays.some((day) => day <= date) && statementDays.some((day) => day >= date);

/** Refuses a statement of another day, whose records would otherwise all look as if they were merely late. */
export function checkStatementDays(side: ReadSource[], date: string): void {
  for (const statement of side) {
    const { source, statementDays, recordDays } = statement;
    if (statementDays.length === 0 || coversDay(statement, date)) continue;
    // With a `time` column, the day may be cut out of a longer statement, or out of two neighbouring ones.
    const isSibling = (other: Source): boolean =>
      other.name === source.name && other.format === source.format;
    const mayBeCutOut =
      recordDays.includes(date) ||
      new Set(statementDays).size > 2 ||
      side.some((other) => isSibling(other.source) && coversDay(other, date));
    if (recordDays.length > 0 && mayBeCutOut) continue;
    const cause = `this ${source.format} statement is of ${listDays(statementDays)}, but the run is for ${date}.`;
    throw badFile(source.label, 'wrong_day', cause);
  }
}

/** Refuses a run whose records are all of other days, because it would report no differences and have checked nothing. */
export function checkSomethingWasCompared(all: ReadSource[], date: string): void {
  const { records, otherDays } = addTallies(all.flatMap(({ tallies }) => tallies));
  // A source with no records and no columns means that someone marked the day as having no trades.
  const hadNoTrades = ({ source, tallies }: ReadSource): boolean =>
    !source.fields && addTallies(tallies).otherDays === 0;
  if (records > 0 || otherDays === 0 || all.some(hadNoTrades)) return;
  const days = listDays(all.flatMap(({ recordDays }) => recordDays)) || 'other days';
  const message = `Nothing was compared, because no record of either side is of ${date}. The records are of ${days}.`;
  throw new Fault('invalid', 'nothing_compared', message);
}

/** Refuses a run in which `where` and `except` have left nothing of either side, as a mistyped value would. */
export function checkSomethingIsLeft(sides: ReadSource[][]): void {
  const tallies = sides.map((side) => addTallies(side.flatMap((one) => one.tallies)));
  if (!tallies.every(({ records, leftOut }) => records === 0 && leftOut)) return;
  const message = 'Nothing was compared, because "where" and "except" leave out every row of both sides.';
  throw new Fault('invalid', 'nothing_compared', message);
}
