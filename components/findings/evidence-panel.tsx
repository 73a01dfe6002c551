import type { ReactNode } from 'react';
import { ObjectRef } from '@/components/ui/object-ref';
import { extentOf } from '@/components/ui/pagination';
import { Panel } from '@/components/ui/panel';
import { Prose } from '@/components/ui/prose';
import type { Sample } from '@/lib/model/api';
import type { Evidence } from '@/lib/model/finding';
import { describeField } from '@/lib/model/ref';

export function EvidencePanel({ evidence, cluster }: { evidence: Sample<Evidence>; cluster: string }): ReactNode {
  const { items, total } = evidence;
  if (total === 0) return null;
  return (
    <Panel title="Evidence" note={total > items.length ? extentOf(evidence) : undefined} flush>
      <ul className="divide-y">
        {items.map(({ ref, field, key, line, text }, index) => (
          <li key={index} className="break-inside-avoid space-y-0.5 px-4 py-2.5 wrap-anywhere">
            {(ref ?? field) && (
              <p className="flex flex-wrap gap-x-2 text-xs leading-5">
                {ref && <ObjectRef object={ref} within={cluster} />}
                {field && <span className="name text-muted">{describeField({ field, key, line })}</span>}
              </p>
            )}
            <p>
              <Prose text={text} />
            </p>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
