// The CAs and the client certificate that a process's settings name.
import { posix } from 'node:path';
import { loadBoth } from '@/lib/inventory/stored/key-pair';
import { broken, followKey, found, unknown, type Resolved } from '@/lib/inventory/stored/references';
import { yieldsNothing, type LoadedPair, type Stored } from '@/lib/inventory/stored/value';
import { fileAt, filesOf, isWithin, mountsOf } from '@/lib/inventory/workloads/files';
import type { Process } from '@/lib/inventory/workloads/process';
import type { Setting } from '@/lib/inventory/workloads/settings';
import { code } from '@/lib/text/words';

const CLUSTER_CA = /^(\/var)?\/run\/secrets\/kubernetes\.io\/serviceaccount\/ca\.crt$/;

const unseen = (what: string): Resolved<Stored> =>
  unknown(
    `The client reads ${what}, which comes from no Secret or ConfigMap that was read.`,
    "Declare the client's CA or certificate with the trustmap.io/connections annotation.",
  );

/** The file that a setting names, or the certificates that it holds itself. */
export function fileNamedBy(
  process: Process,
  { name, text, place, stored, file: referenced }: Setting,
): Resolved<Stored> {
  if (referenced) return referenced;
  if (stored?.value.type === 'material' || stored?.value.type === 'sealed') return found(stored);
  if (text === undefined) return unseen(`what ${name} names`);
  const file = fileAt(process, text, place);
  const mayBeAbsent = mountsOf(process).some(
    ({ path, optional, problem }) => optional && problem && isWithin(text, path),
  );
  if (file && (file.state === 'found' || !mayBeAbsent)) return file;
  if (!CLUSTER_CA.test(text)) return unseen(text);
  const pointer = { from: place, namespace: process.source.ref.namespace, name: 'kube-root-ca.crt' };
  const own = followKey(process.cluster, 'ConfigMap', pointer, 'ca.crt');
  return own.state === 'found' ? own : unseen(text);
}

/** Without a key of its own, the certificate's file must hold both. */
export const identityOf = (
  process: Process,
  certificate: Setting | undefined,
  key = certificate,
): Resolved<LoadedPair> | undefined =>
  certificate && key && loadBoth(fileNamedBy(process, certificate), fileNamedBy(process, key));

export const SYSTEM_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];
export const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];

/** Go reads every file of a CA folder. OpenSSL looks a CA up under the hash of its subject, as `openssl rehash` names it. */
export type FolderReading = 'every-file' | 'hashed-names';
const HASHED_NAME = /^[\da-f]{8}\.\d+$/;

/** A reader of a CA folder passes over keys and keystores. */
const mayHoldCas = ({ value }: Stored): boolean =>
  value.type === 'sealed' ||
  (value.type === 'material' &&
    !value.inKeystore &&
    value.defect !== 'keystore' &&
    (value.certificates.length > 0 || value.keys.length === 0));

const filesIn = (process: Process, folder: string): [path: string, Stored][] =>
  [...filesOf(process)].filter(([path, stored]) => posix.dirname(path) === folder && mayHoldCas(stored));

/** OpenSSL counts up from `.0`, and stops at a file that is not there or yields nothing (crypto/x509/by_dir.c). */
function hashLeadingTo(path: string, files: ReadonlyMap<string, Stored>): string | undefined {
  const stem = path.slice(0, path.lastIndexOf('.'));
  for (let number = 0; `${stem}.${number}` !== path; number++) {
    const earlier = files.get(`${stem}.${number}`);
    if (!earlier || yieldsNothing(earlier)) return undefined;
  }
  return posix.basename(stem);
}

export function casIn(process: Process, folder: string, reading: FolderReading): Resolved<Stored>[] {
  const files = filesIn(process, folder);
  if (reading === 'every-file') return files.map(([, stored]) => found(stored));
  const hashed = files.filter(([path]) => HASHED_NAME.test(posix.basename(path)));
  if (hashed.length === 0) return [];
  const byPath = new Map(hashed);
  return hashed.map(([path, stored]) => {
    const from = mountsOf(process).findLast((mount) => mount.files.has(path))?.from ?? process.place;
    return found({ hashedAs: { path, from, foundUnder: hashLeadingTo(path, byPath) }, ...stored });
  });
}

function notHashed({ name, place }: Setting, [path]: [string, Stored]): Resolved<Stored> {
  const problem = `${name} names a folder, where OpenSSL finds a CA only under the hash of its subject, and ${path} has no such name`;
  const text = `Name the file ${code(path)} in the setting for a CA file, or mount it as ${code('<hash>.0')}, with the hash that ${code('openssl x509 -noout -hash')} prints.`;
  return broken({ type: 'bad-setting', place, problem, fix: [{ text }] });
}

const TAKES_FILE = new Set(['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'cacert']);
const TAKES_FOLDER = new Set(['SSL_CERT_DIR', 'capath']);

/** A folder where a file is due yields no CA, and nor does a file where a folder is. */
function wrongKindOfPath(process: Process, { name, place }: Setting, path: string): Resolved<Stored> | undefined {
  const refuse = (problem: string, text: string): Resolved<Stored> =>
    broken({ type: 'bad-setting', place, problem: `${name} ${problem}`, fix: [{ text }] });
  if (TAKES_FILE.has(name) && filesIn(process, path).length > 0)
    return refuse('names a folder, and takes only a file', `Name the file in ${code(path)} that holds the CA.`);
  if (TAKES_FOLDER.has(name) && filesOf(process).has(path))
    return refuse('names a file, and takes only folders', `Name ${code(path)} in the setting for a CA file.`);
  return undefined;
}

export interface NamedCas {
  bundles: Resolved<Stored>[];
  /** One of the paths is the image's own store. */
  hasImageStore: boolean;
  /** One of the paths is a folder. */
  hasFolder: boolean;
}

/** What a setting names: a file, or folders. */
export function casNamedBy(process: Process, setting: Setting, reading: FolderReading): NamedCas {
  const paths = setting.text?.split(':').map((path) => path.replace(/(?<=.)\/$/, '')) ?? [undefined];
  const isImageStore = (path = ''): boolean =>
    path === 'system' ||
    ([...SYSTEM_FOLDERS, ...SYSTEM_BUNDLES].includes(path) &&
      !mountsOf(process).some((mount) => isWithin(path, mount.path)));
  const bundles = paths.flatMap((text) => {
    const wrongKind = text === undefined ? undefined : wrongKindOfPath(process, setting, text);
    if (wrongKind) return [wrongKind];
    const cas = text === undefined ? [] : casIn(process, text, reading);
    if (cas.length > 0 || isImageStore(text)) return cas;
    const [unhashed] = text === undefined ? [] : filesIn(process, text);
    return [unhashed ? notHashed(setting, unhashed) : fileNamedBy(process, { ...setting, text })];
  });
  return {
    bundles,
    hasImageStore: paths.some(isImageStore),
    hasFolder: paths.some((path = '') => filesIn(process, path).length > 0),
  };
}
