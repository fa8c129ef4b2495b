import * as v from 'valibot';
import { route } from '../../../shared/http/route.ts';
import { list, pageQuery, pageSorted, toList } from '../../../shared/paging.ts';
import { MAX_PROFILE_BYTES } from '../limits.ts';
import { profileSchema } from '../model/profile.ts';
import * as problems from '../problems.ts';
import { deleteProfile, listProfileNames, saveProfile } from '../profiles.ts';
import { profileParams, requireProfile } from './helpers.ts';

const path = '/v1/reconcile/{profile}';

export const profileRoutes = [
  route({
    name: 'putProfile',
    summary: 'Create or replace a profile',
    method: 'PUT',
    path,
    scope: 'reconcile:write',
    params: profileParams,
    body: profileSchema,
    reply: profileSchema,
    problems: [problems.profileTooLarge, problems.profileNameTaken, problems.tooManyProfiles],
    async handle({ params, body, idempotency }, services) {
      if (Buffer.byteLength(JSON.stringify(body)) > MAX_PROFILE_BYTES) {
        throw problems.profileTooLarge();
      }
      const saved = await saveProfile(services, params.profile, body, idempotency);
      if (saved) return saved;
      throw problems.tooManyProfiles();
    },
  }),
  route({
    name: 'getProfile',
    summary: 'Read a profile',
    method: 'GET',
    path,
    scope: 'reconcile:read',
    params: profileParams,
    reply: profileSchema,
    problems: [problems.noSuchProfile],
    handle: async ({ params }, services) => (await requireProfile(services, params.profile)).settings,
  }),
  route({
    name: 'deleteProfile',
    summary: 'Delete a profile, and keep its ledger and reports',
    method: 'DELETE',
    path,
    scope: 'reconcile:write',
    params: profileParams,
    handle: ({ params, idempotency }, services) => deleteProfile(services, params.profile, idempotency),
  }),
  route({
    name: 'listProfiles',
    summary: 'List the names of the profiles',
    method: 'GET',
    path: '/v1/reconcile',
    scope: 'reconcile:read',
    query: v.strictObject(pageQuery(v.string())),
    reply: list(v.string()),
    handle: async ({ query }, services) => toList(pageSorted(await listProfileNames(services), query)),
  }),
];
