import type { Markup } from './markup';

/** Elements that take no `span`, then any tag, and then a date or a flag. Text has its `<` and `>` escaped. */
const PIECE =
  /<(title|style|svg)\b[^]*?<\/\1>|<[^>]*>|(?<![\w-])(\d{4}-\d\d-\d\d(?!\d)|--?[a-z][a-z-]{0,30}(?![\w-]))/gi;

/** The HTML, in which no date or flag wraps at a hyphen. A no-break hyphen would spoil copying and searching. */
export const unbroken = ({ html }: Markup): string =>
  html.replace(PIECE, (piece, _, word?: string) => (word ? `<span class="whole">${word}</span>` : piece));
