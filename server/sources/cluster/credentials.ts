import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, type ConnectionOptions } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { MINUTE } from '@/lib/text/time';
import { describeSystemError } from '@/server/system-error';
import { ApiError } from './errors';
import { execPlugin } from './exec-plugin';
import type { ClusterEntry, ExecEntry, UserEntry } from './kubeconfig';
import type { Target } from './target';

/** As in client-go, which reads a rotated token file within a minute. */
const REUSE_FOR = MINUTE;
const HEADER_TEXT = /^[\t\x20-\x7e]*$/;

/** The part of a request's options that says whom to trust and who is asking. */
export interface Identity {
  tls: ConnectionOptions;
  headers: OutgoingHttpHeaders;
}

interface Renewal {
  identity: Promise<Identity>;
  signal: AbortSignal;
  until: number;
}

function readSetting(field: string, file: string | undefined, base64?: string): string | undefined {
  if (base64) return Buffer.from(base64, 'base64').toString();
  try {
    return file && readFileSync(file, 'utf8');
  } catch (error) {
    throw new ApiError('credential', `the ${field} ${file} cannot be read: ${describeSystemError(error)}`);
  }
}

function trustOptions(cluster: ClusterEntry, ca: string | undefined): ConnectionOptions {
  const name = cluster['tls-server-name'];
  if (ca !== undefined && !ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw new ApiError('credential', "the kubeconfig's certificate authority holds no PEM certificate");
  }
  return {
    ca,
    // Go takes any certificate in the pool as an anchor, not only a root.
    allowPartialTrustChain: ca !== undefined,
    rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    ...(name && { checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate) }),
    ...(name && !isIP(name) && { servername: name }),
  };
}

function staticAuthorization(user: UserEntry): string | undefined {
  const { username, password = '', 'auth-provider': provider } = user;
  const token = readSetting('token file', user.tokenFile) ?? user.token ?? provider?.config?.['id-token'];
  if (token) return `Bearer ${token.trim()}`;
  if (provider?.name === 'oidc') throw new ApiError('credential', 'there is no OIDC token yet; run a kubectl command');
  if (provider) throw new ApiError('credential', `the ${provider.name} auth-provider is gone; use its exec plugin`);
  return username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

function impersonationHeaders(user: UserEntry): OutgoingHttpHeaders {
  const extra = Object.entries(user['as-user-extra'] ?? {});
  const headers = [
    ['Impersonate-User', user.as],
    ['Impersonate-Uid', user['as-uid']],
    ['Impersonate-Group', user['as-groups']],
    ...extra.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values] as const),
  ] as const;
  // Node writes a header's characters as Latin-1 bytes, and the server reads UTF-8.
  const asBytes = (value: string) => Buffer.from(value).toString('latin1');
  return Object.fromEntries(headers.flatMap(([name, value]) => (value ? [[name, [value].flat().map(asBytes)]] : [])));
}

function checkUsable({ tls: { cert, key }, headers: { Authorization: authorization } }: Identity): void {
  if (!HEADER_TEXT.test(String(authorization))) {
    throw new ApiError('credential', 'the token holds a line break or another character that HTTP does not allow');
  }
  if (!cert && !key) return;
  if (!cert || !key) throw new ApiError('credential', `the client ${cert ? 'key' : 'certificate'} is missing`);
  try {
    createSecureContext({ cert, key });
  } catch {
    throw new ApiError('credential', 'the client certificate and key are not a matching pair in unencrypted PEM');
  }
}

/** A target's credential, shared by all requests and renewed as it rotates. */
export class Credentials {
  private latest?: Renewal;
  private refused?: Identity;
  private plugin?: { entry: ExecEntry; run: ReturnType<typeof execPlugin> };

  constructor(private readonly target: Target) {}

  async current(signal: AbortSignal): Promise<Identity> {
    const latest = this.latest && Date.now() < this.latest.until ? this.latest : this.renew(signal);
    try {
      return await latest.identity;
    } catch (error) {
      // A plugin is ended with the request that started it, which need not be this one.
      if (latest.signal.aborted && !signal.aborted) return this.current(signal);
      throw error;
    }
  }

  /** Drops a credential that the server refused. Many requests report the same one, which is renewed only once. */
  refuse(identity: Identity): void {
    if (this.refused === identity) return;
    this.refused = identity;
    this.latest = this.plugin = undefined;
  }

  private renew(signal: AbortSignal): Renewal {
    const renewal = { identity: this.load(signal), signal, until: Infinity };
    renewal.identity.then(
      () => (renewal.until = Date.now() + REUSE_FOR),
      () => (renewal.until = 0),
    );
    return (this.latest = renewal);
  }

  private async load(signal: AbortSignal): Promise<Identity> {
    const { cluster, server } = this.target;
    const user = this.target.user();
    const headers = impersonationHeaders(user);
    // As kubectl, send no credential over plain HTTP, which is how `kubectl proxy` is reached.
    if (server.startsWith('http:')) return { tls: {}, headers };

    const ca = readSetting(
      'certificate authority',
      cluster['certificate-authority'],
      cluster['certificate-authority-data'],
    );
    const tls = trustOptions(cluster, ca);
    tls.cert = readSetting('client certificate', user['client-certificate'], user['client-certificate-data']);
    tls.key = readSetting('client key', user['client-key'], user['client-key-data']);
    const authorization = staticAuthorization(user);
    if (authorization) headers.Authorization = authorization;
    else if (user.exec && !tls.cert) {
      const granted = await this.pluginFor(user.exec, ca)(signal);
      Object.assign(tls, { cert: granted.cert, key: granted.key });
      Object.assign(headers, granted.headers);
    }
    checkUsable({ tls, headers });
    return { tls, headers };
  }

  private pluginFor(entry: ExecEntry, ca: string | undefined): ReturnType<typeof execPlugin> {
    if (!this.plugin || !isDeepStrictEqual(this.plugin.entry, entry)) {
      const cluster = {
        ...this.target.cluster,
        'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
      };
      this.plugin = { entry, run: execPlugin(entry, cluster) };
    }
    return this.plugin.run;
  }
}
