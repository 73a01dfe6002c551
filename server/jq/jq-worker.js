// Plain JavaScript, so that Node can start it from the source tree as well as from the bundle.
import { workerData } from 'node:worker_threads';
import { loadJq } from 'jq-wasm/inline';

/** @type {{ port: import('node:worker_threads').MessagePort; answered: Int32Array }} */
const { port, answered } = workerData;

/** @param {unknown} message */
function answer(message) {
  port.postMessage(message);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

const jq = await loadJq();
port.on('message', (/** @type {{ program: string; json: string }} */ { program, json }) => {
  try {
    const { stdout, exitCode } = jq.raw(json, program, ['-c']);
    answer({ stdout, exitCode });
  } catch {
    answer({ crashed: true });
  }
});
answer({});
