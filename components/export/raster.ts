/** Sharp on a dense screen and in a slide. */
export const PIXEL_RATIO = 2;

export function pngOf(canvas: HTMLCanvasElement): Promise<Blob> {
  return new Promise((resolve, reject) => {
    canvas.toBlob((png) => (png ? resolve(png) : reject(new Error('The picture is too large.'))), 'image/png');
  });
}

/** A canvas of this size in CSS pixels, ready to be drawn on in them. */
export function newCanvas(width: number, height: number): CanvasRenderingContext2D {
  const size = { width: width * PIXEL_RATIO, height: height * PIXEL_RATIO };
  const context = Object.assign(document.createElement('canvas'), size).getContext('2d');
  if (!context) throw new Error('The browser gave no canvas.');
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  return context;
}
