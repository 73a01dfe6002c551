import type { ReactNode } from 'react';
import { request } from '@/components/data/request';
import { useScanStatus } from '@/components/data/scan-status';
import { useGlobalQuery } from '@/components/data/use-global-query';
import { ExportButton } from '@/components/export/export-button';
import { stampOfPart } from '@/components/export/stamp';
import { svgFile, svgToPng } from '@/components/export/svg-picture';
import { withQuery } from '@/lib/model/paths';
import type { GraphView } from '@/lib/views/graph/model';
import type { GraphState } from './graph-state';
import { GraphPicture } from './picture';
import { scopeOf, tally } from './tally';

/** A taller picture could not be read as a PNG, so the rest goes into further files. */
const ROWS_IN_A_PNG = 200;

export function GraphExports({ view, state }: { view: GraphView; state: GraphState }): ReactNode {
  const globalQuery = useGlobalQuery();
  const { lost } = useScanStatus();
  const { total, pageSize } = view.rows;
  // With the server gone, what is on screen can still be saved.
  const isAtHand = total <= pageSize || lost;
  const draw = async (stamp: string, rows: number, page = 1): Promise<Blob> => {
    const graph = isAtHand
      ? view
      : await request<GraphView>(withQuery('/graph', { ...globalQuery, ...state, page, rows }));
    return svgFile(<GraphPicture graph={graph} stamp={stamp} scope={scopeOf(graph, state)} focus={state.focus} />);
  };
  const drawPngs = async (stamp: string): Promise<Blob[]> => {
    const parts = isAtHand ? 1 : Math.ceil(total / ROWS_IN_A_PNG);
    const files: Blob[] = [];
    for (let part = 1; part <= parts; part++)
      files.push(await svgToPng(await draw(stampOfPart(stamp, part, parts), ROWS_IN_A_PNG, part)));
    return files;
  };
  return (
    <>
      <span role="status" className="mr-2 text-muted tabular-nums max-sm:w-full">
        {tally(view)}
      </span>
      <ExportButton name="graph" format="png" make={drawPngs} />
      <ExportButton name="graph" format="svg" make={async (stamp) => [await draw(stamp, total)]} />
    </>
  );
}
