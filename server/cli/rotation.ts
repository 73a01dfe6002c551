import { uniqueBy } from '@/lib/collections';
import { findCertificate, scanThenPlan, type Evaluation } from '@/lib/evaluate';
import { Secret } from '@/lib/inventory/kinds/storage';
import { certificatesIn, storedValues } from '@/lib/inventory/stored/value';
import type { Certificate } from '@/lib/pki/certificate';
import { labelOf } from '@/lib/pki/label';
import { jsonPieces } from '@/lib/report/json';
import { rotationTable } from '@/lib/report/rotation';
import { rotationMarkdown } from '@/lib/report/rotation-markdown';
import { RotationError } from '@/lib/rotation/succession';
import { ScanError } from '@/server/scan-error';
import { firstScan } from './first-scan';
import { openScanner } from './open-scanner';
import type { Settings } from './options';
import { outputTerminal, print } from './terminal';
import { readCertificates } from './trust';
import { tuneForOneScan } from './tuning';

/** Also as openssl prints it: in upper case, with colons. */
function asHash(text: string): string | undefined {
  const hex = text.replaceAll(':', '').toLowerCase();
  return /^[\da-f]{64}$/.test(hex) ? hex : undefined;
}

function byHash(evaluation: Evaluation, sha256: string): Certificate {
  const certificate = findCertificate(evaluation, sha256);
  if (!certificate) throw new ScanError(`nothing that was read holds a certificate with the SHA-256 ${sha256}`);
  return certificate;
}

/** The CA whose key the Secret holds, or else its only CA. */
function inSecret({ inventory }: Evaluation, namespace: string, name: string): Certificate {
  const label = `Secret ${namespace}/${name}`;
  const lookups = inventory.map((cluster) => ({ cluster, lookup: cluster.lookup(Secret, namespace, name) }));
  const secrets = lookups.flatMap(({ cluster, lookup }) =>
    lookup.state === 'found' ? [storedValues(cluster, lookup.object)] : [],
  );
  if (secrets.length === 0) {
    const [unread] = lookups.flatMap(({ lookup }) => (lookup.state === 'not-read' ? [lookup.reason] : []));
    throw new ScanError(unread ? `${label} could not be seen: ${unread}` : `there is no ${label}`);
  }
  const cas = secrets.flatMap((values) => {
    const keys = values.flatMap(({ value }) => (value.type === 'material' ? value.keys : []));
    const all = values.flatMap(certificatesIn).filter(({ isCA }) => isCA);
    const own = all.filter(({ publicKey }) => keys.some((key) => key.publicKey?.fingerprint === publicKey.fingerprint));
    return own.length > 0 ? own : all;
  });
  const [ca, ...others] = uniqueBy(cas, ({ sha256 }) => sha256);
  if (!ca) throw new ScanError(`${label} holds no CA certificate`);
  if (others.length === 0) return ca;
  const choices = [ca, ...others].slice(0, 5).map((one) => `${one.sha256} (${labelOf(one)})`);
  throw new ScanError(`${label} holds ${others.length + 1} CAs. Name one by its SHA-256: ${choices.join(', ')}`);
}

function finderOf(text: string): (evaluation: Evaluation) => Certificate {
  const sha256 = asHash(text);
  const [, namespace, name] = /^([^/\s]+)\/([^/\s]+)$/.exec(text) ?? [];
  if (sha256) return (evaluation) => byHash(evaluation, sha256);
  if (namespace && name) return (evaluation) => inSecret(evaluation, namespace, name);
  throw new ScanError(`expected the CA as a SHA-256 of 64 hex digits, or as NAMESPACE/SECRET, not "${text}"`);
}

/** `trustmap rotation`. Returns the exit status. */
export async function rotation(settings: Settings, [named = '']: string[]): Promise<number> {
  const { output, to } = settings;
  if (output !== 'table' && output !== 'json' && output !== 'markdown')
    throw new ScanError(`--output: rotation prints table, json or markdown, not ${output}`);
  tuneForOneScan();
  const findCa = finderOf(named);
  const toHash = to && asHash(to);
  const given = to && !toHash ? await readCertificates('--to', to) : undefined;
  const { evaluate, planRotation } = scanThenPlan();
  const scanner = await openScanner(settings, { live: false, judge: evaluate });
  await firstScan(scanner);
  const { evaluation, gaps } = scanner.snapshot();
  try {
    const plan = planRotation(evaluation, findCa(evaluation), toHash ? [byHash(evaluation, toHash)] : given, gaps);
    const terminal = outputTerminal();
    if (output === 'markdown') await print([rotationMarkdown(plan)]);
    else await print(output === 'json' ? jsonPieces(plan) : rotationTable(plan, { terminal }));
    return 0;
  } catch (error) {
    throw error instanceof RotationError ? new ScanError(error.message) : error;
  }
}
