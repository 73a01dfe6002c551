import { fenced, prose } from '@/lib/text/markdown';
import { printableLine } from '@/lib/text/terminal';
import { capitalise } from '@/lib/text/words';
import type { Graph, GraphColumn, GraphNode } from '@/lib/views/graph/model';
import type { HandshakeStep } from '@/lib/views/handshake';
import { SEQUENCE_HEADERS, type Block, type ReviewDocument } from './blocks';

/** A bar ends a table's cell even within code. */
const cell = (text: string): string => prose(text).replace(/(?<!\\)\|/g, '\\|');

const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;

function drawnHandshake(steps: HandshakeStep[]): string {
  const lines = steps.flatMap(({ caption, name, details, mark }, index) => {
    const rail = index < steps.length - 1 ? '│' : ' ';
    return [
      `${mark?.type === 'broken' ? '✕' : '●'} ${caption}${name ? `: ${name}` : ''}${mark ? `   ◄ ${mark.text}` : ''}`,
      ...details.map((detail) => `${rail}   ${detail}`),
    ];
  });
  return fenced(lines.map(printableLine).join('\n'), 'text');
}

/**
 * Mermaid reads `#35;` as the character with that code, which keeps a name from being taken for its syntax.
 * It takes any line with `direction LR` in it for that statement, even within quotes.
 */
const quoted = (text: string): string =>
  printableLine(text).replace(/[^\p{L}\p{N} .,/=-]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);

/** The picture in HTML has these as the headings of its columns. */
const ROLES: Partial<Record<GraphColumn, string>> = { leaf: 'Leaf', issuer: 'Issuer', anchor: 'Trusted CA' };

function drawnGraph({ nodes, edges }: Graph): string {
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const isBroken = ({ marks, verdict }: GraphNode): boolean =>
    verdict === 'fails' || marks.some((mark) => mark.type === 'broken' && !mark.latent);
  const boxes = nodes.map((node) => {
    const role = node.verdict ? capitalise(node.verdict) : node.ghost ? undefined : ROLES[node.column];
    const label = [role, node.caption, node.title, node.detail]
      .flatMap((line) => (line ? quoted(line) : []))
      .join('<br>');
    return `  ${names.get(node.id)}["${label}"]${isBroken(node) ? ':::broken' : ''}`;
  });
  const arrows = { plain: '-->', 'cross-cluster': '==>', broken: '-. does not chain .->', unproven: '-.->' };
  const links = edges.map(
    ({ source, target, style }) => `  ${names.get(source)} ${arrows[style]} ${names.get(target)}`,
  );
  const style = '  classDef broken stroke:#bd1f26,stroke-width:2px';
  return fenced(['flowchart LR', ...boxes, ...links, style].join('\n'), 'mermaid');
}

function written(block: Block): string {
  switch (block.type) {
    case 'heading':
      return `${'#'.repeat(block.level)} ${prose(block.text)}`;
    case 'text':
    case 'aside':
      return prose(block.text);
    case 'code':
      return fenced(block.text);
    case 'facts':
      return block.rows.map(([label, text]) => `- **${label}:** ${prose(text)}`).join('\n');
    case 'list':
      return block.items.map((item) => `- ${prose(item)}`).join('\n');
    case 'contents':
      return written({ type: 'list', items: block.headings.map(({ text }) => text) });
    case 'table':
      return [block.headers, block.headers.map(() => '---'), ...block.rows.map((cells) => cells.map(cell))]
        .map(row)
        .join('\n');
    case 'sequence': {
      const rows = block.steps.map(({ time, turn, text }, index) => [
        String(index + 1),
        time,
        turn ? `${turn.label}: ${text}` : text,
      ]);
      return written({ type: 'table', headers: SEQUENCE_HEADERS, rows });
    }
    case 'handshake':
      return drawnHandshake(block.steps);
    case 'graph':
      return drawnGraph(block.graph);
  }
}

export const asMarkdown = ({ title, blocks }: ReviewDocument): string =>
  `${[`# ${prose(title)}`, ...blocks.map(written)].join('\n\n')}\n`;
