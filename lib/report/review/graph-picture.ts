import { clipEnd, wrapName } from '@/lib/text/fit';
import { capitalise } from '@/lib/text/words';
import { layOut, NODE_HEIGHT, type PlacedNode, type RoutedEdge } from '@/lib/views/graph/layout';
import type { Graph } from '@/lib/views/graph/model';
import { VERDICT_TONES } from '../html/badges';
import { markup, type Markup } from '../html/markup';

const WIDTH = 1150;
const HEAD = 20;
const PADDING = 9;
/** The width of a character: of 12px monospace, and on average of 11px sans. */
const MONO = 7.25;
const SANS = 6.2;

function edgeLine({ points, style, verdict }: RoutedEdge): Markup {
  const tone = verdict ? VERDICT_TONES[verdict] : style === 'broken' ? 'bad' : 'neutral';
  const [x = 0, y = 0] = points[0] ?? [];
  const cross = style === 'broken' && markup`<text x="${x + 14}" y="${y + 5}" class="cross">✕</text>`;
  return markup`<g class="${tone}"><polyline points="${points.join(' ')}" class="${style}"/>${cross}</g>`;
}

function nodeBox({ x, y, width, verdict, caption, title, detail = '', ghost, marks }: PlacedNode): Markup {
  const broken = marks.find((mark) => mark.type === 'broken');
  const tone = verdict ? VERDICT_TONES[verdict] : broken && (broken.latent ? 'warn' : 'bad');
  const standing = verdict ? capitalise(verdict) : broken && (broken.latent ? 'Would break' : 'Broken');
  const heading = [standing, caption].filter(Boolean).join(' · ');
  const room = width - 2 * PADDING;
  // The caption of a broken box says what is wrong with it, which must not be cut for the word.
  const shown = !verdict && heading.length * SANS > room ? caption : heading;
  const [first, second] = wrapName(title, Math.floor(room / MONO));
  const small = (text: string): string => clipEnd(text, Math.floor(room / SANS));
  return markup`<g transform="translate(${x} ${y})" class="${tone}"><title>${[heading, title, detail].filter(Boolean).join(', ')}</title>
    <rect width="${width}" height="${NODE_HEIGHT}" rx="${verdict ? 12 : 6}" class="${ghost && 'unproven'}"/>
    <text x="${PADDING}" y="17" class="small toned">${small(shown)}</text>
    <text x="${PADDING}" y="33">${first}</text>
    <text x="${PADDING}" y="48" class="${second === undefined && 'small'}">${second ?? small(detail)}</text></g>`;
}

export function graphPicture(graph: Graph): Markup {
  const { width, height, columns, nodes, edges } = layOut(graph, WIDTH);
  const headings = columns.map(({ heading, x }) => markup`<text x="${x}" y="2" class="small">${heading}</text>`);
  return markup`<figure tabindex="0"><svg role="img" aria-label="Trust graph" viewBox="0 ${-HEAD} ${width} ${height + HEAD}">
    ${headings}${edges.map(edgeLine)}${nodes.map(nodeBox)}</svg></figure>
    <p class="caption scroll-hint">Scroll the graph sideways for the rest →</p>`;
}
