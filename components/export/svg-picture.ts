import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { embeddedFonts } from './fonts';
import { newCanvas, pngOf } from './raster';

/** What the page's style sheet decides, and a file on its own must spell out. */
const THEMED = ['fill', 'stroke', 'font-family'];

/** XML has no way to write these, not even escaped, and one of them makes the whole file unreadable. */
const NOT_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function inlineTheme(svg: SVGSVGElement): void {
  const elements = [svg, ...svg.querySelectorAll('[class], [style]')];
  const styles = elements.map((element) => THEMED.map((name) => getComputedStyle(element).getPropertyValue(name)));
  elements.forEach((element, index) => {
    THEMED.forEach((name, position) => element.setAttribute(name, styles[index]?.[position] ?? ''));
    element.removeAttribute('class');
    element.removeAttribute('style');
  });
}

/** Draws an `<svg>` out of sight and gives it as a file, in the present theme, that refers to nothing outside itself. */
export async function svgFile(picture: ReactNode): Promise<Blob> {
  const fonts = await embeddedFonts();
  const stage = document.body.appendChild(Object.assign(document.createElement('div'), { hidden: true }));
  const root = createRoot(stage);
  try {
    flushSync(() => root.render(picture));
    const svg = stage.querySelector('svg');
    if (!svg) throw new Error('The picture is not an SVG.');
    inlineTheme(svg);
    const text = new XMLSerializer().serializeToString(svg).replace(NOT_XML, '\ufffd');
    return new Blob([text.replace(/<\/svg>$/, () => `<style>${fonts}</style></svg>`)], { type: 'image/svg+xml' });
  } finally {
    root.unmount();
    stage.remove();
  }
}

export async function svgToPng(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(await svg.text())}`;
  await image.decode();
  const context = newCanvas(image.width, image.height);
  context.drawImage(image, 0, 0);
  return pngOf(context.canvas);
}
