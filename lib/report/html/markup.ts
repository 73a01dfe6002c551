import { partsOfName } from '@/lib/text/fit';
import { printable } from '@/lib/text/terminal';

/** HTML that is safe to write out. Only `markup` makes it, so text from a cluster cannot pass for it. */
export interface Markup {
  readonly html: string;
}

export type MarkupContent = Markup | string | number | false | undefined | readonly MarkupContent[];

const escaped = (text: string): string =>
  printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function render(content: MarkupContent): string {
  if (content === undefined || content === false) return '';
  if (typeof content !== 'object') return escaped(String(content));
  return 'html' in content ? content.html : content.map(render).join('');
}

/** A template in which every value is text, unless it is markup itself. */
export const markup = (parts: TemplateStringsArray, ...values: MarkupContent[]): Markup => ({
  html: parts.map((part, index) => part.replace(/\n\s*/g, '\n') + render(values[index])).join(''),
});

/** Plain text in which names stand in `backticks`. */
export const prose = (text: string): MarkupContent =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 0 ? part : markup`<code>${part}</code>`));

export const name = (text: MarkupContent): Markup => markup`<span class="name">${text}</span>`;

/** Lets a name wrap between its parts before it wraps inside one. */
export const breakable = (text: string): MarkupContent =>
  partsOfName(text).map((part, index) => (index === 0 ? part : markup`<wbr>${part}`));

export const factList = (rows: readonly (readonly [label: string, value: MarkupContent])[]): Markup =>
  markup`<dl class="facts">${rows.map(([label, value]) => markup`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;

export type MarkupTone = 'bad' | 'warn' | 'good' | 'unsure' | 'neutral';

const SIGNS: Record<MarkupTone, string> = { bad: '✕', warn: '!', good: '✓', unsure: '?', neutral: '•' };

export const badge = (tone: MarkupTone, label: string): Markup =>
  markup`<span class="badge ${tone}"><b aria-hidden="true">${SIGNS[tone]}</b> ${label}</span>`;

export const table = (headers: readonly string[], rows: readonly (readonly MarkupContent[])[]): Markup => markup`<table>
  <thead><tr>${headers.map((header) => markup`<th scope="col">${header}</th>`)}</tr></thead>
  <tbody>${rows.map((cells) => markup`<tr>${cells.map((cell, index) => markup`<td data-header="${headers[index]}">${cell}</td>`)}</tr>\n`)}</tbody>
</table>`;

/** Nothing for no items. */
export const tableOf = <T>(
  headers: readonly string[],
  items: readonly T[],
  row: (item: T) => MarkupContent[],
): MarkupContent => items.length > 0 && table(headers, items.map(row));
