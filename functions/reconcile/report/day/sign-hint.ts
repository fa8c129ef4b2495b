import type { Comparison } from '../../match/comparison.ts';
import type { Profile } from '../../model/profile.ts';
import { NEARLY_ALL } from '../../model/sampling.ts';
import { SIDES, type SideName } from '../../model/sides.ts';
import type { SourceTally } from '../../model/totals.ts';
import type { HintWords } from '../hint-wording.ts';

/** A refunds table is the small one, so this many differences are enough to see it. */
const MAX_DIFFERENCES = 200_000;

/** Files without names get theirs from the profile in order, so then every source of the side must be listed. */
function suggestNegate(side: SideName, sources: SourceTally[], source: SourceTally): Partial<Profile> {
  const negate = { negate: true };
  if (source.name) return { [side]: { sources: { [source.name]: negate } } };
  if (sources.length === 1) return { [side]: negate };
  const entries = sources.map((one, at) => (one === source ? ['refunds', negate] : [`file-${at + 1}`, {}]));
  return { [side]: { sources: Object.fromEntries(entries) } };
}

/** Finds a source whose amounts are positive, where the other side has nearly all of them as money going back. */
export function findReversedSigns(
  comparison: Comparison,
  words: HintWords,
): { message: string; profile: Partial<Profile> }[] {
  const { sources } = comparison;
  const { length } = comparison.differences;
  const mayBeReversed = ({ records }: SourceTally): boolean => records > 0 && length >= NEARLY_ALL * records;
  if (length > MAX_DIFFERENCES || !SIDES.some((side) => sources[side].some(mayBeReversed))) return [];
  const differences = [...comparison.differences];
  const countsByLabel = new Map<string, number>();
  // Differences are in order of key, so the two halves of a refund are close together.
  for (let at = 0; at < differences.length; at++) {
    const { ours, theirs } = differences[at]!;
    const record = ours && theirs ? undefined : (ours ?? theirs);
    if (!record || record.amount <= 0n) continue;
    const hasOpposite = differences.slice(Math.max(0, at - 4), at + 5).some((other) => {
      const counterpart = ours ? other.theirs : other.ours;
      return counterpart?.key === record.key && counterpart.amount === -record.amount;
    });
    if (!hasOpposite) continue;
    const label = `${ours ? 'ours' : 'theirs'} ${record.origin.source}`;
    countsByLabel.set(label, (countsByLabel.get(label) ?? 0) + 1);
  }

  return SIDES.flatMap((side) =>
    sources[side].flatMap((source) => {
      const count = countsByLabel.get(`${side} ${source.label}`) ?? 0;
      // One record of the only source is as likely to be a real difference.
      if (count < (sources[side].length > 1 ? 1 : 2) || count < NEARLY_ALL * source.records) return [];
      return {
        message: words.reversedSigns(source.label),
        profile: suggestNegate(side, sources[side], source),
      };
    }),
  );
}
