import { useEffect, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { GraphView } from '@/lib/views/graph/model';
import { GraphPicture } from './picture';

/** A picture cannot break across pages, so it is printed in parts that fit even a page in landscape. */
const ROWS_A_SHEET = 5;

/** The canvas would print only what is in view. This has every row of the graph's page, and is drawn only while the page prints. */
export function PrintedGraph({ graph, scope, focus }: { graph: GraphView; scope: string; focus: string }): ReactNode {
  const [printing, setPrinting] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // The browser lays the page out as soon as the handler returns.
    addEventListener('beforeprint', () => flushSync(() => setPrinting(true)), listening);
    addEventListener('afterprint', () => setPrinting(false), listening);
    return () => listening.abort();
  }, []);
  if (!printing) return null;
  const lastRow = Math.max(0, ...graph.nodes.map(({ row }) => row));
  const starts = Array.from({ length: Math.floor(lastRow / ROWS_A_SHEET) + 1 }, (_, index) => index * ROWS_A_SHEET);
  return (
    <figure
      data-cut={graph.rows.total > graph.rows.pageSize || undefined}
      className="hidden print:block [&>svg]:h-auto [&>svg]:w-full"
    >
      {starts.map((from, index) => (
        <GraphPicture
          key={from}
          graph={graph}
          stamp=""
          scope={scope}
          focus={focus}
          sheet={{ from, to: starts[index + 1] }}
        />
      ))}
    </figure>
  );
}
