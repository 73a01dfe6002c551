import { markup, type Markup } from './markup';

/** The dashboard's colours. The report has no script, so it follows the reader's system. */
const STYLE = markup`<style>
:root { color-scheme: light dark;
  --canvas: light-dark(#f6f6f7, #0e0f11); --surface: light-dark(#fff, #16171a); --subtle: light-dark(#f1f1f3, #202125);
  --line: light-dark(#e2e2e6, #2a2c31); --ink: light-dark(#18191c, #e9eaec); --muted: light-dark(#5c5f68, #9da1aa);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace }
.bad { --hue: light-dark(#bd1f26, #ff8785); --soft: light-dark(#fdeeee, #34191b) }
.warn { --hue: light-dark(#8f5300, #edb551); --soft: light-dark(#fdf4e1, #2e2411) }
.good { --hue: light-dark(#14703a, #62cf8e); --soft: light-dark(#e9f7ee, #14291d) }
.unsure { --hue: light-dark(#46589c, #a0b0ee); --soft: light-dark(#eef1fb, #1d2236) }
.neutral { --hue: var(--muted); --soft: var(--subtle) }
* { box-sizing: border-box; margin: 0 }
body { max-width: 1200px; margin: 0 auto; padding: 24px; background: var(--canvas); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header > * + *, section > * + *, article > * + *, li > * + * { margin-top: 10px }
section, footer { margin-top: 32px }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -.02em }
h2 { font-size: 18px } h3 { font-size: 16px; line-height: 1.35 }
h4 { font-size: 14px; font-weight: 600 }
th, dt, .caption { font-size: 12px; font-weight: 500; color: var(--muted) }
article > h4 { margin-top: 16px } h4 + * { margin-top: 4px !important }
h2, h3, h4 { break-after: avoid }
a { color: inherit; text-decoration-color: var(--muted); text-decoration-thickness: 1px; text-underline-offset: 3px }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px }
.muted, footer { color: var(--muted) }
.name, code, pre { font: max(12px, .92em)/1.5 var(--mono) }
code { padding: 0 3px; border-radius: 4px; background: var(--subtle) }
pre { padding: 8px 12px; border-radius: 6px; background: var(--subtle); white-space: pre-wrap }
time, .whole { white-space: nowrap }
article, table, .facts, .notice { border: 1px solid var(--line); border-radius: 8px; background: var(--surface) }
article, .facts { padding: 16px }
.notice { padding: 8px 16px; background: var(--soft) }
.facts { display: grid; grid-template-columns: max-content 1fr; gap: 4px 24px; align-items: baseline }
table { width: 100%; border-spacing: 0; font-size: 13px }
th, td { padding: 6px 12px; text-align: left; vertical-align: top } th { white-space: nowrap }
td { border-top: 1px solid var(--line) } td p + p { margin-top: 2px } td .name { white-space: pre-line }
ul, ol { padding-left: 20px } li + li { margin-top: 6px } li > p + p { margin-top: 0 }
.steps { padding: 0; list-style: none }
.badge { display: inline-block; padding: 0 6px; border-radius: 4px; background: var(--soft); color: var(--hue);
  font-size: 12px; font-weight: 500; line-height: 20px; white-space: nowrap }
.handshake { display: grid; grid-template-columns: repeat(auto-fit, minmax(125px, 1fr)); gap: 10px 20px; padding: 0;
  list-style: none; font-size: 12px }
.handshake li { position: relative; display: flex; flex-direction: column; margin: 0; border: 1px solid var(--line); border-radius: 6px }
.handshake li + li::before { content: '→'; position: absolute; top: 24px; left: -21px; width: 20px; text-align: center; color: var(--muted) }
.handshake li.bad, .handshake li.warn { border-color: var(--hue) }
.handshake li.bad::before { content: '✕'; color: var(--hue) }
.handshake div { flex: 1; padding: 8px 10px } .handshake div p + p { margin-top: 3px }
.handshake .badge { margin: 0; padding: 4px 10px; border-radius: 0 0 5px 5px; line-height: 1.4; white-space: normal }
tr, li, pre, .handshake { break-inside: avoid }
@media screen and (max-width: 940px) { .handshake { grid-template-columns: 1fr; gap: 20px }
  .handshake li + li::before { content: '↓'; top: -20px; left: 10px }
  .handshake div { display: flex; flex-wrap: wrap; gap: 2px 12px } .handshake div p + p { margin: 0 }
  .handshake .caption { width: 9em } }
@media screen and (max-width: 640px) { body { padding: 16px } h1 { font-size: 22px }
  .facts { grid-template-columns: 1fr; gap: 0 } dd + dt { margin-top: 8px }
  table, tbody, tr, td { display: block } thead, td:empty { display: none }
  tr { padding: 8px 12px } tr + tr { border-top: 1px solid var(--line) } td { padding: 2px 0; border: 0 }
  td + td:where(:not(td:has(> .badge:only-child) + td:nth-child(2)))::before { content: attr(data-header); display: block; font-size: 12px; color: var(--muted) } }
@media print { :root { color-scheme: light; print-color-adjust: exact }
  body { max-width: none; padding: 0; background: none; zoom: .8 } nav { display: none } }
</style>`;

/** The start of a file with no script, which asks nothing of any server. */
export const documentHead = (title: string, ownStyle?: Markup): Markup => markup`<!doctype html>
  <html lang="en"><head><meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title}</title>${STYLE}${ownStyle}</head>`;
