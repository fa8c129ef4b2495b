import { MAX_SHOWN_PAGES } from './limits.ts';

const SOURCE = String.raw`{
  let tag = document.currentScript, previous,
  cookie = () => /\btallyset=([\d-]+)/.exec(document.cookie)?.[1],
  hit = async () => {
    // An anchor is no new page, but a fragment that is a route is.
    let path = location.href.replace(/#(?!!?\/).*/, ''),
    visitor = tag.dataset.visitor,
    slots = [...document.querySelectorAll('[data-tallyset]')].slice(0, ${MAX_SHOWN_PAGES});
    if (path == previous) return;

    // Read back, so that a browser that refuses cookies is not a new visitor on every page.
    if (!visitor) document.cookie = 'tallyset=' + (cookie() || crypto.getRandomValues(new Uint32Array(3)).join('-'))
      + ';path=/;max-age=34560000;samesite=lax';
    let body = JSON.stringify({
      path, previous, visitor: visitor || cookie(),
      totals: slots.map(s => new URL(s.dataset.path || path, path))
    });
    previous = path;

    // Plain text needs no preflight.
    let reply = await (await fetch(new URL('hit', tag.src), {method: 'POST', body, keepalive: true})).json();
    slots.map((s, i) => {
      let [of, name] = s.dataset.tallyset.split('.');
      s.textContent = (of == 'site' ? reply.site : reply.pages?.[i])?.[name] ?? s.textContent
    })
  },
  // Lets the new page render first.
  soon = () => setTimeout(hit);

  for (let name of ['pushState', 'replaceState']) {
    let real = history[name];
    history[name] = (...args) => {real.apply(history, args); soon()}
  }
  addEventListener('popstate', soon);
  hit()
}`;

/** What browsers load: the source without its comments and spacing. */
export const PAGE_SCRIPT: string = SOURCE.replace(/^ *\/\/.*/gm, '').replace(/\s*([^\w\s])\s*/g, '$1');
