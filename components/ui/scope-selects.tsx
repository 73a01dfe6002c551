import type { ReactNode } from 'react';
import { Select, type SelectOption } from './inputs';
import { useSeveralClusters } from './object-ref';
import { OwnerSelect } from './owners';

type Choice = 'cluster' | 'namespace' | 'owner';

interface ScopeSelectsProps {
  facets?: Record<Choice, SelectOption[]>;
  field: (name: Choice) => { value: string; onChange: (value: string) => void };
}

export const asOptions = (values: readonly string[] = []): SelectOption[] => values.map((value) => ({ value }));

/** The filters that follow the reader from list to list. A single cluster is no choice. */
export function ScopeSelects({ facets, field }: ScopeSelectsProps): ReactNode {
  const cluster = field('cluster');
  return (
    <>
      {(useSeveralClusters() || cluster.value) && (
        <Select label="Cluster" all="All clusters" options={facets?.cluster ?? []} {...cluster} />
      )}
      <Select label="Namespace" all="All namespaces" options={facets?.namespace ?? []} {...field('namespace')} />
      <OwnerSelect options={facets?.owner ?? []} {...field('owner')} />
    </>
  );
}
