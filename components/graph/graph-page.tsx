'use client';

import { ReactFlowProvider } from '@xyflow/react';
import clsx from 'clsx';
import { ChevronLeft, ChevronRight, SearchX, Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Page } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import type { GraphNode, GraphView } from '@/lib/views/graph/model';
import { Canvas } from './canvas';
import { GraphExports } from './graph-exports';
import { useGraphState, type GraphState, type SetGraphState } from './graph-state';
import { Legend } from './legend';
import { PrintedGraph } from './printed-graph';
import { SidePanel } from './side-panel';
import { scopeOf } from './tally';
import { Toolbar } from './toolbar';
import { ZoomButtons } from './viewport-controls';

interface GraphProps {
  view: GraphView;
  state: GraphState;
  setState: SetGraphState;
}

function NothingDrawn({ view: { counts, focused }, state, setState }: GraphProps): ReactNode {
  if (counts.all === 0 && !state.focus) {
    return (
      <EmptyState icon={Waypoints} title="No connections">
        No webhook, APIService, Ingress or known client was found in what was read.
      </EmptyState>
    );
  }
  const unused = focused && Object.keys(focused.verdicts).length === 0;
  const gone = state.focus && !focused;
  const title = gone
    ? 'This scan has nothing with that id'
    : unused
      ? 'No known connection uses this certificate'
      : 'No connection matches';
  return (
    <EmptyState icon={SearchX} title={title}>
      {gone && <p>It may have been renewed or removed, or belong to another cluster.</p>}
      <Button className="mt-2" onClick={() => void setState(null)}>
        Show the whole graph
      </Button>
    </EmptyState>
  );
}

function Footer({ view, setState }: GraphProps): ReactNode {
  const { page, pageSize, total } = view.rows;
  const pages = Math.ceil(total / pageSize);
  const turnTo = (next: number) => () => void setState({ page: next });
  return (
    <footer className="flex items-center gap-2 max-sm:flex-wrap border-t py-1 pr-2 pl-4">
      <Legend />
      {pages > 1 && (
        <>
          <span className="whitespace-nowrap text-muted tabular-nums">
            Page {page} of {pages}
          </span>
          <Button icon={ChevronLeft} aria-label="Previous page" disabled={page === 1} onClick={turnTo(page - 1)} />
          <Button icon={ChevronRight} aria-label="Next page" disabled={page === pages} onClick={turnTo(page + 1)} />
        </>
      )}
      <ZoomButtons />
    </footer>
  );
}

function Workspace(props: GraphProps): ReactNode {
  const { view, state, setState } = props;
  const open = ({ opens }: GraphNode) => void setState({ group: null, page: null, ...opens });
  const close = () => void setState({ focus: null, group: null, page: null });
  return (
    <div className="relative min-h-96 flex-1 print:hidden" onKeyDown={({ key }) => key === 'Escape' && close()}>
      <div className="inset-0 -bottom-4 flex gap-3 max-lg:flex-col lg:absolute">
        <section
          className={clsx(
            'flex min-w-0 flex-col overflow-hidden rounded-lg border bg-surface lg:flex-1',
            view.rows.total > 2 ? 'max-lg:h-[max(30rem,65dvh)]' : 'max-sm:h-92 sm:max-lg:h-72',
          )}
        >
          {view.nodes.length === 0 ? (
            <NothingDrawn {...props} />
          ) : (
            <ReactFlowProvider>
              <Canvas graph={view} focus={state.focus} onOpen={open} />
              <Footer {...props} />
            </ReactFlowProvider>
          )}
        </section>
        {view.focused && <SidePanel detail={view.focused} onClose={close} />}
      </div>
    </div>
  );
}

export function GraphPage(): ReactNode {
  const [state, setState] = useGraphState();
  const query = useApi<GraphView>('/graph', state);
  const { data } = query;
  return (
    <Page
      wide
      whole="The graph's SVG and PNG have every row."
      title="Trust graph"
      actions={data && data.nodes.length > 0 && <GraphExports view={data} state={state} />}
    >
      <Toolbar view={data} state={state} setState={setState} />
      <Loaded query={query}>
        {(view) => (
          <>
            <Workspace view={view} state={state} setState={setState} />
            <PrintedGraph graph={view} scope={scopeOf(view, state)} focus={state.focus} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
