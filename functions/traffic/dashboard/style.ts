import { type Html, html } from '../../../shared/html.ts';

export const STYLE: Html = html`<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif;
  --muted: light-dark(#5b6472, #9aa4b2); --rule: light-dark(#e1e5ea, #2d343e); --card: light-dark(#fff, #181d24) }
body { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem; background: light-dark(#f5f6f8, #0e1116) }
h1 { margin: 0; font-size: 1.5rem } h2 { margin: 0; font-size: 1rem } p { margin: 0 }
h1, td, header p { overflow-wrap: anywhere }
a { color: inherit } small, header p, th { color: var(--muted) }
header, form { display: flex; flex-wrap: wrap; gap: .6rem; align-items: center; justify-content: space-between }
input, button { font: inherit; padding: .2rem .5rem }
section { margin-top: 1rem; padding: 1rem; border: 1px solid var(--rule); border-radius: 8px; background: var(--card) }
.figures { display: flex; flex-wrap: wrap; gap: 1rem } .figures div { flex: 1 1 10rem }
.figures b { display: block; font-size: 2rem } .figures h2 { color: var(--series) }
.pv { --series: light-dark(#1f5fbf, #6aa5ff) } .uv { --series: light-dark(#b45309, #f5a742) }
.ip { --series: light-dark(#0f766e, #4fd1c5); stroke-dasharray: 5 4 }
svg { width: 100%; margin-top: 1rem } text { fill: var(--muted); font-size: 12px } line { stroke: var(--rule) }
path { fill: none; stroke: var(--series); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round }
circle { fill: var(--series) } rect { fill: transparent } rect:hover { fill: #8882 }
table { width: 100%; border-collapse: collapse } th { font-weight: normal }
th, td { padding: .35rem 0; border-bottom: 1px solid var(--rule); text-align: left }
th + th, td + td { padding-left: 1rem; width: 1%; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
td a { text-decoration: none } td a:hover { text-decoration: underline } meter { width: min(10rem, 18vw) }
</style>`;
