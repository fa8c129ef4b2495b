import type { Fault } from '../../../shared/fault.ts';
import { NO_CURRENCY } from '../model/currency.ts';
import { abs, formatMoney, parseDecimal, Sums, sumAmounts } from '../model/money.ts';
import type { Profile } from '../model/profile.ts';
import * as problems from '../problems.ts';
import { isAboveLimit } from './approval.ts';
import { getOnlyRecord } from './difference.ts';
import type { Action, Author, StoredDifference, StoredResolution } from './schemas.ts';

// What each kind of decision does to the differences that it names. Nothing here reads or writes Redis.

export type Decision = {
  action: Exclude<Action, 'propose'>;
  ids: string[];
  author: Author;
  /** For a match: what is left of our amounts less theirs, which the person agrees to write off. */
  writeOff?: string;
};

/** The part of the ledger that a decision touches. */
export type Situation = {
  /** The named differences, and those that are paired or matched with them. */
  differences: Map<string, StoredDifference>;
  resolutions: Map<string, StoredResolution>;
  approveAbove: Profile['approveAbove'];
  idsAboveLimit: Set<string>;
  /** When each day that is closed was closed. */
  closedAt: Map<string, string>;
};

/** One entry in a difference's history. If it is applied, `resolution` replaces the stored one, and null removes it. */
export type Step = { id: string; action: Action; applied: boolean; resolution?: StoredResolution | null };

/** The steps of a refused decision record only that it came too late. */
export type Plan = { steps: Step[]; refusal?: Fault };

const refuse = (refusal: Fault): Plan => ({ steps: [], refusal });

export const unknownDifference = (id: string): Fault =>
  problems.noSuchDifference({ detail: `There is no difference ${id}. Nothing was changed.` });

export const clearedDifference = (id: string): Fault =>
  problems.alreadyCleared({ detail: `${id} has cleared by itself. Nothing was changed.` });

const toLateStep = (id: string, action: Action): Step => ({ id, action, applied: false });

function signOff(id: string, action: Action, resolution: StoredResolution, needsApproval: boolean): Step {
  if (!needsApproval) return { id, action, applied: true, resolution };
  return { id, action: 'propose', applied: true, resolution: { ...resolution, proposed: true } };
}

function planResolving({ ids, author }: Decision, situation: Situation): Plan {
  const { differences, resolutions, idsAboveLimit } = situation;
  const undecided = ids.filter((id) => !resolutions.has(id));
  const otherHalves = undecided
    .flatMap((id) => differences.get(id)!.pairedWith?.id ?? [])
    .filter((id) => differences.has(id) && !resolutions.has(id));
  const steps = [...new Set([...undecided, ...otherHalves])].map((id) =>
    signOff(id, 'resolve', author, idsAboveLimit.has(id)),
  );
  const late = ids.filter((id) => resolutions.has(id)).map((id) => toLateStep(id, 'resolve'));
  return { steps: [...steps, ...late] };
}

function planReopening({ ids }: Decision, { differences, resolutions, closedAt }: Situation): Plan {
  const decided = [...differences.values()].filter(({ id }) => resolutions.has(id));
  for (const { id, date } of decided) {
    const { at, approval, proposed } = resolutions.get(id)!;
    // What was carried forward and resolved later is no part of the closed period's report.
    if (!proposed && (approval?.at ?? at) <= (closedAt.get(date) ?? '')) {
      const detail = `${id} was resolved in a period that is now closed. Reopen the period first.`;
      return refuse(problems.periodClosed({ detail }));
    }
  }
  const steps = decided.map(({ id }): Step => ({ id, action: 'reopen', applied: true, resolution: null }));
  const late = ids.filter((id) => !resolutions.has(id)).map((id) => toLateStep(id, 'reopen'));
  return { steps: [...steps, ...late] };
}

/** Approves or rejects proposals. */
function planReview({ action, ids, author }: Decision, { resolutions }: Situation): Plan {
  const undecided = ids.filter((id) => !resolutions.has(id));
  if (undecided.length > 0) {
    const detail = `${undecided[0]} is not waiting for approval. Nothing was changed.`;
    return {
      steps: undecided.map((id) => toLateStep(id, action)),
      refusal: problems.notProposed({ detail }),
    };
  }

  const steps = ids.filter((id) => !resolutions.get(id)!.proposed).map((id) => toLateStep(id, action));
  for (const [id, { proposed, ...proposal }] of resolutions) {
    if (!proposed) continue;
    if (action === 'approve' && proposal.caller === author.caller) {
      const detail = `You proposed ${id}, so someone else must approve it. Nothing was changed.`;
      return refuse(problems.ownProposal({ detail }));
    }
    const resolution = action === 'approve' ? { ...proposal, approval: author } : null;
    steps.push({ id, action, applied: true, resolution });
  }
  return { steps };
}

