import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Posture } from '@/lib/posture';
import type { ScanStatus } from '@/lib/views/status';
import { freePort, waitFor } from '../lab/wait';

const PROGRAM = join(import.meta.dirname, '../../dist/trustmap.js');

/** The address, and later the status sentence or word of an outage. `/readyz` would not do: it can pass before desired state is read. */
const SCANNED = /^Dashboard: (http:\S+)\n[^]*\b(connections?|keeps trying)\b/m;

export interface Dashboard {
  url: string;
  pid: number;
  posture(): Promise<Posture>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Runs the built `trustmap` on a free port, with a state folder of its own, until its first scan has ended. */
export async function startDashboard(
  args: string[],
  port?: string,
  program = PROGRAM,
  limit?: number,
): Promise<Dashboard> {
  port ??= String(await freePort());
  const state = mkdtempSync(join(tmpdir(), 'trustmap-state-'));
  const child = spawn(process.execPath, [program, '--no-open', '--port', port, ...args], {
    // Both of its processes would parse the machine's extra CAs as they start.
    env: { ...process.env, XDG_STATE_HOME: state, NODE_EXTRA_CA_CERTS: undefined },
  });
  const closed = once(child, 'close');
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));

  async function stop(signal?: NodeJS.Signals): Promise<void> {
    child.kill(signal);
    await closed;
    rmSync(state, { recursive: true, force: true });
  }

  try {
    const url = await waitFor(
      'the first scan to end',
      () => {
        if (child.exitCode !== null)
          throw new Error(`trustmap exited with status ${child.exitCode}. Has \`npm run build\` been run?\n${log}`);
        return SCANNED.exec(log)?.[1];
      },
      limit,
    );
    return { url, pid: child.pid!, stop, posture: async () => (await fetch(`${url}/api/v1/posture`)).json() };
  } catch (error) {
    await stop();
    throw error;
  }
}

export interface FileDashboard extends Dashboard {
  args: string[];
  /** Replaces what the file holds. The dashboard sees it at its next scan. */
  write(objects: unknown[]): void;
}

/** A dashboard on a file of these objects, as the cluster `lab`. */
export async function startOnFile(file: string, objects: unknown[], flags: string[] = []): Promise<FileDashboard> {
  const write = (items: unknown[]) => writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const args = ['--from', `lab=${file}`, ...flags];
  write(objects);
  return { ...(await startDashboard(args)), args, write };
}

/** Makes a state folder whose store has this content, and gives the flag for it. */
export function storeHolding(folder: string, content: string | Buffer): string[] {
  mkdirSync(folder);
  writeFileSync(join(folder, 'history.sqlite'), content);
  return ['--data-dir', folder];
}

/** Scans again, and waits for a posture that differs. */
export async function rescan({ url }: Dashboard): Promise<void> {
  const ask = async (path: string, method = 'GET'): Promise<ScanStatus> =>
    (await fetch(`${url}/api/v1/${path}`, { method })).json();
  const before = await ask('rescan', 'POST');
  await waitFor('the scan to end', async () => {
    const { revision, progress } = await ask('status');
    return revision > before.revision && !progress;
  });
}
