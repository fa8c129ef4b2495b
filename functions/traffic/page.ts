/** Stands for every page past a day's limit, and for those too long to keep. No path can equal it. */
export const OTHER_PAGES = '(other)';

const MAX_PAGE_BYTES = 512;

/** Origin, path, query, and a fragment if it is the route of a single-page application. */
const TARGET = /^(?:https?:\/\/[^/?#]*)?([^?#]*)(?:\?([^#]*))?(#!?\/[^?]+)?/i;
/** Escapes of anything but a control character or the percent sign itself. */
const READABLE_ESCAPES = /(?:%(?![01]|25|7F)[0-9A-F]{2})+/g;

function decoded(escapes: string): string {
  try {
    return decodeURI(escapes);
  } catch {
    // Not UTF-8, so the escapes are its only spelling.
    return escapes;
  }
}

/** Browsers escape what people and servers may not: `/caf%c3%a9` is `/café`. */
const oneSpelling = (path: string): string =>
  path
    .replace(/%[0-9a-f]{2}/gi, (written) => written.toUpperCase())
    .replace(READABLE_ESCAPES, decoded)
    .replace(/\p{Cc}/gu, encodeURIComponent);

function keptQuery(query: string, keepParams: readonly string[]): string {
  const kept = [...new URLSearchParams(query)].filter(([name]) => keepParams.includes(name));
  const params = new URLSearchParams(kept);
  params.sort();
  return kept.length > 0 ? `?${params}` : '';
}

/** The page that a path or a URL counts as. */
export function pageOf(target: string, keepParams: readonly string[]): string {
  if (target.length <= MAX_PAGE_BYTES && /^\/[\w./-]*$/.test(target)) return target;
  const [, path, query, route = ''] = TARGET.exec(target)!;
  const page = oneSpelling(path || '/') + (query ? keptQuery(query, keepParams) : '') + oneSpelling(route);
  return Buffer.byteLength(page) > MAX_PAGE_BYTES ? OTHER_PAGES : page;
}
