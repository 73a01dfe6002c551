import { Command } from 'cmdk';
import type { ReactNode } from 'react';
import { Prose } from '@/components/ui/prose';
import { figure } from '@/lib/text/words';
import type { SearchResult } from '@/lib/views/search';
import type { Section } from './entries';

export function Diagnosis({ symptom }: Required<Pick<SearchResult, 'symptom'>>): ReactNode {
  const { meaning, causes, explained, noise } = symptom;
  return (
    <div role="status" className="border-b bg-canvas px-4 py-3">
      <p className="font-medium">
        <Prose text={meaning} />
      </p>
      {!explained && (
        <>
          <p className="mt-1 text-muted">
            {!noise && 'Nothing in this scan is predicted to give this error. '}The usual causes:
          </p>
          <ul className="mt-1 list-disc pl-5">
            {causes.map((cause) => (
              <li key={cause}>
                <Prose text={cause} />
              </li>
            ))}
          </ul>
        </>
      )}
    </div>
  );
}

export function Results({ sections, onOpen }: { sections: Section[]; onOpen: (href: string) => void }): ReactNode {
  return sections.map(({ heading, total, entries }) => (
    <Command.Group
      key={heading}
      className="px-2 pb-1 last:pb-2"
      heading={
        <p className="px-2 pt-2.5 pb-1 caption">
          {heading}
          {total > entries.length && ` · the first ${entries.length} of ${figure(total)}`}
        </p>
      }
    >
      {entries.map(({ href, badge, title, note, why }) => (
        <Command.Item
          key={href}
          value={href}
          onSelect={() => onOpen(href)}
          className="grid cursor-pointer grid-cols-[6rem_minmax(0,1fr)] rounded-md px-2 py-1.5 data-[selected=true]:bg-subtle"
        >
          <div>{badge}</div>
          <div className="wrap-anywhere">
            <p>{title}</p>
            <p className="text-xs text-muted">
              {note}
              {note && why && ' · '}
              {why}
            </p>
          </div>
        </Command.Item>
      ))}
    </Command.Group>
  ));
}
