import * as v from 'valibot';
import { integer, integerText } from '../../../shared/http/fields.ts';
import { route } from '../../../shared/http/route.ts';
import { list, pageQuery, toList } from '../../../shared/paging.ts';
import { describeError, warn } from '../../../shared/telemetry.ts';
import { readStatus } from '../delivery.ts';
import { readChanges } from '../log.ts';
import * as problems from '../problems.ts';
import { scan } from '../scan.ts';
import * as schemas from '../schemas.ts';
import type { WatchServices } from '../services.ts';
import {
  checkPrefix,
  deleteWatch,
  findWatch,
  listWatches,
  readWatchData,
  saveWatch,
  type Watch,
} from '../watches.ts';

const { params } = schemas;

const toWatchReply = ({ id, createdAt, ...shown }: Watch): v.InferOutput<typeof schemas.watch> => shown;

const formatInstant = (ms: number | undefined): string | null =>
  ms === undefined ? null : new Date(ms).toISOString();

function requireWatch<T>(value: T | undefined): T {
  if (value === undefined) throw problems.noSuchWatch();
  return value;
}

function requireAllowed(services: WatchServices, prefix: string): void {
  const refusal = checkPrefix(services, prefix);
  if (refusal === 'reachesSuite') throw problems.prefixReachesSuite();
  if (refusal === 'notAllowed') throw problems.prefixNotAllowed();
}

export const routes = [
  route({
    name: 'putWatch',
    summary: 'Create a watch, or change its interval or retention',
    method: 'PUT',
    path: '/v1/watches/{name}',
    scope: 'watch:write',
    params,
    body: schemas.settings,
    reply: schemas.watch,
    problems: [
      problems.tooManyWatches,
      problems.prefixFixed,
      problems.prefixReachesSuite,
      problems.prefixNotAllowed,
    ],
    async handle({ params: { name }, body, idempotency }, services: WatchServices) {
      requireAllowed(services, body.prefix);
      const result = await saveWatch(services, name, body, idempotency);
      if (result.outcome === 'tooMany') throw problems.tooManyWatches();
      if (result.outcome === 'otherPrefix') throw problems.prefixFixed();
      // Changes are reported only after the first pass, and the next scheduled run may be a minute away.
      // So polling starts now. If this fails, that run starts it.
      await services.startPolling?.(name).catch((error) => warn('job not started', describeError(error)));
      return toWatchReply(result.watch);
    },
  }),

  route({
    name: 'listWatches',
    summary: 'List the watches',
    method: 'GET',
    path: '/v1/watches',
    scope: 'watch:read',
    query: v.strictObject(pageQuery(v.string())),
    reply: list(schemas.watch),
    async handle({ query: { cursor = '', limit } }, services: WatchServices) {
      const rest = (await listWatches(services)).filter(({ name }) => name >= cursor);
      return toList({ items: rest.slice(0, limit).map(toWatchReply), next: rest[limit]?.name ?? null });
    },
  }),

  route({
    name: 'getWatch',
    summary: 'Read a watch’s settings, and how its passes and its webhook stand',
    method: 'GET',
    path: '/v1/watches/{name}',
    scope: 'watch:read',
    params,
    reply: schemas.status,
    problems: [problems.noSuchWatch],
    async handle({ params: { name } }, services: WatchServices) {
      const { watch, data } = requireWatch(
        await readWatchData(services, name, (each) => readStatus(services, each)),
      );
      const { progress, delivery } = data;
      const webhook = {
        pendingBytes: progress.logEnd - delivery.after,
        failures: delivery.failures,
        retryAt: formatInstant(delivery.retryAt),
      };
      return {
        ...toWatchReply(watch),
        polled: !checkPrefix(services, watch.prefix),
        passes: progress.passes,
        lastPassAt: formatInstant(progress.endedAt),
        keys: progress.keys,
        skippedKeys: progress.skipped,
        webhook: services.sendWebhook ? webhook : null,
      };
    },
  }),

  route({
    name: 'deleteWatch',
    summary: 'Delete a watch, with its snapshot and its log',
    method: 'DELETE',
    path: '/v1/watches/{name}',
    scope: 'watch:write',
    params,
    handle: ({ params: { name }, idempotency }, services: WatchServices) =>
      deleteWatch(services, name, idempotency),
  }),

  route({
    name: 'scanWatch',
    summary: 'Run a pass now; call again until it is complete',
    method: 'POST',
    path: '/v1/watches/{name}/scan',
    scope: 'watch:write',
    params,
    body: v.strictObject({ pass: v.optional(integer(1)) }),
    reply: v.object({ complete: v.boolean(), pass: v.number() }),
    // A repeat never reports a change twice, and a receipt with `complete: false` would make the caller loop for ever.
    idempotency: 'none',
    problems: [problems.noSuchWatch, problems.prefixReachesSuite, problems.prefixNotAllowed],
    async handle({ params: { name }, body, caller }, services: WatchServices) {
      const watch = requireWatch(await findWatch(services, name));
      requireAllowed(services, watch.prefix);
      return scan(services, watch, caller.name, body.pass);
    },
  }),

  route({
    name: 'listWatchChanges',
    summary: 'Read a watch’s changes, oldest first',
    method: 'GET',
    path: '/v1/watches/{name}/changes',
    scope: 'watch:read',
    params,
    query: v.strictObject({
      after: v.optional(integerText(0, Number.MAX_SAFE_INTEGER)),
      ...pageQuery(integer(0)),
    }),
    reply: v.object({ ...list(schemas.change).entries, resumeAfter: v.string() }),
    problems: [problems.noSuchWatch, problems.unknownChange, problems.changesMissed],
    async handle({ params: { name }, query: { after, cursor, limit } }, services: WatchServices) {
      const { data } = requireWatch(
        await readWatchData(services, name, (watch) =>
          readChanges(services, watch, cursor ?? after ?? 0, limit),
        ),
      );
      if (data.outcome === 'ahead') throw problems.unknownChange();
      const resumeAfter = String(data.resumeAfter);
      if (data.outcome === 'behind') throw problems.changesMissed({ resumeAfter });
      return { ...toList({ items: data.items, next: data.more ? data.resumeAfter : null }), resumeAfter };
    },
  }),
];
