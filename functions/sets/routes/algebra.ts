import * as v from 'valibot';
import { Fault, type FaultKind } from '../../../shared/fault.ts';
import { requireScope } from '../../../shared/http/authenticate.ts';
import { batch, name } from '../../../shared/http/fields.ts';
import { list, pageQuery, toList } from '../../../shared/http/paging.ts';
import { type Route, route } from '../../../shared/http/route.ts';
import { resultPosition } from '../../../shared/sets/algebra.ts';
import { MAX_MEMBERS, MAX_VISITS } from '../../../shared/sets/limits.ts';
import type { Operation } from '../../../shared/sets/operation.ts';
import { scanPosition } from '../../../shared/sets/paging.ts';
import { combineSets } from '../combinations.ts';
import { MAX_OTHER_SETS } from '../limits.ts';
import { group, params } from '../schemas.ts';

const PROBLEMS = {
  tooMuchWork: [
    'unprocessable',
    'too_much_work',
    `This would read or look up over ${MAX_VISITS} members. Combine fewer sets at a time, and store the steps.`,
  ],
  tooLarge: ['conflict', 'set_full', `The result would have over ${MAX_MEMBERS} members.`],
  tooSlow: ['unavailable', 'too_slow', 'Redis could not combine these sets in time. Nothing was stored.'],
  disturbed: ['conflict', 'inputs_replaced', 'An input kept being deleted or replaced. Nothing was stored.'],
  expired: ['gone', 'cursor_expired', 'This result has expired. Ask again without the cursor.'],
  foreignCursor: ['invalid', 'invalid_request', 'query.cursor: is not a cursor from this list'],
} satisfies Record<string, [FaultKind, code: string, message: string]>;

const body = v.pipe(
  v.strictObject({
    with: batch(name, MAX_OTHER_SETS),
    store: v.optional(name),
    countOnly: v.optional(v.boolean()),
  }),
  v.check(({ store, countOnly }) => store === undefined || !countOnly, 'takes store or countOnly, not both'),
);

const algebraRoute = (operation: Operation, routeName: string, summary: string): Route =>
  route({
    name: routeName,
    summary,
    method: 'POST',
    path: `/v1/sets/{name}/${operation}`,
    scope: 'sets:read',
    params,
    query: v.strictObject({ group, ...pageQuery(v.union([resultPosition, scanPosition])) }),
    body,
    reply: v.object({ size: v.number(), ...list(v.string()).entries }),
    async handle({ params, query, body, caller, idempotency }, services) {
      if (body.store !== undefined) requireScope(caller, 'sets:write');
      const names = [params.name, ...body.with];
      const result = await combineSets(services, { operation, names, ...query, ...body }, idempotency);
      if (result.outcome === 'combined') return { size: result.size, ...toList(result.page) };
      const [kind, code, message] = PROBLEMS[result.outcome];
      throw new Fault(kind, code, message);
    },
  });

export const algebraRoutes = [
  algebraRoute('intersection', 'intersectSets', 'List, count or store the members that all the sets have'),
  algebraRoute('union', 'uniteSets', 'List, count or store the members that any of the sets has'),
  algebraRoute('difference', 'subtractSets', 'List, count or store the members that only the first set has'),
];
