import { useEffect, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { Graph } from '@/lib/views/graph/model';
import { GraphPicture } from './picture';

/** The canvas would print only what is in view. This has every row, and is drawn only while the page prints. */
export function PrintedGraph({ graph, scope }: { graph: Graph; scope: string }): ReactNode {
  const [printing, setPrinting] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // The browser lays the page out as soon as the handler returns.
    addEventListener('beforeprint', () => flushSync(() => setPrinting(true)), listening);
    addEventListener('afterprint', () => setPrinting(false), listening);
    return () => listening.abort();
  }, []);
  if (!printing) return null;
  return (
    <figure className="hidden print:block [&>svg]:h-auto [&>svg]:max-h-[80vh] [&>svg]:w-full">
      <GraphPicture graph={graph} stamp="" scope={scope} />
    </figure>
  );
}
