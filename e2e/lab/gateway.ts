import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { Agent, request } from 'node:https';
import { listen } from '@/test/servers';
import type { Lab } from './lab';

export interface Exchange {
  url: URL;
  /** Of the request. They are passed on as `before` leaves them. */
  headers: IncomingHttpHeaders;
  response: ServerResponse;
  status?: number;
  encoding?: string;
  type?: string;
  /** Passes on no more of the answer, and leaves the connection open. */
  freeze(): void;
}

export type Gateway = Awaited<ReturnType<typeof startGateway>>;

export const isWatch = ({ url }: Exchange) => url.searchParams.has('watch');

/** Stands in front of the lab as `kubectl proxy` does, so that a test can see, hold up and cut requests. */
export async function startGateway(lab: Lab) {
  const agent = new Agent({ ca: lab.ca.pem, keepAlive: true });
  const server = createServer(async ({ url = '', headers }, response) => {
    const exchange: Exchange = { url: new URL(url, lab.server), headers, response, freeze: () => {} };
    gateway.exchanges.push(exchange);
    await gateway.before?.(exchange);
    if (response.headersSent) return;
    const options = { agent, headers: { ...headers, authorization: `Bearer ${lab.token}` } };
    const upstream = request(lab.server + url, options, (answer) => {
      exchange.status = answer.statusCode;
      exchange.encoding = answer.headers['content-encoding'];
      exchange.type = answer.headers['content-type'];
      exchange.freeze = () => answer.unpipe(response);
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    upstream.on('error', () => response.destroy()).end();
    response.on('close', () => response.writableFinished || upstream.destroy());
  });
  const address = `http://127.0.0.1:${await listen(server)}`;
  const gateway = {
    address,
    kubeconfig: lab.writeKubeconfig({ user: {}, cluster: { server: address } }),
    exchanges: [] as Exchange[],
    /** Runs before each request is passed on, and may answer it instead. */
    before: undefined as ((exchange: Exchange) => unknown) | undefined,
    of: (plural: string): Exchange[] => gateway.exchanges.filter(({ url }) => url.pathname.endsWith(`/${plural}`)),
    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
  return gateway;
}
