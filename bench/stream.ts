import { EventEmitter, once } from 'node:events';
import { get } from 'node:http';
import { createInterface } from 'node:readline';

/** Opens a dashboard's event stream, and emits `change` whenever a page would fetch its view again. */
export async function openStream(url: string) {
  const request = get(`${url}/api/v1/events`, { agent: false });
  const [response] = await once(request, 'response');
  const changes = new EventEmitter();
  let seen: string | undefined;
  const lines = createInterface(response).on('line', (line) => {
    if (!line.startsWith('data: ')) return;
    const { revision, scannedAt } = JSON.parse(line.slice('data: '.length));
    const now = `${revision} ${scannedAt}`;
    if (now !== seen) changes.emit(seen === undefined ? 'open' : 'change');
    seen = now;
  });
  await once(changes, 'open');
  function close(): void {
    lines.close();
    response.destroy();
  }
  return { changes, close };
}

/** Fetches a whole answer, which must be a success. */
export async function download(url: string): Promise<void> {
  const response = await fetch(url);
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
}
