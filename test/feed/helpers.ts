import { chunks } from '../../shared/lists.ts';

export async function stock(api, pools) {
  for (const [pool, all] of Object.entries(pools)) {
    for (const items of chunks(all, 5000)) await api.request('POST', `/v1/feed/pools/${pool}/add`, { items });
  }
}

export async function view(api, user, weights) {
  for (const [category, weight] of Object.entries(weights)) {
    await api.request('POST', `/v1/feed/users/${user}/views`, { category, weight });
  }
}

export const next = async (api, user, count, body, options) =>
  (await api.request('POST', `/v1/feed/users/${user}/next`, { count, ...body }, options)).body;

/** Every page up to the one that says `exhausted`. */
export async function drain(api, user, count) {
  const pages = [];
  while (!pages.at(-1)?.exhausted) {
    pages.push(await next(api, user, count));
    if (!pages.at(-1).items) throw new Error(pages.at(-1).detail);
  }
  return pages;
}
