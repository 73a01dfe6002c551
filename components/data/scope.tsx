'use client';

import { usePathname } from 'next/navigation';
import { parseAsString, useQueryStates } from 'nuqs';
import { createContext, use, useState, type ReactNode } from 'react';
import { withQuery } from '@/lib/model/paths';

/** The cluster, namespace and owner that the reader has chosen. */
type Scope = Partial<Record<'cluster' | 'namespace' | 'owner', string>>;

const KEYS = ['cluster', 'namespace', 'owner'] as const;

/** The pages that filter by them. On a finding's page, `cluster` is part of its address and no choice. */
const SCOPED = new Set(['/findings', '/connections', '/graph', '/certificates', '/coverage', '/drift', '/history']);

const keysOf = (path: string): readonly (keyof Scope)[] => (path === '/' ? ['owner'] : SCOPED.has(path) ? KEYS : []);

const Context = createContext<Scope>({});

/** The URL of a page that filters says what is chosen. Across the other pages, the last choice is remembered. */
export function ScopeProvider({ children }: { children: ReactNode }): ReactNode {
  const [scope, setScope] = useState<Scope>({});
  // Next's own search parameters lag behind a filter, and miss it if a link is followed at once.
  const [search] = useQueryStates({ cluster: parseAsString, namespace: parseAsString, owner: parseAsString });
  const stated = keysOf(usePathname()).map((key) => [key, search[key] || undefined] as const);
  if (stated.some(([key, value]) => scope[key] !== value)) setScope({ ...scope, ...Object.fromEntries(stated) });
  return <Context value={scope}>{children}</Context>;
}

/** Gives the path of a page with the choice, if it filters by that. */
export function useScopedPath(): (path: string) => string {
  const scope = use(Context);
  return (path) => withQuery(path, Object.fromEntries(keysOf(path).map((key) => [key, scope[key]])));
}
