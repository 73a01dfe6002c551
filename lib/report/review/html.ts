import { handshakeList } from '../html/handshake';
import { documentHead } from '../html/head';
import { badge, factList, markup, prose, table, type Markup } from '../html/markup';
import { unbroken } from '../html/unbroken';
import { SEQUENCE_HEADERS, type Block, type ReviewDocument } from './blocks';
import { graphPicture } from './graph-picture';

const OWN_STYLE = markup`<style>
main > * + * { margin-top: 10px }
main > h2 { margin-top: 32px; font-size: 20px } main > h3 { margin-top: 32px; padding-top: 16px; border-top: 1px solid var(--line) }
main > h4 { margin-top: 20px }
main > :last-child { margin-top: 32px }
td:first-child { white-space: nowrap }
pre, .handshake li { background: var(--surface) } pre { border: 1px solid var(--line) }
figure { overflow-x: auto; border: 1px solid var(--line); border-radius: 8px; background: var(--surface); break-inside: avoid }
.scroll-hint { display: none } @media screen and (max-width: 1009px) { .scroll-hint { display: block } }
svg { display: block; width: 100%; min-width: 960px }
svg rect { fill: var(--soft, var(--surface)); stroke: var(--hue, var(--muted)); stroke-opacity: .6 }
svg polyline { fill: none; stroke: var(--hue); stroke-width: 1.5 }
svg .broken, svg .unproven { stroke-dasharray: 4 4 }
svg text { fill: var(--ink); font: 12px var(--mono) }
svg .small { fill: var(--muted); font: 11px system-ui, sans-serif } svg .toned { fill: var(--hue, var(--muted)) }
svg .cross { fill: var(--hue); font: 700 14px system-ui, sans-serif; text-anchor: middle; stroke: var(--surface); stroke-width: 5; paint-order: stroke }
@media (min-width: 641px) { td:first-child, .sequence td:nth-child(2) { width: 1%; white-space: nowrap } }
@media screen and (max-width: 640px) { td:first-child { font-weight: 600 }
  td + td { position: relative; padding-left: 84px } .sequence td { padding-left: 0 }
  td + td::before { content: attr(data-header); position: absolute; left: 0; font-size: 12px; color: var(--muted) }
  .sequence td::before { display: none } .sequence td:nth-child(-n+2) { display: inline-block; margin-right: 12px } }
@media (max-width: 500px) { body { padding: 16px 12px } h1 { font-size: 20px } main > h2 { font-size: 18px; line-height: 1.3 } }
@media print { svg { min-width: 0 } }
</style>`;

function written(block: Block): Markup {
  switch (block.type) {
    case 'heading':
      return markup`<h${block.level}${block.anchor && markup` id="${block.anchor}"`}>${prose(block.text)}</h${block.level}>`;
    case 'text':
      return markup`<p>${prose(block.text)}</p>`;
    case 'aside':
      return markup`<p class="muted">${prose(block.text)}</p>`;
    case 'code':
      return markup`<pre>${block.text}</pre>`;
    case 'facts':
      return factList(block.rows.map(([label, text]) => [label, prose(text)]));
    case 'list':
      return markup`<ul>${block.items.map((item) => markup`<li>${prose(item)}</li>`)}</ul>`;
    case 'contents':
      return markup`<ul>${block.headings.map(({ anchor, text }) => markup`<li><a href="#${anchor}">${prose(text)}</a></li>`)}</ul>`;
    case 'table':
      return table(
        block.headers,
        block.rows.map((cells) => cells.map(prose)),
      );
    case 'sequence': {
      const rows = block.steps.map(({ time, turn, text }, index) => [
        index + 1,
        time,
        [turn && markup`${badge(turn.tone, turn.label)} `, prose(text)],
      ]);
      return markup`<div class="sequence">${table(SEQUENCE_HEADERS, rows)}</div>`;
    }
    case 'handshake':
      return handshakeList(block.steps);
    case 'graph':
      return graphPicture(block.graph);
  }
}

export const asHtml = ({ title, blocks }: ReviewDocument): string =>
  unbroken(markup`${documentHead(title, OWN_STYLE)}
    <body><main><h1>${title}</h1>
    ${blocks.map((block) => markup`${written(block)}\n`)}</main></body></html>\n`);
