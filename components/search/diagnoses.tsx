import type { ReactNode } from 'react';
import { Bullets } from '@/components/ui/bullets';
import { Prose } from '@/components/ui/prose';
import type { Sample } from '@/lib/model/api';
import { capitalise, count } from '@/lib/text/words';
import type { Diagnosis } from '@/lib/views/search';

function Causes({ causes }: Pick<Diagnosis, 'causes'>): ReactNode {
  return (
    <>
      <p className="mt-1.5 mb-0.5 text-muted">The usual causes:</p>
      <Bullets texts={causes} />
    </>
  );
}

/** What each error of the pasted text means, and what the scan has to say of it. */
export function Diagnoses({ errors, isLog }: { errors: Sample<Diagnosis>; isLog: boolean }): ReactNode {
  const { items, total } = errors;
  return (
    <div role="status" tabIndex={0} className="max-h-[38vh] shrink-0 divide-y overflow-y-auto border-b bg-canvas">
      {items.map(({ meaning, causes, explained, noise, note, logged }) => (
        <div key={logged} className="px-4 py-2.5 wrap-anywhere">
          <div className="flex items-baseline justify-between gap-4">
            <p className="font-medium">
              <Prose text={meaning} />
            </p>
            {isLog && <p className="shrink-0 text-xs text-muted">{capitalise(logged)}</p>}
          </div>
          {!noise && (
            <p className="mt-0.5 text-muted">
              <Prose text={note} />
            </p>
          )}
          {!explained && total === 1 && <Causes causes={causes} />}
        </div>
      ))}
      {total > items.length && (
        <p className="px-4 py-2 text-muted">
          <Prose text={`And ${count(total - items.length, 'more error')}. \`trustmap explain\` lists them all.`} />
        </p>
      )}
    </div>
  );
}
