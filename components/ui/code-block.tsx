import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CopyButton } from './copy-button';

/** A long run of base64, the body of a PEM block, or a flag short enough to keep on one line. */
const SPECIAL = /([A-Za-z\d+/]{200,}={0,2}|(?:[A-Za-z\d+/]{64}\n *){3,}[A-Za-z\d+/=]+|(?<=\s)--?[a-z]\S{0,38}(?=\s|$))/;

/** Base64 is only clipped from view, so that selecting the text still copies all of it. */
function laidOut(code: string): ReactNode {
  return code.split(SPECIAL).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span
        key={index}
        className={
          part.startsWith('-')
            ? 'inline-block max-w-[calc(100%-var(--hang))] indent-0 align-top'
            : 'inline-block max-h-5 max-w-[32ch] overflow-clip indent-0 align-top text-ellipsis whitespace-pre text-muted print:inline print:whitespace-pre-wrap'
        }
      >
        {part}
      </span>
    ),
  );
}

/**
 * Something to read and paste. Long lines wrap, so that nothing hides behind a scroll bar in a screenshot. What wraps
 * is indented deeper than a script's own lines, or it would read as another command.
 */
export function CodeBlock({
  code,
  label = 'code',
  className,
}: {
  code: string;
  label?: string;
  className?: string;
}): ReactNode {
  return (
    <div className={clsx('relative min-w-0 rounded-md border bg-canvas', className)}>
      <CopyButton
        text={code}
        variant="ghost"
        aria-label={`Copy ${label}`}
        className="float-right mt-1 mr-1 -mb-1 ml-1 print:hidden"
      />
      <pre
        className={clsx(
          'px-3 py-2 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap [text-indent:var(--hang)_hanging_each-line]',
          code.trim().includes('\n') ? '[--hang:4ch]' : '[--hang:2ch]',
        )}
      >
        <code>{laidOut(code.trimEnd())}</code>
      </pre>
    </div>
  );
}
