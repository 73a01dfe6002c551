import { Command } from 'cmdk';
import { LoaderCircle, Search, SearchX } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { EmptyState, Loaded } from '@/components/ui/states';
import { MAX_SEARCH_LENGTH } from '@/lib/model/search';
import { sectionsOf } from './entries';
import { Diagnosis, Results } from './results';
import { useSearch } from './use-search';

const EXAMPLES = [
  ['A log line', 'x509: certificate signed by unknown authority'],
  ['A host', 'webhook.shop.svc'],
  ['An object', 'shop/shop-tls'],
  ['A fingerprint', '3F:A9:1C:07…'],
];

function Examples(): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1.5 px-4 py-4 text-muted">
      {EXAMPLES.flatMap(([kind, example]) => [
        <dt key={kind}>{kind}</dt>,
        <dd key={example} className="name">
          {example}
        </dd>,
      ])}
    </dl>
  );
}

interface SearchPanelProps {
  text: string;
  onText: (text: string) => void;
  onOpen: (href: string) => void;
}

export function SearchPanel({ text, onText, onOpen }: SearchPanelProps): ReactNode {
  const wanted = text.trim();
  const query = useSearch(wanted);
  const [chosen, setChosen] = useState({ text, href: '' });
  const sections = wanted && query.data ? sectionsOf(query.data, wanted) : [];
  const hrefs = sections.flatMap(({ entries }) => entries.map(({ href }) => href));
  const selected = chosen.text === text && hrefs.includes(chosen.href) ? chosen.href : (hrefs[0] ?? '');
  // While the last text's results are still up, Enter would open one of those.
  const holdEnter = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && query.isPlaceholderData) event.preventDefault();
  };
  const Icon = query.isFetching ? LoaderCircle : Search;
  return (
    <Command
      label="Search"
      shouldFilter={false}
      vimBindings={false}
      loop
      value={selected}
      onValueChange={(href) => !query.isPlaceholderData && setChosen({ text, href })}
      onKeyDown={holdEnter}
      className="flex max-h-[78vh] flex-col"
    >
      <div className="flex items-center gap-2.5 border-b px-4">
        <Icon aria-hidden className="size-4 shrink-0 text-muted" />
        <Command.Input
          value={text}
          onValueChange={onText}
          maxLength={MAX_SEARCH_LENGTH}
          placeholder="Paste an error, or type a name, host or fingerprint"
          className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-muted"
        />
      </div>
      {!wanted && <Examples />}
      {wanted && (
        <Loaded query={query}>
          {({ symptom }) =>
            symptom ? (
              <Diagnosis symptom={symptom} />
            ) : (
              hrefs.length === 0 && (
                <EmptyState icon={SearchX} title="Nothing matches">
                  No name in this scan holds that text, and it is not an error that trustmap knows.
                </EmptyState>
              )
            )
          }
        </Loaded>
      )}
      <Command.List label="Results" aria-busy={query.isFetching} className="min-h-0 overflow-y-auto outline-none">
        <Results sections={sections} onOpen={onOpen} />
      </Command.List>
      <p className="border-t px-4 py-2 text-xs text-muted">
        ↑↓ to choose, Enter to open, Esc to close. What you paste is not stored and stays out of the URL.
      </p>
    </Command>
  );
}
