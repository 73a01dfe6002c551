import { printable, printableLine } from './terminal';

/** Text that stays text: no markup or HTML, and with a word joiner, no mention or automatic link. */
export const plain = (text: string): string =>
  printableLine(text)
    .replace(/[\\`*_[\]<>&|~$#!]/g, '\\$&')
    .replace(/@|:(?=\/\/)|\bwww(?=\.)/gi, '$&&#8288;');

export const inline = (text: string): string => `\`${printableLine(text).replaceAll('`', "'")}\``;

export const prose = (text: string): string =>
  text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? inline(part) : plain(part)))
    .join('');

export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${printable(text.trimEnd())}\n${fence}`;
}
