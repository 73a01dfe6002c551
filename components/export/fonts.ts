const URL_IN_CSS = /url\("?([^")]+)"?\)/;

function dataUrlOf(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

async function embed({ cssText, parentStyleSheet }: CSSFontFaceRule): Promise<string> {
  const path = URL_IN_CSS.exec(cssText)?.[1];
  if (!path) return cssText;
  // The browser's cache still has the fonts when the port-forward is gone.
  const response = await fetch(new URL(path, parentStyleSheet?.href ?? location.href), { cache: 'force-cache' });
  return cssText.replace(URL_IN_CSS, `url(${await dataUrlOf(await response.blob())})`);
}

/**
 * The dashboard's `@font-face` rules with their files inside. html-to-image would find the files by way of a `<base>`
 * element, which the Content-Security-Policy forbids.
 */
export async function embeddedFonts(): Promise<string> {
  // A browser extension's sheet cannot be read.
  const own = [...document.styleSheets].filter(({ href }) => href?.startsWith(`${location.origin}/`));
  const faces = own.flatMap(({ cssRules }) => [...cssRules]).filter((rule) => rule instanceof CSSFontFaceRule);
  return (await Promise.all(faces.map(embed))).join('\n');
}
