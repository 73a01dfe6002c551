// Servers on loopback.
import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { createServer, type TlsOptions } from 'node:tls';
import type { TestCertificate } from './certificates';

export interface Listening {
  port: number;
  /** How many connections it has had. */
  connections(): number;
  close(): void;
}

/** Listens on a free port of a loopback address, and returns that port. */
export async function listen(server: Server, address = '127.0.0.1'): Promise<number> {
  await once(server.listen(0, address), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function onLoopback(server: Server): Promise<Listening> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  return {
    port: await listen(server),
    connections: () => sockets.length,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

type Chain = [TestCertificate, ...TestCertificate[]];

/** The options of a server that presents exactly this chain. */
export const presenting = (chain: Chain): TlsOptions => ({
  key: chain[0].keyPem,
  cert: chain.map(({ pem }) => pem).join('\n'),
  ciphers: 'DEFAULT:@SECLEVEL=0',
});

export const tlsServer = (chain: Chain, options: TlsOptions = {}): ReturnType<typeof createServer> =>
  createServer({ ...presenting(chain), ...options }, (socket) => socket.on('error', () => {}).resume());
