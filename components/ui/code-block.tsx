import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CopyButton } from './copy-button';

/** Something to read and paste. Long lines wrap, so that a screenshot or a print holds all of it. */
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
    <div className={clsx('relative flex items-start rounded-md border bg-canvas', className)}>
      <pre className="min-w-0 flex-1 py-2 pl-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap [text-indent:2ch_hanging_each-line]">
        <code>{code.trimEnd()}</code>
      </pre>
      <CopyButton text={code} variant="ghost" aria-label={`Copy ${label}`} className="m-1 print:hidden" />
    </div>
  );
}
