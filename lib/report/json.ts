import { printable } from '@/lib/text/terminal';
import type { Report } from './report';

const indented = (value: unknown, indent: string): string =>
  printable(JSON.stringify(value, null, 2)).replaceAll('\n', `\n${indent}`);

/** The same text as `JSON.stringify(document, null, 2)`, one array element at a time. */
export function* jsonPieces(document: object): Generator<string> {
  let opener = '{';
  for (const [key, value] of Object.entries(document)) {
    if (value === undefined) continue;
    yield `${opener}\n  ${JSON.stringify(key)}: `;
    opener = ',';
    if (Array.isArray(value) && value.length > 0) {
      for (const [index, item] of value.entries()) yield `${index ? ',' : '['}\n    ${indented(item, '    ')}`;
      yield '\n  ]';
    } else yield indented(value, '  ');
  }
  yield '\n}\n';
}

export const json = ({ posture }: Report): Iterable<string> => jsonPieces(posture);
