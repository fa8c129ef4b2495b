import { counter as definition } from '../../functions/counter/definition.ts';
import { routes } from '../../functions/counter/routes/index.ts';
import { createApi } from '../support/api.ts';

export const openApi = (backend, options) => createApi(backend, routes, options);

/** Calls on one counter, which is first PUT if there is a `definition`. */
export async function counterOn(api, name, definition, group = undefined) {
  const url = (action = '') =>
    `/v1/counters/${encodeURIComponent(name)}${action}${group ? `?group=${encodeURIComponent(group)}` : ''}`;
  const post =
    (action) =>
    (body = {}, options = {}) =>
      api.post(url(action), body, options);
  const counter = {
    put: (body, options) => api.put(url(), body, options),
    patch: (body, options) => api.patch(url(), body, options),
    delete: (options) => api.delete(url(), undefined, options),
    get: () => api.get(url()),
    value: async () => (await counter.get()).body.value,
    allowance: async (actor) =>
      (await api.post('/v1/counters/read', { items: [{ name, group, actor }] })).body.items[0].allowance,
    increment: post('/increment'),
    decrement: post('/decrement'),
    adjust: post('/adjust'),
    hold: post('/holds'),
    confirm: (id, options) => post(`/holds/${id}/confirm`)({}, options),
    confirmLate: (id, options) => post(`/holds/${id}/confirm`)({ evenIfLapsed: true }, options),
    read: (id) => api.get(url(`/holds/${id}`)),
    extend: (id, seconds, options) => post(`/holds/${id}/extend`)({ seconds }, options),
    refundPart: (id, amount, options) => post(`/sales/${id}/refund`)({ amount }, options),
    release: (id, options) => post(`/holds/${id}/release`)({}, options),
    refund: (id, options) => post(`/sales/${id}/refund`)({}, options),
  };
  const created = definition && (await counter.put(definition));
  if (created && created.status !== 200) throw new Error(JSON.stringify(created.body));
  return counter;
}

/** Calls on one limit, which is first PUT if there are `rules`. */
export async function limitOn(api, name, rules) {
  const url = `/v1/limits/${encodeURIComponent(name)}`;
  const actorUrl = (actor) => `${url}/actors/${encodeURIComponent(actor)}`;
  const limit = {
    put: (body, options) => api.put(url, body, options),
    get: () => api.get(url),
    delete: (options) => api.delete(url, undefined, options),
    take: (actor, by, options) => api.post(`${url}/take`, { actor, by }, options),
    look: async (actor) => (await api.get(actorUrl(actor))).body,
    reset: (actor, options) => api.post(`${actorUrl(actor)}/reset`, {}, options),
    setOwn: (actor, limit) =>
      limit === null ? api.delete(actorUrl(actor)) : api.put(actorUrl(actor), { limit }),
  };
  const created = rules && (await limit.put(rules));
  if (created && created.status !== 200) throw new Error(JSON.stringify(created.body));
  return limit;
}

export const runJob = ({ services }) => definition.cleanUp(services, () => 60_000);

/** A reply in brief: its value, or its status and code. */
export async function outcome(reply) {
  const { status, body } = await reply;
  return status < 300 ? body?.value : `${status} ${body.code}`;
}

export const idOf = async (reply) => (await reply).body.id;

/** The keys of an api's namespace, without their prefix, and the milliseconds that each has left. */
export async function storedKeys({ redis }) {
  const found = {};
  for (const node of await redis.primaries()) {
    for (const key of await node.call(['KEYS', `${redis.namespace}:*`])) {
      found[key.replace(/^.*?:v1:/, '')] = await node.call(['PTTL', key]);
    }
  }
  return found;
}
