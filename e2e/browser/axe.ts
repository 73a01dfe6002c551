import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';

const library = createRequire(import.meta.url).resolve('@axe-core/playwright');
const SOURCE = readFileSync(createRequire(library).resolve('axe-core/axe.min.js'), 'utf8');

/** AxeBuilder would send a page over a megabyte of script, twice for each analysis. This loads it once for a document. */
class LoadedOnce extends AxeBuilder {
  constructor(private readonly tab: Page) {
    super({ page: tab, axeSource: 'undefined' });
  }

  override async analyze() {
    if (!(await this.tab.evaluate(() => 'axe' in window))) await this.tab.evaluate(`${SOURCE};undefined`);
    return super.analyze();
  }
}

/** Describing every node that passes would take most of the time, and only pages with frames need axe's second tab. */
export const axe = (page: Page): AxeBuilder =>
  new LoadedOnce(page).options({ resultTypes: ['violations'] }).setLegacyMode();

/** Marks each row or item that has no look, down to the colours of its parts, that an earlier one of its list lacks. */
function markRepeats(): void {
  const looksOf = (element: Element, above = ''): string[] => {
    const { color, background, opacity, font, position } = getComputedStyle(element);
    const hasText = [...element.childNodes].some((node) => node instanceof Text && /[\p{L}\d]{2}/u.test(node.data));
    const look = [above, color, background, opacity, font, position, element.checkVisibility(), hasText].join('|');
    return [look, ...[...element.children].flatMap((child) => looksOf(child, look))];
  };
  for (const list of document.querySelectorAll('tbody, ul, ol')) {
    const seen = new Set<string>();
    for (const row of list.children) {
      const before = seen.size;
      for (const look of looksOf(row)) seen.add(look);
      row.toggleAttribute('data-repeats', seen.size === before);
    }
  }
}

/** The rule on contrast takes longer than all the others together, so it is spared the rows that look like earlier ones. */
export async function poorContrasts(page: Page) {
  await page.evaluate(markRepeats);
  return (await axe(page).withRules('color-contrast').exclude('[data-repeats]').analyze()).violations;
}
