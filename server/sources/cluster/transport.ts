// The library's requests open a connection each and drop the fields that its models lack. Its Watch passes over lines
// that it cannot parse, and its informer reads only a list's first page and keeps whole objects, private keys included.
import { setMaxListeners } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { isRecord } from '@/lib/collections';
import { isGzip } from '@/lib/inventory/manifests/encoding';
import { parseJson } from '@/lib/text/json';
import { readAtMost } from '@/server/read-stream';
import { errorCode } from '@/server/system-error';
import { Credentials } from './credentials';
import { ApiServerError, asApiError, networkError, statusError } from './errors';
import { isProtobuf, parseProtobuf, PROTOBUF } from './protobuf';
import { proxyFor } from './proxy';
import type { ApiServerTarget } from './target';
import { backOff, TIMING, type Timing } from './timing';

const MEGABYTE = 1 << 20;
/** After gunzip. A page past it is asked for again in smaller pieces. */
const LARGEST_BODY = 64 * MEGABYTE;
const MOST_TRIES = 6;
const NEWLINE = 0x0a;
const SPARE_CHUNK = 16 * 1024;

export interface Call {
  signal: AbortSignal;
  /** How long the server may say nothing. */
  silence: number;
  /** A server or proxy may still answer in JSON. */
  prefersProtobuf?: boolean;
}

const tooLarge = (): ApiServerError =>
  new ApiServerError('too-large', `an answer is larger than ${LARGEST_BODY / MEGABYTE} MB`);

/** On another thread, and in one step: a stream would wait behind the intake of other pages for each chunk. */
async function unpacked(bytes: Buffer): Promise<Buffer> {
  if (bytes.length < 4 || !isGzip(bytes)) return bytes;
  try {
    // gzip ends with the unpacked size. A chunk that holds it all spares a copy.
    const chunkSize = Math.min(bytes.readUInt32LE(bytes.length - 4), LARGEST_BODY) + SPARE_CHUNK;
    return await promisify(gunzip)(bytes, { chunkSize, maxOutputLength: LARGEST_BODY });
  } catch (error) {
    throw errorCode(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : networkError(error);
  }
}

async function readAll(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const bytes = await readAtMost(body, LARGEST_BODY);
  if (!bytes) throw tooLarge();
  return unpacked(bytes);
}

function parseObject(bytes: Buffer): Record<string, unknown> | undefined {
  const value = isProtobuf(bytes) ? parseProtobuf(bytes) : parseJson(bytes.toString());
  return isRecord(value) ? value : undefined;
}

function expectObject(bytes: Buffer): Record<string, unknown> {
  const object = parseObject(bytes);
  if (!object) throw new ApiServerError('server', 'the answer is not JSON or protobuf from a Kubernetes API server');
  return object;
}

/** How long to wait before trying again, if that could help. */
function retryDelay({ details: { status, code, retryAfter } }: ApiServerError, tries: number, timing: Timing) {
  // A kept connection may have been closed by the other side a moment ago.
  if (code === 'ECONNRESET' || code === 'EPIPE') return tries < 3 ? 0 : undefined;
  if (status === 429 || retryAfter) return tries < MOST_TRIES ? backOff(tries, timing, retryAfter) : undefined;
  return tries === 1 && (status === 502 || status === 503) ? backOff(tries, timing) : undefined;
}

/** Authenticated GET requests to one API server, over kept connections. Failures are `ApiError`s. */
export class Transport {
  readonly proxy: URL | undefined;
  readonly credentials: Credentials;

  constructor(
    readonly target: ApiServerTarget,
    readonly timing = TIMING,
  ) {
    this.proxy = proxyFor(target.server, target.cluster.proxyUrl, process.env);
    this.credentials = new Credentials(target, this.proxy, timing.list);
  }

  /** Waits and tries again when the server asks for that. */
  async json(path: string, call: Call): Promise<Record<string, unknown>> {
    const encoding = this.target.cluster.disableCompression ? 'identity' : 'gzip';
    const giveUpAt = Date.now() + 2 * this.timing.poll;
    for (let tries = 1; ; tries++) {
      try {
        return expectObject(await readAll(this.body(path, call, encoding)));
      } catch (error) {
        const delay = retryDelay(asApiError(error), tries, this.timing);
        if (delay === undefined || Date.now() + delay > giveUpAt) throw error;
        await sleep(delay, undefined, { signal: call.signal });
      }
    }
  }

  /** The objects of a response that has one on each line, as they arrive. */
  async *lines(path: string, call: Call): AsyncGenerator<Record<string, unknown>> {
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of this.body(path, call, 'identity')) {
      rest = Buffer.concat([rest, chunk]);
      for (let end; (end = rest.indexOf(NEWLINE)) >= 0; rest = rest.subarray(end + 1)) {
        if (end > 0) yield expectObject(rest.subarray(0, end));
      }
      if (rest.length > LARGEST_BODY) throw tooLarge();
    }
  }

  private async *body(path: string, call: Call, encoding: 'gzip' | 'identity'): AsyncGenerator<Buffer> {
    setMaxListeners(0, call.signal);
    const accepted = call.prefersProtobuf ? `${PROTOBUF}, application/json` : 'application/json';
    for (let isRenewed = false; ; isRenewed = true) {
      const options = await this.credentials.current(call.signal);
      try {
        const headers = { ...options.headers, Accept: accepted, 'Accept-Encoding': encoding };
        return yield* this.exchange(path, { ...options, headers }, call);
      } catch (error) {
        if (isRenewed || asApiError(error).details.status !== 401) throw error;
        this.credentials.refuse(options);
      }
    }
  }

  private async *exchange(path: string, options: RequestOptions, { signal, silence }: Call): AsyncGenerator<Buffer> {
    signal.throwIfAborted();
    const { server } = this.target;
    const ended = new AbortController();
    const end = () => ended.abort();
    const timer = setTimeout(end, silence);
    signal.addEventListener('abort', end);
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const send = server.startsWith('https:') ? httpsRequest : httpRequest;
        // A request that still waits for a proxy's tunnel reports no error when it is aborted.
        ended.signal.addEventListener('abort', reject);
        send(server + path, { ...options, signal: ended.signal }, resolve)
          .on('error', reject)
          .end();
      });
      const { statusCode = 0, headers } = response;
      if (statusCode !== 200)
        throw statusError(statusCode, parseObject(await readAll(response)), headers['retry-after']);
      for await (const chunk of response) {
        timer.refresh();
        yield chunk;
      }
    } catch (error) {
      signal.throwIfAborted();
      if (ended.signal.aborted)
        throw new ApiServerError('network', `it timed out after ${Math.round(silence / 1000)} s`, { isSilence: true });
      throw networkError(error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
    }
  }
}
