import type { Redis } from '../../../shared/redis/redis.ts';
import type { Idempotency } from '../../../shared/redis/script.ts';
import type { Services } from '../../../shared/services.ts';
import { historyKey, indexKey, resolutionsKey, revisionsKey, unarchivedKey } from '../keys.ts';
import { MAX_UNARCHIVED_DECISIONS } from '../limits.ts';
import * as problems from '../problems.ts';
import type { StoredProfile } from '../profiles.ts';
import * as scripts from '../scripts.ts';
import { createStampedId } from '../storage/ids.ts';
import { storageUnavailable } from '../storage/storage.ts';
import { findIdsAboveLimit } from './approval.ts';
import { type Archive, archiveDecision } from './archive.ts';
import { readClosedDays } from './closings.ts';
import {
  clearedDifference,
  type Decision,
  type Plan,
  planDecision,
  type Situation,
  type Step,
  unknownDifference,
} from './decision-rules.ts';
import { readDateFromId } from './difference.ts';
import { describeUnrecordedResolution } from './history.ts';
import { readRevisions } from './revisions.ts';
import type { DecisionResult, HistoryEntry } from './schemas.ts';
import { indexKeys, readDifferences, readResolutions } from './store.ts';

const MAX_ATTEMPTS = 4;

/** Reads these differences, and those that must be decided together with them. */
export async function readLinkedDifferences(
  redis: Redis,
  profile: string,
  ids: string[],
): Promise<Pick<Situation, 'differences' | 'resolutions'>> {
  const read = (some: string[]) =>
    Promise.all([readDifferences(redis, profile, some), readResolutions(redis, profile, some)]);
  const [differences, resolutions] = await read(ids);
  const linkedIds = new Set([
    ...[...differences.values()].flatMap(({ pairedWith }) => pairedWith?.id ?? []),
    ...[...resolutions.values()].flatMap(({ matchedWith = [] }) => matchedWith),
  ]);
  for (const id of ids) linkedIds.delete(id);
  const [linked, linkedResolutions] = await read([...linkedIds]);
  return {
    differences: new Map([...differences, ...linked]),
    resolutions: new Map([...resolutions, ...[...linkedResolutions].filter(([id]) => linked.has(id))]),
  };
}

async function readSituation(
  redis: Redis,
  profile: StoredProfile,
  { action, ids }: Decision,
): Promise<Situation> {
  const { differences, resolutions } = await readLinkedDifferences(redis, profile.name, ids);
  const signsOff = action === 'resolve' || action === 'match';
  const dates = new Set(action === 'reopen' ? [...differences.keys()].map(readDateFromId) : []);
  const closedDays = await readClosedDays(redis, profile.name, [...dates]);
  return {
    differences,
    resolutions,
    approveAbove: profile.settings.approveAbove,
    idsAboveLimit: await findIdsAboveLimit(redis, profile, signsOff ? [...differences.values()] : []),
    closedAt: new Map([...closedDays].map(([date, { at }]) => [date, at])),
  };
}

function describeResult(decisionId: string, { steps }: Plan): DecisionResult {
  const listIds = (test: (step: Step) => boolean): string[] => steps.filter(test).map(({ id }) => id);
  return {
    decision: decisionId,
    count: listIds(({ applied }) => applied).length,
    proposed: listIds(({ action }) => action === 'propose'),
    unchanged: listIds(({ applied }) => !applied),
  };
}

/** The document that is kept in storage. Later releases may add members, and never change these. */
function describeForArchive(profile: string, decision: Decision, situation: Situation, plan: Plan): object {
  const { action, author, writeOff } = decision;
  const differences = plan.steps.map(({ id, action: done, applied }) => {
    const { date, kind, key, currency, atStake } = situation.differences.get(id) ?? {};
    const notes = { proposed: done === 'propose' || undefined, applied: applied ? undefined : false };
    return { id, date, kind, key, currency, atStake, ...notes };
  });
  return { version: 1, profile, action, ...author, writeOff, differences };
}

