import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScanStatus } from '@/components/data/scan-status';
import { Button } from '@/components/ui/button';
import { SearchInput, Segmented } from '@/components/ui/inputs';
import { asOptions, ScopeSelects } from '@/components/ui/scope-selects';
import { TONES, VERDICT_LOOKS } from '@/components/ui/tone';
import { VERDICTS } from '@/lib/model/connection';
import type { GraphView } from '@/lib/views/graph/model';
import type { GraphState, SetGraphState } from './graph-state';

interface ToolbarProps {
  view?: GraphView;
  state: GraphState;
  setState: SetGraphState;
}

export function Toolbar({ view, state, setState }: ToolbarProps): ReactNode {
  const clusters = useScanStatus().status?.clusters ?? [];
  const narrow = (key: 'verdict' | 'cluster' | 'namespace' | 'owner') => (value: string) =>
    void setState({ [key]: value, group: null, page: null });
  const present = VERDICTS.filter((verdict) => view?.verdicts[verdict] || verdict === state.verdict);
  const verdicts = present.map((verdict) => {
    const { icon: Icon, tone, label } = VERDICT_LOOKS[verdict];
    const icon = <Icon key="icon" aria-hidden className={`size-3.5 ${TONES[tone].text}`} />;
    return { value: verdict, label: [icon, label], count: view?.verdicts[verdict] ?? 0 };
  });
  return (
    <div className="flex flex-wrap items-center gap-2 print:hidden">
      <Segmented
        label="Verdict"
        value={state.verdict}
        options={[{ value: '', label: 'All' }, ...verdicts]}
        onChange={narrow('verdict')}
      />
      <ScopeSelects
        facets={{
          cluster: asOptions(clusters.map(({ name }) => name)),
          namespace: asOptions(view?.namespaces),
          owner: asOptions(view?.owners),
        }}
        field={(name) => ({ value: state[name], onChange: narrow(name) })}
      />
      {state.group && (
        <Button
          icon={X}
          title="Collapse this group"
          className="h-8"
          onClick={() => void setState({ group: null, page: null })}
        >
          <span className="max-w-[min(20rem,70vw)] truncate">Group: {view?.group ?? '…'}</span>
        </Button>
      )}
      <SearchInput
        label="Filter by name or object"
        value={state.q}
        onChange={(q, options) => void setState({ q, page: null }, options)}
        className="min-w-52 flex-1"
      />
    </div>
  );
}
