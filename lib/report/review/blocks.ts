// A review is written once, as blocks, so that its Markdown and its HTML say the same.
import type { Sample } from '@/lib/model/api';
import { figure } from '@/lib/text/words';
import type { Graph } from '@/lib/views/graph/model';
import type { HandshakeStep } from '@/lib/views/handshake';
import type { MarkupTone } from '../html/markup';

/** One event. `turn` says what became of a finding, and is absent for a change to an object. */
export interface SequenceStep {
  time: string;
  turn?: { label: string; tone: MarkupTone };
  text: string;
}

export const SEQUENCE_HEADERS = ['No.', 'Noticed', 'What happened'];

/** All text but that of `code` is prose, in which names stand in backticks. */
export type Block =
  | { type: 'heading'; level: 2 | 3 | 4; text: string; anchor?: string }
  | { type: 'contents'; headings: { text: string; anchor: string }[] }
  | { type: 'text' | 'aside' | 'code'; text: string }
  | { type: 'facts'; rows: [label: string, text: string][] }
  | { type: 'list'; items: string[] }
  | { type: 'table'; headers: string[]; rows: string[][] }
  | { type: 'sequence'; steps: SequenceStep[] }
  | { type: 'handshake'; steps: HandshakeStep[] }
  | { type: 'graph'; graph: Graph };

export interface ReviewDocument {
  title: string;
  blocks: Block[];
}

export type Content = Block | false | undefined | readonly Content[];

export function flattened(content: Content): Block[] {
  if (!content) return [];
  return 'type' in content ? [content] : content.flatMap(flattened);
}

export const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

export const text = (...parts: (string | false | undefined)[]): Content =>
  parts.some(Boolean) && { type: 'text', text: sentences(...parts) };

export const aside = (words: string): Block => ({ type: 'aside', text: words });

export const list = (items: string[]): Content => items.length > 0 && { type: 'list', items };

export const facts = (rows: [string, string | false | undefined][]): Block => ({
  type: 'facts',
  rows: rows.flatMap(([label, value]) => (value ? [[label, value] as [string, string]] : [])),
});

export const rest = ({ items, total }: Sample<unknown>): Content =>
  total > items.length && aside(`And ${figure(total - items.length)} more.`);

/** Left out when it has no content. */
export function section(level: 2 | 3 | 4, heading: string, ...content: Content[]): Content {
  const blocks = flattened(content);
  return blocks.length > 0 && [{ type: 'heading', level, text: heading }, ...blocks];
}

/** The content after a list of its top headings, which leads to each. */
export function withContents(...content: Content[]): Content {
  const blocks = flattened(content).map((block, index) =>
    block.type === 'heading' && block.level === 2 ? { ...block, anchor: `part-${index}` } : block,
  );
  const headings = blocks.flatMap((block) =>
    block.type === 'heading' && block.anchor ? { text: block.text, anchor: block.anchor } : [],
  );
  return [headings.length > 1 && { type: 'contents', headings }, blocks];
}
