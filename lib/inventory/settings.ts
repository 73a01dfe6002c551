// Arguments, variables and Secret values can hold passwords. One is kept only if its shape proves it harmless
// (a URL without its user, a switch), or it parses as the host, path or name that its own name says it is.
import { keywordsAsUrl, pairsIn } from './embedded-addresses';
import { isAddressList, isPathOrName, isPlainName, VARIABLE } from './shapes';

/** Stands for a word that was dropped. */
export const DROPPED = '…';

const LONGEST_SETTING = 2048;
const ONLY_A_VARIABLE = /^\$(\(\w+\)|\{\w+\}|[A-Z_][A-Z0-9_]*)$/;
/** The start of `$API_URL/health`. The rest is dropped, as the path of any URL is. */
const BASE_VARIABLE = /^\$(\(\w+\)|\{\w+\}|[A-Z_][A-Z0-9_]*)(:\d+)?\//;
const FILE = new RegExp(
  String.raw`^(?:/|\./|${VARIABLE})[\w./$(){}-]*\.(?:crt|cert|cer|pem|key|der|pk8|p12|pfx|jks|sh|ya?ml|conf|json)$`,
);
const SWITCH = /^(true|false|yes|no|on|off|0|1)$/i;
const CHOICE_NAME = /(store.?type|auth.clients|identification.?algorithm|^OTEL_\w+_(EXPORTER|PROTOCOL))$/i;
const CHOICE = /^(pem|jks|jceks|pkcs12|p12|pfx|https|none|optional|grpc|http\/(protobuf|json))$/i;
/** Lists that flags of these names take, and that are made of known words, switches or hosts at a known port. */
const WORD_LISTS = new Map([
  ['feature-gates', /^[A-Z][A-Za-z\d]{2,60}=(true|false)$/],
  ['kubelet-preferred-address-types', /^(Hostname|(In|Ex)ternal(IP|DNS))$/],
  ['redis', /^[a-z\d.-]+:63(79|80)$/],
  ['sentinel', /^[a-z\d.-]+:26379$/],
]);
const FILE_SCHEME = /^file:(\/\/)?/;
const URL_START = /^(?:jdbc:)?[a-z][a-z0-9+.-]*:\/\//i;
/** How Thanos, Loki and Mimir mark an address that they look up for themselves. */
const DNS_LOOKUP = /^dns(srv|srvnoa|dualstack)?\+/;
const FIRST_PARAMETER = /[?;&][\w.-]+=/;
const HOST_BEFORE_PATH = /^[\w-]+(\.[\w-]+)+(:\d+)?\//;
const TLS_PARAMETER =
  /^(ssl|tls)[_-]?(mode|rootcert|cert|key|sni|ca|ca_?file|ca_certs|insecure|verify|factory|allowInvalid\w+)?$|^(useSSL|requireSSL|verifyServerCertificate|(trust|client)CertificateKeyStoreUrl)$/i;

const CREDENTIAL_NAME =
  /pass(word|wd|phrase)?$|pwd|token|credential|api.?key|access.?key|salt|(secret|auth|user(.?name)?)$/i;
const NAMES_A_SECRET = /(tls|cert|(?<![a-z])ca|ssl|serving).?secret$/i;
const SETTING_NAME =
  /(host|hostname|hosts|endpoints?|^--(store|endpoint)(-group)?(-strict)?|addr|address(es)?|servers?|brokers?|target|urls?|uri|names?|namespace|(?<![a-z])ns|dns|domain|port(_number)?|mode|protocol|scheme|class|sni|authority|override|upstream|backend|service|certificate|cert.provider|configmaps?|file|path|dir|directory|bundle|secret)$/i;
const PATH_NAME = /cert|crt|ca|key|tls|ssl|pem|trust|config/i;

/** A certificate file may be followed by a colon and its key's password, as curl takes it. */
const TAKES_PASSWORD_SUFFIX = /cert|crt|^-E$/i;
const FOLDER_LIST_NAME = /(dir|dirs|directory|capath)$/i;
const ADDRESS_NAME =
  /(host|hostname|hosts|endpoints?|addr|address(es)?|servers?|brokers?|target|urls?|uri|authority|upstream|backend)$/i;

