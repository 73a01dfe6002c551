'use client';

import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { withQuery } from '@/lib/model/paths';

/** A link within the dashboard that keeps its date. Give it the class `link` to underline it. */
export function Link({ href, ...props }: ComponentProps<'a'> & { href: string }): ReactNode {
  const { lost } = useScanStatus();
  return (
    <NextLink
      {...props}
      href={withQuery(href, useGlobalQuery())}
      // Prefetching a table's fifty links would crowd a port-forward.
      prefetch={false}
      // With the server gone, Next would fall back to a full load and leave only the browser's error page.
      onNavigate={(navigation) => lost && navigation.preventDefault()}
    />
  );
}