function explainUnmatchable(members: StoredDifference[], currencies: string[]): string | undefined {
  const ids = members.map(({ id }) => id);
  for (const { id, ours, theirs, pairedWith } of members) {
    if (ours && theirs) return `${id} already has a record on each side. Resolve it instead.`;
    if (pairedWith && !ids.includes(pairedWith.id))
      return `${id} is paired with ${pairedWith.id}, so that must be in the match too.`;
  }
  if (!members.some(({ ours }) => ours) || !members.some(({ theirs }) => theirs))
    return 'A match needs at least one record of ours and one of theirs.';
  if (currencies.length > 1)
    return `A match must be in one currency, and these are in ${currencies.join(' and ')}.`;
  return undefined;
}

function planMatching({ ids, author, writeOff }: Decision, situation: Situation): Plan {
  const { differences, resolutions, approveAbove, idsAboveLimit } = situation;
  const decided = ids.filter((id) => resolutions.has(id));
  if (decided.length > 0) {
    const detail = `${resolutions.get(decided[0]!)!.by} has already decided ${decided[0]}. Nothing was changed.`;
    return {
      steps: decided.map((id) => toLateStep(id, 'match')),
      refusal: problems.alreadyDecided({ detail }),
    };
  }

  const members = ids.map((id) => differences.get(id)!);
  const currencies = [...new Set(members.map((one) => one.currency))].filter((code) => code !== NO_CURRENCY);
  const obstacle = explainUnmatchable(members, currencies);
  if (obstacle) return refuse(problems.cannotMatch({ detail: obstacle }));

  const currency = currencies[0] ?? NO_CURRENCY;
  const rest = sumAmounts(members.map(({ atStake }) => parseDecimal(atStake)));
  const restText = formatMoney(rest, currency);
  if (abs(parseDecimal(writeOff ?? '0')) !== abs(rest)) {
    const detail = `Ours less theirs is ${restText}. To match them anyway, write off exactly that amount.`;
    return refuse(problems.matchUnbalanced({ detail, rest: restText, currency }));
  }

  // Matching two unrelated records hides all of their money, so the limit applies to that and not to the rest.
  const sides = { ours: new Sums(), theirs: new Sums() };
  for (const member of members)
    sides[member.ours ? 'ours' : 'theirs'].add(currency, abs(parseDecimal(getOnlyRecord(member).amount)));
  const needsApproval =
    Object.values(sides).some((sums) => isAboveLimit(approveAbove, sums)) ||
    ids.some((id) => idsAboveLimit.has(id));
  const resolution = { ...author, matchedWith: ids, writeOff: rest === 0n ? undefined : restText };
  return { steps: ids.map((id) => signOff(id, 'match', resolution, needsApproval)) };
}

export function planDecision(decision: Decision, situation: Situation): Plan {
  const { action, ids } = decision;
  const { differences, resolutions } = situation;
  if (action === 'lapse') {
    const decided = ids.filter((id) => resolutions.has(id));
    return { steps: decided.map((id) => ({ id, action, applied: true, resolution: null })) };
  }

  const unknown = ids.find((id) => !differences.has(id));
  if (unknown) return refuse(unknownDifference(unknown));
  if (action === 'comment') return { steps: ids.map((id) => ({ id, action, applied: true })) };
  if (action === 'reopen') return planReopening(decision, situation);

  // A line that was set apart needs no resolution, but a person may know whose money it is.
  const needsNoDecision = ({ state, setApart }: StoredDifference): boolean =>
    state === 'cleared' && (!setApart || action === 'resolve');
  const cleared = ids.find((id) => needsNoDecision(differences.get(id)!));
  if (cleared) return refuse(clearedDifference(cleared));
  if (action === 'resolve') return planResolving(decision, situation);
  return action === 'match' ? planMatching(decision, situation) : planReview(decision, situation);
}
