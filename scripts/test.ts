// `npm test`: every check. A failure stops nothing, so one run shows all that is wrong.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import pLimit from 'p-limit';

/** These need no other program and have no time limit, so they take the time that the suites spend waiting. */
const CHECKS = ['lint:code', 'lint:layers', 'format:check', 'lint:unused', 'typecheck'];

/** These read the types that Next generates. */
const AFTER_BUILD = ['lint:unused', 'typecheck'];

/**
 * The unit suite fills the cache of transformed modules while the package is packed, and then computes beside the suites
 * that wait for servers. The browser suite is last, because it alone keeps two cores busy.
 */
const SUITES = ['test:unit', 'test:package', 'test:cluster', 'test:stacks', 'test:browser'];

/** One for each core of a small machine. The unit and browser suites use more cores by themselves. */
const SLOTS = 2;

/** kube-apiserver, helm and the other Go programs are short-lived here, and need not save memory. */
process.env.GOGC ??= '400';

const failed: string[] = [];

/** Output would interleave, so it is held back until the script ends. A check that passes has none worth showing. */
async function run(script: string): Promise<void> {
  const started = Date.now();
  const priority = CHECKS.includes(script) ? 'nice -n 19 ' : '';
  const child = spawn(`${priority}npm run --silent ${script}`, { shell: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const output: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.push(chunk));
  const [status] = await once(child, 'close');
  if (status !== 0) failed.push(script);
  if (status !== 0 || script.startsWith('test:')) process.stdout.write(Buffer.concat(output));
  console.log(`${status === 0 ? 'ok  ' : 'FAIL'} npm run ${script} (${Math.round((Date.now() - started) / 1000)} s)`);
}

const installed = run('test:tools');
const built = run('build:if-stale');
const checked = pLimit(SLOTS).map(CHECKS, async (script) => {
  if (AFTER_BUILD.includes(script)) await built;
  await run(script);
});
await Promise.all([installed, built]);
await Promise.all([checked, pLimit(SLOTS).map(SUITES, run)]);

console.log(failed.length > 0 ? `\nFailed: ${failed.join(', ')}` : '\nAll checks passed.');
process.exitCode = failed.length > 0 ? 1 : 0;
