import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '@/test/servers';

/** The first truthy result of `attempt`, which is tried until then. */
export async function waitFor<T>(what: string, attempt: () => T | Promise<T>, limit = 60_000): Promise<NonNullable<T>> {
  for (const end = Date.now() + limit; Date.now() < end; await sleep(50)) {
    const result = await attempt();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(servers.map((server) => listen(server)));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
