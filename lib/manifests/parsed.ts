/** Some bytes of a file, and the line on which they start. */
export interface Span {
  bytes: Buffer;
  line: number;
}

/** Text that could not be read. `reason` never quotes it, since it can hold keys. */
export interface Problem {
  type: 'problem';
  reason: string;
  line?: number;
}

export interface Value {
  type: 'value';
  value: unknown;
  line: number;
  /** Where each element starts, if the value is an array or has `items`. */
  itemLines?: number[];
}

/** A list whose items are parsed one at a time, so that they are never all in memory. */
export interface LazyList {
  type: 'list';
  /** The list without its items. */
  shell: unknown;
  items: Iterable<Parsed>;
}

export type Parsed = Value | LazyList | Problem;

export const problem = (reason: string, line?: number): Problem => ({ type: 'problem', reason, line });

export function* parseEach(spans: readonly Span[], parse: (span: Span) => Parsed): Generator<Parsed> {
  for (const span of spans) yield parse(span);
}
