import { CircleX } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { useId, useState, type ReactNode } from 'react';
import { StackTrialOfName } from '@/components/certificates/stack-trial';
import { useApi } from '@/components/data/use-api';
import { typingStep } from '@/components/data/use-filters';
import { Badge } from '@/components/ui/badge';
import { Input } from '@/components/ui/inputs';
import { Panel } from '@/components/ui/panel';
import { Loaded } from '@/components/ui/states';
import { hostOf } from '@/lib/text/pasted';
import { count, figure } from '@/lib/text/words';
import type { Attempt, NameTrial } from '@/lib/views/coverage/try-name';
import { LeafName, LeafOrigin } from './leaf-title';
import { OutcomeItem } from './outcome';

function AttemptRow({ attempt }: { attempt: Attempt }): ReactNode {
  const { outcome, expired } = attempt;
  return (
    <OutcomeItem outcome={outcome}>
      <div className="flex flex-wrap items-baseline gap-x-2">
        <LeafName leaf={attempt} />
        <LeafOrigin leaf={attempt} />
        {outcome.match === 'wildcard' && (
          <span className="text-muted">
            by <span className="name">{outcome.san}</span>
          </span>
        )}
        {expired && <Badge tone="bad" icon={CircleX} label="Expired" />}
      </div>
    </OutcomeItem>
  );
}

function Trial({ host, tried, covering, near }: NameTrial): ReactNode {
  const hidden = covering.total - covering.items.length;
  const best = [...covering.items, ...near.items].find(({ sha256 }) => sha256)?.sha256;
  return (
    <>
      <div className="space-y-2.5 border-t px-4 py-3">
        <p role="status" className="font-medium">
          {covering.total === 0 ? 'None' : figure(covering.total)} of {count(tried, 'certificate')}{' '}
          {covering.total > 1 ? 'cover' : 'covers'} <span className="name">{host}</span>.
          {hidden > 0 && ` The first ${covering.items.length} are listed.`}
          {covering.total === 0 && near.total > 0 && ' These come nearest:'}
        </p>
        <ul aria-label="Certificates tried" className="space-y-2.5 empty:hidden">
          {[...covering.items, ...near.items].map((attempt) => (
            <AttemptRow key={attempt.key} attempt={attempt} />
          ))}
        </ul>
      </div>
      {best && <StackTrialOfName sha256={best} name={host} />}
    </>
  );
}

export function TryName(): ReactNode {
  const [name, setName] = useQueryState('try', parseAsString.withDefault(''));
  // A connection string can hold a password, so only its host goes into the URL and to the server.
  const [typed, setTyped] = useState('');
  const onType = (text: string): void => {
    setTyped(text);
    void setName(hostOf(text), typingStep(name, hostOf(text)));
  };
  const enabled = name.trim() !== '';
  const query = useApi<NameTrial>('/coverage/try', { name }, { enabled });
  const id = useId();
  return (
    <Panel flush>
      <div className="flex items-center gap-3 px-4 py-2.5">
        <label htmlFor={id} className="shrink-0 font-semibold">
          Try a name
        </label>
        <Input
          id={id}
          value={hostOf(typed) === name ? typed : name}
          maxLength={2000}
          placeholder="A host, an address, a URL or a connection string"
          onChange={(event) => onType(event.target.value)}
          className="w-full max-w-xl font-mono"
        />
        <span className="shrink-0 text-muted max-sm:hidden">against every certificate</span>
      </div>
      {enabled && <Loaded query={query}>{(trial) => <Trial {...trial} />}</Loaded>}
    </Panel>
  );
}
