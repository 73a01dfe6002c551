/** SVG text neither wraps nor clips, so it is cut to a number of characters beforehand. */
export const clipEnd = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, Math.max(0, most - 1))}…`;

/** One or two lines, broken after a separator where there is one. Names differ at their ends, so the middle goes. */
export function wrapName(text: string, most: number): [string] | [string, string] {
  if (text.length <= most) return [text];
  const separator = /^.*[./ -]/s.exec(text.slice(0, most))?.[0].length ?? 0;
  const cut = text.length - separator <= most ? separator : most;
  const rest = text.slice(cut);
  return [text.slice(0, cut), rest.length <= most ? rest : `…${rest.slice(1 - most)}`];
}

/** The pieces between which a host name, a path, a kind or a fingerprint may wrap. */
export const partsOfName = (name: string): string[] =>
  name.split(/(?<=\/|\b[\dA-F]{2}:)|(?<!\*)(?=\.)|(?<=[a-z]{3})(?=[A-Z])/);
