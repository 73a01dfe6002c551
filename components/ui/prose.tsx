import type { ReactNode } from 'react';

/** Plain text in which names stand in `backticks`. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="rounded bg-ink/6 box-decoration-clone px-1 name text-ink">
        {part}
      </code>
    ),
  );
}
