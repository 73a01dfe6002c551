import type { ReactNode } from 'react';
import { clipEnd } from '@/lib/text/fit';
import { layOut, NODE_HEIGHT, rowTop } from '@/lib/views/graph/layout';
import type { Graph } from '@/lib/views/graph/model';
import { EdgeShape } from './edge-shape';
import { LEGEND_WIDTH, PictureLegend } from './legend';
import { isFocused } from './looks';
import { NodeShape } from './node-shape';

const WIDTH = 1680;
const HEAD = 96;
const FOOT = 40;

/** Cuts just above a row's marks. The first row keeps the scope, but not the title and stamp, which a printed page has already. */
const cutAbove = (row: number): number => (row === 0 ? 50 : HEAD + rowTop(row) - 11);

interface PictureProps {
  graph: Graph;
  stamp: string;
  scope: string;
  /** The node with this focus is ringed, as on the page. */
  focus: string;
  /** Makes it as narrow as can be read, and shows only the rows from `from` up to `to`. */
  sheet?: { from: number; to?: number };
}

/** The whole graph as one picture that explains itself, whatever part of it the page has in view. */
export function GraphPicture({ graph, stamp, scope, focus, sheet }: PictureProps): ReactNode {
  const { nodes, edges, columns, ...size } = layOut(graph, sheet ? 0 : WIDTH);
  const [width, height] = [Math.max(size.width, LEGEND_WIDTH + 32), HEAD + size.height + FOOT];
  const [top, bottom] = [sheet ? cutAbove(sheet.from) : 0, sheet?.to ? cutAbove(sheet.to) : height];
  const most = Math.floor(width / 7);
  return (
    <svg width={width} height={bottom - top} viewBox={`0 ${top} ${width} ${bottom - top}`} className="font-sans">
      <rect width={width} height={height} className="fill-surface" />
      <text x={16} y={26} fontSize={16} fontWeight={600} className="fill-ink">
        Trust graph
      </text>
      <text x={16} y={46} fontSize={12} className="fill-ink">
        {stamp}
      </text>
      <text x={16} y={63} fontSize={12} className="fill-muted">
        {clipEnd(scope, most)}
      </text>
      <g transform={`translate(0 ${HEAD})`}>
        {columns.map(({ heading, x }) => (
          <text key={heading} x={x} y={-4} fontSize={12} fontWeight={500} className="fill-muted">
            {heading}
          </text>
        ))}
        {edges.map((edge, index) => (
          <EdgeShape key={index} edge={edge} />
        ))}
        {nodes.map((node) => (
          <g key={node.id} transform={`translate(${node.x} ${node.y})`}>
            {isFocused(node, focus) && (
              <rect
                x={-3}
                y={-3}
                width={node.width + 6}
                height={NODE_HEIGHT + 6}
                rx={node.verdict ? 15 : 9}
                strokeWidth={2}
                className="fill-none stroke-ink"
              >
                <title>Focus</title>
              </rect>
            )}
            <NodeShape node={node} />
          </g>
        ))}
      </g>
      <g transform={`translate(16 ${height - FOOT + 6})`}>
        <PictureLegend />
      </g>
    </svg>
  );
}
