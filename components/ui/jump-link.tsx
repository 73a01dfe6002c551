'use client';

import type { ComponentProps, MouseEvent, ReactNode } from 'react';

/** The browser gives the jump a history entry with no state, and Next does nothing when Back leads to such an entry. */
function jump(click: MouseEvent<HTMLAnchorElement>): void {
  if (click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  const state: unknown = history.state;
  location.assign(click.currentTarget.hash);
  history.replaceState(state, '');
}

/** A link to a part of the same page. */
export function JumpLink(props: ComponentProps<'a'> & { href: `#${string}` }): ReactNode {
  return <a {...props} onClick={jump} />;
}