function reduceUrl(url: string): string | undefined {
  const [scheme = ''] = URL_START.exec(url) ?? [];
  const [head = ''] = url.slice(scheme.length).split(FIRST_PARAMETER, 1);
  // Passwords are often pasted in unescaped, so everything up to the last @ before the parameters counts as the user.
  const rest = HOST_BEFORE_PATH.test(head) ? head : head.slice(head.lastIndexOf('@') + 1);
  const [authority = ''] = rest.split(/[/?#;]/, 1);
  if (!isAddressList(authority)) return undefined;
  const parameters = url
    .slice(scheme.length + head.length)
    .split(/[?&;]/)
    .filter((pair) => {
      const [name = '', value = ''] = pair.split('=');
      return (
        TLS_PARAMETER.test(name) &&
        isPathOrName(value.replace(/^file:/, '')) &&
        (!/key$/i.test(name) || FILE.test(value))
      );
    });
  return `${scheme}${authority}${parameters.length ? `?${parameters.join('&')}` : ''}`;
}

function reduceUrls(text: string): string | undefined {
  const urls = text.split(/,(?=[a-z][a-z0-9+.-]*:\/\/)/i).map(reduceUrl);
  return urls.includes(undefined) ? undefined : urls.join(',');
}

export const namesCredential = (name: string): boolean => CREDENTIAL_NAME.test(name) && !NAMES_A_SECRET.test(name);

/** OAuth's token endpoint is an address like any other, of which only the scheme and the host are kept. */
const isTokenEndpoint = (name: string, text: string): boolean =>
  /token.?(url|uri|endpoint)$/i.test(name) && /^https?:\/\//.test(text);

function reducePath(name: string, text: string): string | undefined {
  const [first = '', ...others] = text.split(':');
  if (FOLDER_LIST_NAME.test(name) && [first, ...others].every((path) => path.startsWith('/') && isPathOrName(path)))
    return text;
  if (others.length > 0 && !TAKES_PASSWORD_SUFFIX.test(name)) return undefined;
  return first.split(',').every((path) => path.startsWith('/') && isPathOrName(path)) ? first : undefined;
}

/** Addresses or names. The path after an address is dropped, as a URL's is, and only its slash shows that it was there. */
function reduceName(name: string, text: string): string | undefined {
  const [addresses = '', ...path] = text.split('/');
  if (path.length === 0 || ADDRESS_NAME.test(name) || addresses.includes(':'))
    return isAddressList(addresses) ? `${addresses}${path.length > 0 ? '/' : ''}` : undefined;
  return text.split(',').every(isPathOrName) ? text : undefined;
}

const NODE_CA_OPTION = /--use-(openssl|system)-ca\b/;
const JAVA_STORE_OPTION = /(?<![^\s"'])(-Djavax\.net\.ssl\.(?:trust|key)Store(?:Type)?)=["']?([^\s"']+)/g;

const JAVA_STORE_PASSWORD = '-Djavax.net.ssl.trustStorePassword=';

/** Of a list of JVM options, those that name its stores, and of the password only that it is not empty. */
function reduceJavaOptions(text: string): string | undefined {
  const kept = [...text.matchAll(JAVA_STORE_OPTION)].filter(([, , value = '']) => isPathOrName(value));
  const hasPassword = text
    .split(JAVA_STORE_PASSWORD)
    .slice(1)
    .some((rest) => !/^(""|'')?(\s|$)/.test(rest));
  return (
    [...kept.map(([, option, value]) => `${option}=${value}`), ...(hasPassword ? [JAVA_STORE_PASSWORD] : [])].join(
      ' ',
    ) || undefined
  );
}

const TLS_OPTION = /tls|ssl|cert|insecure|verify|(?<![a-z])ca(?![a-z])|ca.?(file|path)/i;

/** Of a list of options that has a URL among them, the URLs and the TLS settings. */
function reduceOptions(text: string): string | undefined {
  if (!text.includes('://') || text.includes('\n')) return undefined;
  const kept = pairsIn(text).flatMap(([name, value]) => {
    const isWanted = URL_START.test(value) || (TLS_OPTION.test(name) && !name.startsWith('javax.'));
    const reduced = isWanted && isPlainName(name) && reducePlain(name, value);
    return reduced ? [`${name}=${reduced}`] : [];
  });
  return kept.some((pair) => pair.includes('://')) ? kept.join(',') : undefined;
}

/** What may be kept of a value that goes by `name`, if anything. */
export function reduceSetting(name: string, value: string): string | undefined {
  const text = value.trim();
  const word = WORD_LISTS.get(name.replace(/^-+/, ''));
  if (word && text.split(',').every((item) => word.test(item.trim()))) return text.replace(/\s/g, '');
  if (text.includes('-Djavax.net.ssl.'))
    return [reduceJavaOptions(text), reduceOptions(text)].filter(Boolean).join(' ') || undefined;
  if (text.length > LONGEST_SETTING) return undefined;
  if (!text.includes('=') || URL_START.test(text) || namesCredential(name)) return reducePlain(name, text);
  return reducePlain(name, keywordsAsUrl(text) ?? text) ?? reduceOptions(text);
}

function reducePlain(name: string, text: string): string | undefined {
  if (text === '') return text;
  if (/client.?auth$/i.test(name) && /^(need|want|none)$/i.test(text)) return text;
  if (namesCredential(name) && !isTokenEndpoint(name, text)) return undefined;
  if (name === 'NODE_OPTIONS') return NODE_CA_OPTION.exec(text)?.[0];
  if (ONLY_A_VARIABLE.test(text)) return text;
  const [lookup = ''] = DNS_LOOKUP.exec(text) ?? [];
  if (lookup && isAddressList(text.slice(lookup.length))) return text;
  if (URL_START.test(text)) return reduceUrls(text);
  if (SWITCH.test(text) || FILE.test(text)) return text;
  if (CHOICE_NAME.test(name) && CHOICE.test(text)) return text;
  if (text.startsWith('file:') && FILE.test(text.replace(FILE_SCHEME, ''))) return text.replace(FILE_SCHEME, '');
  const [base] = PATH_NAME.test(name) || SETTING_NAME.test(name) ? [] : (BASE_VARIABLE.exec(text) ?? []);
  if (base) return base;
  const [beforeColon = ''] = text.split(':', 1);
  if (TAKES_PASSWORD_SUFFIX.test(name) && FILE.test(beforeColon)) return beforeColon;
  if (!text.startsWith('/')) return SETTING_NAME.test(name) ? reduceName(name, text) : undefined;
  // A key in base64 can start with a slash too, but then has capitals.
  const claimsPath = SETTING_NAME.test(name) || (PATH_NAME.test(name) && (!/key$/i.test(name) || !/[A-Z]/.test(text)));
  return claimsPath ? reducePath(name, text) : undefined;
}
