import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { BlockList, isIP } from 'node:net';
import { unbracketed } from '@/lib/pki/hostname';
import { ScanError } from '../source';

const PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks5h:'];
const KEEP_ALIVE = { keepAlive: true, keepAliveMsecs: 15_000 };

type Environment = Record<string, string | undefined>;

function inNetwork(address: string, network: string, bits?: string): boolean {
  const family = isIP(address);
  const width = family === 6 ? 128 : 32;
  const prefix = Number(bits ?? width);
  if (family === 0 || isIP(network) !== family || !(prefix <= width)) return false;
  const type = family === 6 ? 'ipv6' : 'ipv4';
  const networks = new BlockList();
  networks.addSubnet(network, prefix, type);
  return networks.check(address, type);
}

/** One entry of NO_PROXY, as Go reads it: `*`, a network, or an address or domain with an optional port. */
function isExempt(host: string, port: string, entry: string): boolean {
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inNetwork(host, network, bits);
  const [, name = entry, onlyPort = port] = (isIP(entry) ? null : /^(.+):(\d+)$/.exec(entry)) ?? [];
  if (onlyPort !== port) return false;
  if (isIP(host)) return inNetwork(host, unbracketed(name));
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function proxyFromEnvironment({ protocol, hostname, port }: URL, env: Environment): string | undefined {
  const host = unbracketed(hostname);
  const isTls = protocol === 'https:';
  const exemptions = `127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ''}`.toLowerCase().split(',');
  const entries = exemptions.map((entry) => entry.trim()).filter(Boolean);
  if (host === 'localhost' || entries.some((entry) => isExempt(host, port || (isTls ? '443' : '80'), entry))) return;
  return isTls ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
}

/** The proxy that kubectl would use: the kubeconfig's `proxy-url`, else the environment's. */
export function proxyFor(server: string, configured: string | undefined, env: Environment): URL | undefined {
  const chosen = configured ?? proxyFromEnvironment(new URL(server), env);
  if (!chosen) return undefined;
  const address = chosen.includes('://') ? chosen : `http://${chosen}`;
  if (URL.canParse(address) && PROTOCOLS.includes(new URL(address).protocol)) return new URL(address);
  const setting = configured ? "the kubeconfig's proxy-url" : 'the proxy in the environment';
  throw new ScanError(`${setting} for ${server} is not an http, https or socks5 URL`);
}

/** An agent that keeps its connections. `timeout` bounds the wait for a proxy. */
export async function createAgent(server: string, proxy: URL | undefined, timeout: number): Promise<HttpAgent> {
  const isTls = server.startsWith('https:');
  if (!proxy) return isTls ? new HttpsAgent(KEEP_ALIVE) : new HttpAgent(KEEP_ALIVE);
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // Go leaves the name for the proxy to resolve, under either scheme.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { ...KEEP_ALIVE, timeout });
  }
  const { HttpProxyAgent, HttpsProxyAgent } = (await import('hpagent')).default;
  return new (isTls ? HttpsProxyAgent : HttpProxyAgent)({ ...KEEP_ALIVE, proxy, timeout });
}
