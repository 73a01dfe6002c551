import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';

export async function exported(page: Page, format: 'PNG' | 'SVG'): Promise<{ name: string; bytes: Buffer }> {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: `Export as ${format}` }).click(),
  ]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

interface DryRun {
  /** The names of the files. */
  files: string[];
  /** The text of each page or graph that was handed over to be drawn. */
  pictures: { text: string; connections: number; buttons: number; rendering?: string }[];
  /** The lines that were written on the canvases. */
  lines: string;
}

/** Drawing a tall picture takes seconds, so this exports a PNG with nothing drawn, and tells what would have been. */
export async function exportedDry(page: Page, files = 1): Promise<DryRun> {
  const seen = await page.evaluateHandle(() => {
    const seen: Omit<DryRun, 'files'> = { pictures: [], lines: '' };
    XMLSerializer.prototype.serializeToString = (picture) => {
      const count = (selector: string) => (picture as Element).querySelectorAll(selector).length;
      const [connections, buttons] = [count('[aria-label=Connections] tbody tr'), count('button')];
      const rendering = (picture as Element).querySelector('h1')?.style.textRendering.toLowerCase();
      seen.pictures.push({ text: picture.textContent ?? '', connections, buttons, rendering });
      return '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>';
    };
    Object.assign(CanvasRenderingContext2D.prototype, {
      fillText: (text: string) => (seen.lines += `${text}\n`),
      fillRect() {},
      drawImage() {},
    });
    HTMLCanvasElement.prototype.toBlob = (done) => done(new Blob());
    return seen;
  });
  const names: string[] = [];
  await Promise.all([
    page.waitForEvent('download', (download) => names.push(download.suggestedFilename()) === files),
    page.getByRole('button', { name: 'Export as PNG' }).click(),
  ]);
  return { files: names.sort(), ...(await seen.jsonValue()) };
}

/** The size of a PNG in CSS pixels, and how many of its pixels have each colour, in all or between two heights. */
export function measurePng(page: Page, png: Buffer, colours: string[], [top, bottom] = [0, Infinity]) {
  return page.evaluate(
    async ({ base64, colours, top, bottom }) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, top * 2, image.width, Math.min(image.height, bottom * 2) - top * 2);
      const pixels = new DataView(data.buffer);
      const counts = colours.map((colour) => {
        const wanted = parseInt(`${colour.slice(1)}ff`, 16);
        let count = 0;
        for (let offset = 0; offset < data.length; offset += 4) if (pixels.getUint32(offset) === wanted) count++;
        return count;
      });
      return { width: image.width / 2, height: image.height / 2, counts };
    },
    { base64: png.toString('base64'), colours, top, bottom },
  );
}

/** An SVG file as an XML parser reads it. */
export function readSvg(page: Page, svg: Buffer) {
  return page.evaluate((source) => {
    const root = new DOMParser().parseFromString(source, 'image/svg+xml').documentElement;
    return {
      size: ['width', 'height'].map((side) => Number(root.getAttribute(side))),
      tags: [...new Set([...root.querySelectorAll('*')].map(({ tagName }) => tagName))],
      text: [...root.querySelectorAll('text')].map(({ textContent }) => textContent).join('\n'),
    };
  }, svg.toString());
}
