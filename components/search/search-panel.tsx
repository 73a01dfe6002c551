import { Command } from 'cmdk';
import { LoaderCircle, Search, SearchX } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { EmptyState, Loaded } from '@/components/ui/states';
import { MAX_SEARCH_LENGTH } from '@/lib/model/search';
import { figure } from '@/lib/text/words';
import { Diagnoses } from './diagnoses';
import { sectionsOf } from './entries';
import { Results } from './results';
import { useSearch } from './use-search';

const MOST_ROWS = 4;

const EXAMPLES = [
  ['A log or a stack trace', 'x509: certificate signed by unknown authority'],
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
  const rows = wanted.split('\n', MOST_ROWS).length;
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
      <div className="flex shrink-0 gap-2.5 border-b py-3 pl-4">
        <Icon aria-hidden className="mt-1 size-4 shrink-0 text-muted" />
        <Command.Input asChild value={text} onValueChange={onText} maxLength={MAX_SEARCH_LENGTH}>
          <textarea
            rows={rows}
            wrap="off"
            placeholder="An error, log, name, host or fingerprint"
            className={`min-w-0 flex-1 resize-none outline-none placeholder:text-muted ${rows > 1 ? 'font-mono text-xs/6' : 'mr-4 overflow-hidden text-base/6'}`}
          />
        </Command.Input>
      </div>
      {text.length >= MAX_SEARCH_LENGTH && (
        <p role="alert" className="border-b px-4 py-2">
          Only the first {figure(MAX_SEARCH_LENGTH)} characters were taken.{' '}
          <span className="name">trustmap explain</span> reads a log of any length.
        </p>
      )}
      {!wanted && <Examples />}
      {wanted && (
        <Loaded query={query}>
          {({ errors }) =>
            errors ? (
              <Diagnoses errors={errors} isLog={rows > 1} />
            ) : (
              hrefs.length === 0 && (
                <EmptyState icon={SearchX} title="Nothing matches">
                  No name in this scan holds that text, and it holds no TLS error that trustmap knows.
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
