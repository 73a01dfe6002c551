import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Unbroken } from './wrapping';

/** A browser would break a flag after its dashes. */
const SHORT_FLAG = /^-\S{1,24}$/;

/** Plain text in which names stand in `backticks`. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      <Unbroken key={index} text={part} />
    ) : (
      <code
        key={index}
        className={clsx(
          'rounded bg-ink/6 box-decoration-clone px-1 name text-ink',
          SHORT_FLAG.test(part) && 'whitespace-nowrap',
        )}
      >
        {part}
      </code>
    ),
  );
}
