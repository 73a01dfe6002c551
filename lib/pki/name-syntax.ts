import { parseIp } from './ip';
import { quote } from './quote';

/** Go's loose test of a domain in a SAN or a constraint: printable ASCII, and no empty label. */
export function isDomain(name: string): boolean {
  return name === '' || (!/[^!-~]/.test(name) && !name.split('.').includes(''));
}

/** A constraint may also start with a dot, which then asks for at least one more label. */
export function isDomainConstraint(constraint: string): boolean {
  return constraint !== '.' && isDomain(constraint.replace(/^\./, ''));
}

const QUOTED_LOCAL_PART = /^"((?:[^\0\t\n\r"\\]|\\[^\0\n\r])*)"@/;
const PLAIN_LOCAL_PART = /^((?:[\w!#$%&'*+\-/=?^`{|}~.]|\\[^])+)@/;

/** An RFC 2821 mailbox, as far as Go checks one. */
export function parseMailbox(address: string): { local: string; domain: string } | undefined {
  const quoted = address.startsWith('"');
  const [prefix, escaped] = (quoted ? QUOTED_LOCAL_PART : PLAIN_LOCAL_PART).exec(address) ?? [];
  if (prefix === undefined || escaped === undefined) return undefined;
  const local = escaped.replace(/\\([^])/g, '$1');
  const domain = address.slice(prefix.length);
  if (!quoted && local.split('.').includes('')) return undefined;
  return isDomain(domain) ? { local, domain } : undefined;
}

function escapeProblem(text: string): string | undefined {
  const index = text.search(/%(?![\da-f]{2})/i);
  return index < 0 ? undefined : `invalid URL escape ${quote(text.slice(index, index + 3))}`;
}

function portProblem(port: string): string | undefined {
  return /^(:\d*)?$/.test(port) ? undefined : `invalid port ${quote(port)} after host`;
}

function hostProblem(host: string): string | undefined {
  if (host.lastIndexOf('[') > 0) return 'invalid IP-literal';
  if (host.startsWith('[')) {
    const close = host.lastIndexOf(']');
    if (close < 0) return "missing ']' in host";
    const address = host.slice(1, close).replace(/%25.+/, '');
    return (
      portProblem(host.slice(close + 1)) ??
      (address.includes(':') && parseIp(address) ? undefined : 'invalid IP-literal')
    );
  }
  const port = portProblem(host.includes(':') ? host.slice(host.lastIndexOf(':')) : '');
  // A host may escape only a percent sign or a byte outside ASCII.
  const fault = /[ \\^`{|}]|%(?!25|[89a-f][\da-f]).{0,2}/i.exec(host)?.[0];
  if (port || !fault) return port;
  return fault.startsWith('%')
    ? `invalid URL escape ${quote(fault)}`
    : `invalid character ${quote(fault)} in host name`;
}

function authorityProblem(authority: string): string | undefined {
  const at = authority.lastIndexOf('@');
  const user = authority.slice(0, Math.max(at, 0));
  return (
    hostProblem(authority.slice(at + 1)) ??
    (/[^\w\-.:~!$&'()*+,;=%@]/.test(user) ? 'net/url: invalid userinfo' : escapeProblem(user))
  );
}

function splitUri(uri: string): { scheme?: string; authority?: string; path: string } {
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:)?([^?#]*)/i.exec(uri) ?? [];
  const [, authority, path = rest] = (scheme || !rest.startsWith('///') ? /^\/\/([^/]*)([^]*)/.exec(rest) : null) ?? [];
  return { scheme, authority, path };
}

function referenceProblem(reference: string): string | undefined {
  if (/[^ -~]/.test(reference)) return 'net/url: invalid control character in URL';
  if (reference.startsWith(':')) return 'missing protocol scheme';
  const { scheme, authority, path } = splitUri(reference);
  if (authority !== undefined) return authorityProblem(authority) ?? escapeProblem(path);
  if (scheme && !path.startsWith('/')) return undefined;
  return /^[^/]*:/.test(path) ? 'first path segment in URL cannot contain colon' : escapeProblem(path);
}

/** The host of a URI with its port, or nothing if it has none. */
export function uriHost(uri: string): string {
  const { authority = '' } = splitUri(uri);
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  return host.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** Why Go will not take this ASCII text as a URI SAN, in the words of its `url.Parse`. */
export function uriProblem(uri: string): string | undefined {
  const [reference = ''] = uri.split('#', 1);
  const inReference = referenceProblem(reference);
  if (inReference) return `parse ${quote(reference)}: ${inReference}`;
  const inFragment = escapeProblem(uri.slice(reference.length));
  if (inFragment) return `parse ${quote(uri)}: ${inFragment}`;
  return isDomain(uriHost(uri)) ? undefined : 'invalid domain';
}
