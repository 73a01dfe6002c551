import { MIB } from './limits';
import { headOf, linesOf } from './lines';
import { parseEach, type Parsed, type Span } from './parsed';
import { parseYaml } from './yaml';

/** A larger list was written by a program, so no alias reaches from one of its items into another. */
const LARGEST_PARSED_WHOLE = MIB;

const SPACE = 0x20;
const DASH = /^( *)-(\s|$)/;
const NO_CONTENT = /^\s*(#|$)/;

/** Cuts the block sequence under `items:` out of a document, by indentation alone. */
function cutItems({ bytes, line }: Span): { shell: Span; items: Span[] } | undefined {
  const starts: { start: number; number: number }[] = [];
  let inItems = false;
  let indent: number | undefined;
  let itemsEnd = bytes.length;
  for (const { start, end, number } of linesOf(bytes, line)) {
    if (indent !== undefined && bytes[start + indent] === SPACE && bytes[start] === SPACE) continue;
    const head = headOf(bytes, start, end);
    if (!inItems) inItems = /^items:\s*$/.test(head);
    else if (!NO_CONTENT.test(head)) {
      const dashAt = DASH.exec(head)?.[1]?.length;
      indent ??= dashAt;
      if (dashAt === undefined || dashAt !== indent) {
        itemsEnd = start;
        break;
      }
      starts.push({ start, number });
    }
  }
  if (!starts[0]) return undefined;
  return {
    shell: { bytes: Buffer.concat([bytes.subarray(0, starts[0].start), bytes.subarray(itemsEnd)]), line },
    items: starts.map(({ start, number }, index) => ({
      bytes: bytes.subarray(start, starts[index + 1]?.start ?? itemsEnd),
      line: number,
    })),
  };
}

/** Parses a YAML document; a large list item by item, which takes a fraction of the memory. */
export function parseYamlDocument(document: Span): Parsed {
  const list = document.bytes.length > LARGEST_PARSED_WHOLE ? cutItems(document) : undefined;
  if (!list) return parseYaml(document);
  const shell = parseYaml(list.shell);
  return shell.type === 'problem'
    ? shell
    : { type: 'list', shell: shell.value, items: parseEach(list.items, parseYaml) };
}
