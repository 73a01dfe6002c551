/** A whole number as `1,200`, whatever the reader's locale. `Intl` would add 25 ms to every scan. */
export const figure = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ',');

/** `1 connection`, `1,200 connections`. */
export const count = (n: number, singular: string, plural = `${singular}s`): string =>
  `${figure(n)} ${n === 1 ? singular : plural}`;

/** `the one finding`, `both findings`, `all 1,200 findings`. */
export const allOf = (n: number, noun: string): string =>
  n === 1 ? `the one ${noun}` : n === 2 ? `both ${noun}s` : `all ${count(n, noun)}`;

/** Marks a name or field path in a finding's prose. */
export const code = (text: string): string => `\`${text.replaceAll('`', "'")}\``;

/** `a, b and c`, or `a, b, c, d and 7 more` past `most`. With `total`, `items` need be only the first. */
export function listOf(items: readonly string[], { most = 4, conjunction = 'and', total = items.length } = {}): string {
  const shown = total > most + 1 ? [...items.slice(0, most), `${figure(total - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}`;
}

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