function toHistoryEntry({ author }: Decision, { action, applied, resolution }: Step): HistoryEntry {
  const writeOff = action === 'approve' ? undefined : resolution?.writeOff;
  return { action, ...author, writeOff, applied: applied ? undefined : false };
}

function nameEffect({ resolution }: Step): 'none' | 'reopened' | 'proposed' | 'resolved' {
  if (resolution === undefined) return 'none';
  if (resolution === null) return 'reopened';
  return resolution.proposed ? 'proposed' : 'resolved';
}

/** A receipt of release 1.0.0 holds only an id: the decision's, or that of the difference that stopped it. */
function readOldReceipt(outcome: string, id: string, { ids }: Decision): DecisionResult {
  if (outcome === 'unknown') throw unknownDifference(id);
  if (outcome === 'cleared') throw clearedDifference(id);
  return { decision: id, count: new Set(ids).size, proposed: [], unchanged: [] };
}

/** Reads the differences and applies the decision. Undefined if a run or another decision changed them in between. */
async function tryToDecide(
  services: Services & Archive,
  profile: StoredProfile,
  decision: Decision,
  idempotency: Idempotency | undefined,
): Promise<DecisionResult | undefined> {
  const { redis, now, randomId } = services;
  const { name } = profile;
  const revisions = await readRevisions(redis, name);
  const situation = await readSituation(redis, profile, decision);
  const plan = planDecision(decision, situation);
  const { steps, refusal } = plan;

  const decisionId = createStampedId(now(), randomId());
  const ids = steps.map(({ id }) => id);
  const days = [...new Set(ids.map(readDateFromId))];
  const revisionFields = ['closings', ...days];
  const toJson = (value: unknown): string => (value ? JSON.stringify(value) : '');
  // A refusal goes through the script too, because a repeated request must get its first answer.
  const [outcome, json] = await scripts.decide(redis, {
    keys: [
      ...indexKeys(redis, name),
      revisionsKey(redis, name),
      unarchivedKey(redis, name),
      indexKey(redis, name, 'proposed'),
      ...days.flatMap((day) => [resolutionsKey(redis, name, day), historyKey(redis, name, day)]),
    ],
    args: {
      decisionId,
      decision: toJson(describeForArchive(name, decision, situation, plan)),
      result: refusal ? '' : toJson(describeResult(decisionId, plan)),
      maxUnarchived: MAX_UNARCHIVED_DECISIONS,
      revisionFields,
      revisionsRead: revisionFields.map((field) => revisions.get(field) ?? ''),
      days,
      ids,
      dates: ids.map(readDateFromId),
      states: ids.map((id) => situation.differences.get(id)?.state ?? ''),
      resolutionsRead: ids.map((id) => toJson(situation.resolutions.get(id))),
      effects: steps.map(nameEffect),
      resolutions: steps.map(({ resolution }) => toJson(resolution)),
      entries: steps.map((step) => toJson(toHistoryEntry(decision, step))),
      firstEntries: ids.map((id) => toJson(describeUnrecordedResolution(situation.resolutions.get(id)))),
    },
    idempotency,
  });
  if (outcome === 'changed') return undefined;
  if (outcome === 'backlog')
    throw storageUnavailable('Storage', 'earlier decisions are still waiting to be written');
  if (outcome === 'refused') {
    if (steps.length > 0) await archiveDecision(services, name, decisionId);
    throw refusal;
  }
  const isOldReceipt = !json.startsWith('{');
  const result: DecisionResult = isOldReceipt ? readOldReceipt(outcome, json, decision) : JSON.parse(json);
  await archiveDecision(services, name, result.decision);
  return result;
}

/** Applies a decision in one step, adds it to the history of each difference, and writes it to storage. */
export async function decide(
  services: Services & Archive,
  profile: StoredProfile,
  decision: Decision,
  idempotency?: Idempotency,
): Promise<DecisionResult> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const result = await tryToDecide(services, profile, decision, idempotency);
    if (result) return result;
  }
  throw problems.ledgerBusy({ retryAfterSeconds: 1 });
}
