import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Posture } from '@/lib/model/posture';
import { waitFor } from '../lab/wait';

const PROGRAM = join(import.meta.dirname, '../../dist/trustmap.js');

export interface Dashboard {
  url: string;
  pid: number;
  posture(): Promise<Posture>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Runs the built `trustmap` on a free port, with a state folder of its own, until its first scan has ended. */
export async function startDashboard(args: string[], port = '0'): Promise<Dashboard> {
  const state = mkdtempSync(join(tmpdir(), 'trustmap-state-'));
  const child = spawn(process.execPath, [PROGRAM, '--no-open', '--port', port, ...args], {
    env: { ...process.env, XDG_STATE_HOME: state },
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
    const url = await waitFor('the dashboard to be ready', async () => {
      if (child.exitCode !== null) throw new Error(`trustmap exited. Has \`npm run build\` been run?\n${log}`);
      const announced = /Dashboard: (http:\S+)/.exec(log)?.[1];
      return announced && (await fetch(`${announced}/readyz`)).ok ? announced : undefined;
    });
    return { url, pid: child.pid!, stop, posture: async () => (await fetch(`${url}/api/v1/posture`)).json() };
  } catch (error) {
    await stop();
    throw error;
  }
}
