import { evaluate } from '@/lib/evaluate';
import { inventoryTable } from '@/lib/report/inventory';
import { inventoryCsv } from '@/lib/report/inventory-csv';
import { jsonPieces } from '@/lib/report/json';
import { count } from '@/lib/text/words';
import { inventoryOf } from '@/lib/views/inventory';
import { firstScan } from './first-scan';
import { openScanner } from './open-scanner';
import type { Settings } from './options';
import { checkOwners } from './owners';
import { outputTerminal, print, say } from './terminal';
import { tuneForOneScan } from './tuning';

const judge: typeof evaluate = (evaluation) => evaluate({ ...evaluation, listsHoldings: true });

/** `trustmap inventory`. Returns the exit status. */
export async function inventory(settings: Settings): Promise<number> {
  tuneForOneScan();
  const { owner, renewed } = settings;
  // The command has an `--output` of its own, with other values.
  const output: string = settings.output;
  const posture = await firstScan(await openScanner(settings, { live: false, judge }));
  checkOwners(posture, owner);
  const document = inventoryOf(posture, { owner, renewed });
  const terminal = outputTerminal();
  if (output === 'table') await print(inventoryTable(document, { terminal }));
  else await print(output === 'csv' ? inventoryCsv(document) : jsonPieces(document));
  if (output !== 'table' && posture.gaps.length > 0)
    say(`trustmap: the inventory may be incomplete: the scan has ${count(posture.gaps.length, 'gap')}`);
  return 0;
}
