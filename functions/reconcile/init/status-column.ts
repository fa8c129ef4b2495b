import { sum } from '../../../shared/lists.ts';
import { looksLikeChannel, looksLikeStatus } from '../model/column-words.ts';
import { quote } from '../sources/faults.ts';
import { type Choices, isRival, type Option, requireChoice } from './choices.ts';
import { findUsual, MAJORITY, type Observation } from './outcomes.ts';
import { countWhere, groupByFrequency, isMoney, listFreeColumns, mapColumn, type Table } from './table.ts';
import { QUANTITY_NAME, STAGE_NAME } from './words.ts';

// Finds the column of ours that holds the status.

/** A column that could be the status. `gain` is how many more outcomes its values predict than one guess for all would. */
export type Candidate = {
  column: string;
  groups: [string, Observation[]][];
  gain: number;
  looksRight: boolean;
};

export const MAX_VALUES = 30;
/** In a small table, a status may have this many values although each has few rows. */
const FEW_VALUES = 6;
/** A column that is not named like a status must predict this many more outcomes than one guess would. Fewer may be chance. */
const MIN_GAIN = 4;
/** A column that predicts this many may still be the status, so nothing runs until a person has chosen. */
const MIN_GAIN_TO_ASK = 2;

export function listStatusCandidates(table: Table, observations: Observation[]): Candidate[] {
  if (observations.length === 0) return [];
  const usual = findUsual(observations).outcome;
  const candidates = listFreeColumns(table).flatMap((column) => {
    const groups = groupByFrequency(observations, ({ row }) => row[column]!);
    const values = groups.map(([value]) => value);
    const looksRight = looksLikeStatus(column, values) || STAGE_NAME.test(column);
    const mostValues = Math.max(observations.length / 4, Math.min(FEW_VALUES, observations.length * 0.75));
    const mayBeStatus = values.length <= mostValues && !values.some(isMoney) && !QUANTITY_NAME.test(column);
    if (values.length > MAX_VALUES || !(looksRight || mayBeStatus)) return [];
    const gains = groups.map(([, alike]) => {
      const { rows } = findUsual(alike);
      // Small or mixed groups differ from the rest by chance.
      return rows >= Math.max(2, MAJORITY * alike.length)
        ? rows - countWhere(alike, ({ outcome }) => outcome === usual)
        : 0;
    });
    // A column such as the means of payment is blank for unpaid orders. It predicts the outcome, but is not the status.
    const isDetail = !looksRight && values.includes('');
    return isDetail ? [] : { column, groups, gain: sum(gains), looksRight };
  });
  return candidates.sort((a, b) => b.gain - a.gain || b.groups.length - a.groups.length);
}

export async function chooseStatusColumn(
  table: Table,
  all: Candidate[],
  isExpected: boolean,
  choices: Choices,
): Promise<Candidate | undefined> {
  const candidates = all.filter(
    ({ column, groups }) =>
      !looksLikeChannel(
        column,
        groups.map(([value]) => value),
      ),
  );
  const looking = candidates.filter(({ looksRight }) => looksRight);
  const fitting = looking.length > 0 ? looking : candidates.filter(({ gain }) => gain >= MIN_GAIN);
  const [best] = fitting;
  // A column that is named like a status may be about something else, such as shipping.
  const better = candidates.filter(({ gain }) => best && gain >= Math.max(3, 3 * best.gain)).slice(0, 1);
  const isClose = ({ gain }: Candidate): boolean =>
    gain === best!.gain || (isRival(gain, best!.gain) && gain > MAJORITY * best!.gain);
  // Columns that divide the rows in the same way, such as a code and its text, are one choice.
  const describeDivision = ({ groups }: Candidate): string => groups.map(([, alike]) => alike.length).join();
  const close = fitting.filter(
    (one) => one === best || (isClose(one) && describeDivision(one) !== describeDivision(best!)),
  );
  const rivals = [...close, ...better];
  const toOption = (candidate: Candidate): Option & { candidate: Candidate } => ({
    candidate,
    label: `${quote(candidate.column)}, which holds ${candidate.groups
      .slice(0, 5)
      .map(([value]) => quote(value))
      .join(', ')}`,
    changes: [[table, mapColumn('status', candidate.column)]],
  });
  if (best && rivals.length === 1) {
    const reason = best.gain > 0 ? 'best tells how a row appears on the statement' : 'looks like one';
    choices.decide(`Status: ${quote(best.column)} of ${table.label} ${reason}.`, ...toOption(best).changes);
    return best;
  }
  const doubtful = best
    ? rivals
    : candidates.filter(({ groups, gain }) => gain >= MIN_GAIN_TO_ASK || (isExpected && groups.length > 1));
  if (doubtful.length === 0) return undefined;
  const question = best
    ? `More than one column of ${table.label} fits as the status. Which is it?`
    : `No column of ${table.label} shows itself to be the status, so an unpaid order that was charged would go unseen. Is it one of these?`;
  const chosen = await choices.offer(question, doubtful.slice(0, 6).map(toOption));
  if (!chosen && (best || doubtful[0]!.gain >= MIN_GAIN_TO_ASK)) requireChoice(table, 'status');
  return chosen?.candidate;
}
