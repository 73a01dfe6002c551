const oneLine = (text: string): string => text.replace(/\s*[\r\n]\s*/g, ' ');

const longestBackticks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** Text that Markdown will not read as markup, HTML or a mention. It must not start a line. */
export const markdownText = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|~&@#!]/g, '\\$&');

export function markdownCode(text: string): string {
  const ticks = '`'.repeat(longestBackticks(text) + 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return ticks + padding + oneLine(text) + padding + ticks;
}

/** A finding's prose: its `names` stay code, and the rest stays text. */
export const markdownProse = (text: string): string =>
  text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 0 ? markdownText(part) : markdownCode(part)))
    .join('');

export function markdownBlock(code: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestBackticks(code) + 1));
  return `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}
