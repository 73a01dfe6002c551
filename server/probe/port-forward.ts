// One TCP stream to a pod, over the API server's WebSocket port-forward.
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { WebSocket, type ClientOptions } from 'ws';
import type { Ref } from '@/lib/model/ref';
import { listOf } from '@/lib/text/words';
import { networkError, oneLine } from '@/server/sources/cluster/errors';
import type { Transport } from '@/server/sources/cluster/transport';
import { PORT_FORWARD_RULE } from './rbac';
import { NotDialled, skipped, type Skipped } from './route';

/** Each message starts with its channel. The first on each channel holds only the port. */
const PROTOCOL = 'v4.channel.k8s.io';
const DATA = 0;
const LARGEST_MESSAGE = 1 << 20;

const FROM_INSIDE = 'Probe from inside the cluster';

function refusal(status: number | undefined): Skipped {
  if (status !== 403) return skipped(`the API server answered the port-forward with status ${status}`, FROM_INSIDE);
  const { verbs, resources } = PORT_FORWARD_RULE;
  return skipped('port-forward is forbidden', `Let trustmap ${listOf(verbs)} ${listOf(resources)}`);
}

/** A container runtime's error is a long chain of causes, of which only the end says anything. */
const forwardingError = (text: string): Error =>
  new Error(
    text.includes('connection refused')
      ? "nothing listens on that port of the pod's loopback"
      : `the port-forward failed: ${oneLine(text)}`,
  );

function streamOver(socket: WebSocket): Duplex {
  const stream = new Duplex({
    read() {},
    write: (chunk: Buffer, _encoding, done) => socket.send(Buffer.concat([Buffer.of(DATA), chunk]), () => done()),
    destroy(error, done) {
      socket.terminate();
      done(error);
    },
  });
  const opened = new Set<number | undefined>();
  socket.on('message', (message: Buffer) => {
    const [channel] = message;
    const payload = message.subarray(opened.has(channel) ? 1 : 3);
    opened.add(channel);
    if (payload.length === 0) return;
    if (channel === DATA) stream.push(payload);
    else stream.destroy(forwardingError(payload.toString()));
  });
  socket.on('close', () => stream.push(null));
  // The pod's refusal can come in the same packet as the upgrade, before anybody listens. `errored` keeps it.
  return stream.on('error', () => {});
}

/** Whatever goes wrong before the stream is open says nothing about the pod, and so is a NotDialled. */
export async function forwardTo(transport: Transport, pod: Ref, port: number, signal: AbortSignal): Promise<Duplex> {
  const [namespace, name] = [pod.namespace ?? '', pod.name].map(encodeURIComponent);
  const url = `${transport.target.server}/api/v1/namespaces/${namespace}/pods/${name}/portforward?ports=${port}`;
  let stream: Duplex | undefined;
  let refused: Skipped | undefined;
  try {
    const options = (await transport.requestOptions(signal)) as ClientOptions;
    const socket = new WebSocket(url, PROTOCOL, { ...options, maxPayload: LARGEST_MESSAGE, perMessageDeflate: false });
    stream = streamOver(socket);
    socket.on('error', () => stream?.push(null));
    socket.on('unexpected-response', (_request, { statusCode }) => {
      refused = refusal(statusCode);
      socket.terminate();
    });
    await once(socket, 'open', { signal });
    return stream;
  } catch (error) {
    stream?.destroy();
    const cause = signal.aborted ? 'it timed out' : networkError(error).message;
    throw new NotDialled(refused ?? skipped(`the port-forward did not open: ${cause}`, FROM_INSIDE));
  }
}
