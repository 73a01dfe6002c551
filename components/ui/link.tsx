'use client';

import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { withQuery } from '@/lib/model/paths';

/** A link within the dashboard that keeps its date. Give it the class `link` to underline it. */
export function Link({ href, ...props }: ComponentProps<'a'> & { href: string }): ReactNode {
  // Prefetching a table's fifty links would crowd a port-forward.
  return <NextLink {...props} href={withQuery(href, useGlobalQuery())} prefetch={false} />;
}
