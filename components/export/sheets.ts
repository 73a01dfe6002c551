import { newCanvas, pngOf, TALLEST } from './raster';
import { stampOfPart } from './stamp';
import { sheetsOf, textRows, type TextList, type TextRow } from './text-rows';

export interface PagePicture {
  canvas: HTMLCanvasElement;
  width: number;
  height: number;
  /** Where its content starts. */
  margin: number;
}

const LINE = 18;
/** Of Geist Mono at 12 px. */
const CHARACTER_WIDTH = 7.2;
/** Lines of text get this much room, however narrow the window is. */
const TEXT_WIDTH = 720;
/** Kept free of text on a sheet, for its stamp and its margins. */
const SPARE_LINES = 8;

function stampLines(stamp: string, width: number): string[] {
  const lines: string[] = [];
  for (const part of stamp.split(' · ')) {
    const last = lines.at(-1);
    if (last && (last.length + part.length + 3) * CHARACTER_WIDTH <= width) lines.splice(-1, 1, `${last} · ${part}`);
    else lines.push(part);
  }
  return lines;
}

interface Sheet {
  stamp: string;
  width: number;
  margin: number;
  picture?: PagePicture;
  rows: TextRow[];
}

function drawSheet({ stamp, width, margin, picture, rows }: Sheet): Promise<Blob> {
  const style = getComputedStyle(document.body);
  const room = width - 2 * margin;
  const head = stampLines(stamp, room);
  const pictureTop = (head.length + 1) * LINE;
  const rowsTop = pictureTop + (picture?.height ?? LINE);
  const height = rowsTop + (rows.length > 0 ? (rows.length + 1) * LINE : 0);

  const context = newCanvas(width, height);
  context.fillStyle = style.backgroundColor;
  context.fillRect(0, 0, width, height);
  if (picture) context.drawImage(picture.canvas, 0, pictureTop, picture.width, picture.height);
  context.fillStyle = style.color;
  context.font = `13px ${style.fontFamily}`;
  head.forEach((line, index) => context.fillText(line, margin, (index + 1.5) * LINE, room));
  const mono = `12px ${style.getPropertyValue('--font-geist-mono')}, monospace`;
  rows.forEach(({ text, isHeading }, index) => {
    context.font = isHeading ? `600 13px ${style.fontFamily}` : mono;
    context.fillText(text, margin, rowsTop + index * LINE, room);
  });
  return pngOf(context.canvas);
}

/** The page's picture with the lists under it. What one canvas cannot hold goes on further sheets. */
export async function drawSheets(picture: PagePicture, lists: TextList[], stamp: string): Promise<Blob[]> {
  const { margin } = picture;
  const width = lists.some(({ lines }) => lines.length > 0) ? Math.max(picture.width, TEXT_WIDTH) : picture.width;
  const rows = lists.flatMap((list) => textRows(list, Math.floor((width - 2 * margin) / CHARACTER_WIDTH)));
  const most = Math.floor(TALLEST / LINE) - SPARE_LINES;
  const sheets = sheetsOf(rows, Math.max(0, most - Math.ceil(picture.height / LINE)), most);
  const files: Blob[] = [];
  for (const [index, part] of sheets.entries()) {
    const label = stampOfPart(stamp, index + 1, sheets.length);
    files.push(
      await drawSheet({ stamp: label, width, margin, picture: index === 0 ? picture : undefined, rows: part }),
    );
  }
  return files;
}
