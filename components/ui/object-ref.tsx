'use client';

import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { qualifiedName, type Ref } from '@/lib/model/ref';
import { Breakable } from './wrapping';

export function useSeveralClusters(): boolean {
  return (useScanStatus().status?.clusters.length ?? 0) > 1;
}

/** `Secret shop/shop-tls`, with its cluster when there are several, unless that is `within`. */
export function ObjectRef({ object, within }: { object: Ref; within?: string }): ReactNode {
  const showCluster = useSeveralClusters() && object.cluster !== within;
  return (
    <span className="wrap-anywhere">
      <span className="text-muted">{object.kind}</span> <span className="name">{qualifiedName(object)}</span>
      {showCluster && (
        <>
          {' '}
          <span className="inline-block text-muted">in {object.cluster}</span>
        </>
      )}
    </span>
  );
}

/** For a table's cell: the name, over its kind and cluster. */
export function ObjectCell({ object, note }: { object: Ref; note?: ReactNode }): ReactNode {
  const several = useSeveralClusters();
  return (
    <>
      <p className="name">{qualifiedName(object)}</p>
      <p className="text-xs leading-5 text-muted">
        {object.kind}
        {several && (
          <>
            {' '}
            <span className="inline-block">in {object.cluster}</span>
          </>
        )}
        {note}
      </p>
    </>
  );
}

/** An object, over the path of one of its fields. */
export function FieldRef({ object, field, within }: { object: Ref; field: string; within?: string }): ReactNode {
  return (
    <div>
      <ObjectRef object={object} within={within} />
      <p className="name text-muted">
        <Breakable text={field} />
      </p>
    </div>
  );
}
