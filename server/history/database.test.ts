import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { folderWith } from '@/test/folder';
import { Database } from './database';

const ROWS = 200;

/** Commits batches for ever, and prints the name of each once it is committed. */
const WRITER = `
  import { writeSync } from 'node:fs';
  import { Database } from ${JSON.stringify(join(import.meta.dirname, 'database.ts'))};
  const database = await Database.open(process.argv[1]);
  for (let round = 0; ; round++) {
    const batch = process.pid + '-' + round;
    database.write(() => {
      for (let row = 0; row < ${ROWS}; row++) database.run('INSERT INTO sights VALUES (?, ?)', batch + '/' + row, batch);
    });
    writeSync(1, batch + '\\n');
  }`;

async function writeUntilKilled(file: string, batches: number): Promise<string[]> {
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', WRITER, file], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const committed: string[] = [];
  for await (const line of createInterface(child.stdout)) if (committed.push(line) === batches) child.kill('SIGKILL');
  expect(await closed).toEqual([null, 'SIGKILL']);
  return committed;
}

test('writers that share a new file and are killed lose no commit, and leave none half done', async () => {
  const file = join(folderWith(), 'history.sqlite');
  const committed = (await Promise.all([3, 7, 12].map((batches) => writeUntilKilled(file, batches)))).flat();
  const database = await Database.open(file);
  const stored = database.all<{ sight: string; n: number }>('SELECT sight, count(*) AS n FROM sights GROUP BY sight');
  database.close();
  expect(stored.map(({ sight }) => sight)).toEqual(expect.arrayContaining(committed));
  expect(stored.filter(({ n }) => n !== ROWS)).toEqual([]);
}, 60_000);
