import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { FixSteps } from '@/components/findings/fix-panel';
import { Badge, SeverityBadge, Tag } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { ObjectRef } from '@/components/ui/object-ref';
import { OwnersAfter } from '@/components/ui/owners';
import { Prose } from '@/components/ui/prose';
import { differs } from '@/lib/model/drift';
import { describeRef } from '@/lib/model/ref';
import { count } from '@/lib/text/words';
import type { DriftRow } from '@/lib/views/drift';
import { FieldTable } from './field-table';
import { BREAKS_LOOK, STATE_LOOKS } from './looks';
import { SourceNote } from './source-note';
import { SyncEffect } from './sync-effect';

function FindingAndFix({ finding, open }: { finding: DriftRow['findings'][number]; open: boolean }): ReactNode {
  const { severity, title, href, accepted, fix } = finding;
  return (
    <li className="space-y-1">
      <p className="flex gap-2">
        <SeverityBadge severity={severity} />
        <Link href={href} className="font-medium wrap-anywhere hover:underline">
          {title}
        </Link>
        {accepted && <Tag title={accepted.reason}>Accepted</Tag>}
      </p>
      {fix.length > 0 && (
        <details open={open} className="group print:not-open:hidden">
          <summary className="flex w-fit cursor-pointer items-center gap-1 py-0.5 text-muted hover:text-ink">
            <ChevronRight aria-hidden className="size-3.5 group-open:rotate-90" />
            Fix
          </summary>
          <div className="mt-1 max-w-4xl pl-4.5">
            <FixSteps fix={fix} />
          </div>
        </details>
      )}
    </li>
  );
}

interface ObjectEntryProps {
  row: DriftRow;
  /** Its group has several sources, so it names its own. */
  namesSource: boolean;
  showsFix: boolean;
}

export function ObjectEntry({ row, namesSource, showsFix }: ObjectEntryProps): ReactNode {
  const { object, state, reason, position, breaksHandshake, source, fields, changes, findings } = row;
  return (
    <li className="grid grid-cols-1 sm:grid-cols-[7.75rem_minmax(0,1fr)] gap-x-2 gap-y-2 px-4 py-2.5">
      <div>
        <Badge {...STATE_LOOKS[state]} />
      </div>
      <div>
        <h3 className="inline">
          <ObjectRef object={object} within={object.cluster} />
        </h3>
        <OwnersAfter names={[row.owner]} />
        {breaksHandshake && (
          <span className="inline-block align-top max-sm:mt-1 max-sm:block sm:ml-3">
            <Badge {...BREAKS_LOOK} />
          </span>
        )}
        {reason && (
          <span className="ml-3 text-muted">
            <Prose text={reason} />
          </span>
        )}
        {position && differs(row) && (
          <p className="text-xs leading-5 text-muted">
            Written in{' '}
            <span className="name text-ink">{position.line ? `${position.file}:${position.line}` : position.file}</span>
          </p>
        )}
        {namesSource && source && <SourceNote source={source} />}
      </div>
      {fields.total > 0 && (
        <div className="col-span-full lg:col-span-1 lg:col-start-2">
          <FieldTable fields={fields.items} label={`Fields of ${describeRef(object)}`} />
          {fields.total > fields.items.length && (
            <p className="mt-1 text-muted">and {count(fields.total - fields.items.length, 'more field')}</p>
          )}
        </div>
      )}
      {(differs(row) || changes.total > 0) && (
        <>
          <p className="col-start-1 caption leading-5">After a sync</p>
          <SyncEffect changes={changes} />
        </>
      )}
      {findings.length > 0 && (
        <>
          <p className="col-start-1 caption leading-5">Findings</p>
          <ul className="space-y-2">
            {findings.map((finding, index) => (
              <FindingAndFix key={finding.href} finding={finding} open={showsFix && index === 0} />
            ))}
          </ul>
        </>
      )}
    </li>
  );
}
