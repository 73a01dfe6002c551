// Scans raw manifests as `trustmap scan --from` would, reads the result, and applies its fixes.
import { evaluate, type Evaluation } from '@/lib/evaluate';
import type { Integration } from '@/lib/facts/integration';
import { catalog } from '@/lib/integrations';
import { withOwnerLabels } from '@/lib/inventory/catalog';
import { Cluster } from '@/lib/inventory/cluster';
import { openDump } from '@/lib/inventory/dump';
import type { Connection, Verdict } from '@/lib/model/connection';
import type { Change, Finding } from '@/lib/model/finding';
import { describeRef, localKey, type Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import type { Posture } from '@/lib/posture';
import { NOW } from './clock';
import type { DemoObject } from './objects';
import { appended, patched } from './patch';
import { gatherCommands } from './stand-ins';

const DEFAULT_CLUSTER = 'test';

/** The objects of one cluster, or of several by name. */
export type Objects<T = unknown> = readonly T[] | Record<string, readonly T[]>;

export interface ScanOptions extends Omit<Parameters<typeof evaluate>[0], 'inventory' | 'trust' | 'at'> {
  trust?: (Certificate | { certificate: Certificate })[];
  /** Milliseconds since the epoch; now, by default. */
  at?: number;
  namespaces?: string[];
}

export function clusterOf(
  objects: readonly unknown[],
  {
    name = DEFAULT_CLUSTER,
    namespaces,
    ownerLabels,
  }: { name?: string } & Pick<ScanOptions, 'namespaces' | 'ownerLabels'> = {},
): Cluster {
  const cluster = new Cluster(name, { type: 'files', description: 'test objects' });
  const dump = openDump(cluster, withOwnerLabels(catalog, ownerLabels), namespaces);
  for (const object of objects) dump.add(object);
  dump.finish();
  return cluster;
}

export function evaluationOf(objects: Objects, { trust, at = NOW, namespaces, ...rest }: ScanOptions = {}): Evaluation {
  const clusters = Array.isArray(objects) ? { [DEFAULT_CLUSTER]: objects } : objects;
  return {
    ...rest,
    inventory: Object.entries(clusters).map(([name, each]) =>
      clusterOf(each, { name, namespaces, ownerLabels: rest.ownerLabels }),
    ),
    trust: trust?.map((root) => ('certificate' in root ? root.certificate : root)),
    at,
  };
}

/** What one call of `scan` was given. */
export interface Scanned {
  clusters: Record<string, readonly unknown[]>;
  options: Omit<Evaluation, 'inventory'>;
}

/** Each is told of every scan. */
export const scanWatchers = new Set<(scanned: Scanned) => void>();

export function scan(objects: Objects, given?: ScanOptions): Posture {
  const { inventory, ...options } = evaluationOf(objects, given);
  const clusters = (Array.isArray(objects) ? { [DEFAULT_CLUSTER]: objects } : objects) as Scanned['clusters'];
  for (const watch of scanWatchers) watch({ clusters, options });
  const posture = evaluate({ ...options, inventory });
  gatherCommands(posture.findings.flatMap(({ fix }) => fix));
  return posture;
}

export const findingsOf = ({ findings }: Posture, rule: string): Finding[] =>
  findings.filter((finding) => finding.rule === rule);

/** `untrusted-chain: Secret shop/shop-tls` */
const summarise = ({ rule, subject }: Finding) => `${rule}: ${describeRef(subject)}`;

/** The one finding of a rule. Throws if there are none or several. */
export function findingOf(posture: Posture, rule: string): Finding {
  const [finding, ...others] = findingsOf(posture, rule);
  if (finding && others.length === 0) return finding;
  throw new Error(`Expected one ${rule} finding among: ${posture.findings.map(summarise).join('; ') || 'none'}`);
}

/** The findings above `info`. */
export const alarms = ({ findings }: Posture): Finding[] => findings.filter(({ severity }) => severity !== 'info');

/** The subject and related objects of a finding, as `Kind/name`. */
export const objectsOf = ({ subject, related }: Finding): string[] =>
  [subject, ...related].map(({ kind, name }) => `${kind}/${name}`);

/** Everything that a finding says to its reader. */
export const textOf = ({ title, explanation, consequence, logLine, evidence, fix }: Finding): string =>
  [title, explanation, consequence, logLine, ...evidence.map(({ text }) => text)]
    .concat(fix.flatMap(({ text, code }) => [text, code]))
    .join('\n');

export const connectionsOf = ({ connections }: Posture, kind: string, name: string): Connection[] =>
  connections.filter(({ declaredBy }) => declaredBy.kind === kind && declaredBy.name === name);

/** The worst connection that an object declares. Throws if it declares none. */
export function connectionOf(posture: Posture, kind: string, name: string): Connection {
  const [connection] = connectionsOf(posture, kind, name);
  if (!connection) throw new Error(`${kind} ${name} declares no connection.`);
  return connection;
}

/** The connection from outside callers to an Ingress, apart from the one to its backend. */
export function frontOf(posture: Posture, ingress = 'shop'): Connection {
  const front = connectionsOf(posture, 'Ingress', ingress).find(({ trust }) => trust.type === 'callers');
  if (!front) throw new Error(`Nobody calls Ingress ${ingress} with TLS.`);
  return front;
}

export const verdictsOf = ({ connections }: Posture): Verdict[] => connections.map(({ verdict }) => verdict);

const isAt = (ref: Ref, { kind, metadata }: DemoObject) => localKey({ kind, ...metadata }) === localKey(ref);

function applyChange(objects: readonly DemoObject[], change: Change): DemoObject[] {
  if (change.type === 'append') {
    const refs = [change.ref, ...(change.alsoIn ?? [])];
    return objects.map((object) => (refs.some((ref) => isAt(ref, object)) ? appended(object, change) : object));
  }
  const target = objects.find((object) => isAt(change.ref, object));
  const others = objects.filter((object) => object !== target);
  if (change.type === 'apply') return [...others, patched(target, 'strategic', change.manifest)!];
  if (!target) throw new Error(`The fix changes ${describeRef(change.ref)}, which does not exist.`);
  return change.type === 'delete' ? others : [...others, patched(target, change.patchType, change.patch)];
}

/** The objects after a finding's fix, or after its nth alternative. Throws if that changes no object. */
export function applyFix<T extends Objects<DemoObject>>(objects: T, finding: Finding, { alternative = 0 } = {}): T {
  const wayOf = (index: number) => finding.fix.slice(0, index + 1).filter((step) => step.alternative).length;
  const changes = finding.fix.filter((_, index) => wayOf(index) === alternative).flatMap(({ change }) => change ?? []);
  if (changes.length === 0) throw new Error(`The fix of ${summarise(finding)} has no change to apply.`);
  return changes.reduce<Objects<DemoObject>>((before, change) => {
    if (Array.isArray(before)) return applyChange(before, change);
    const clusters = before as Record<string, readonly DemoObject[]>;
    return { ...clusters, [change.ref.cluster]: applyChange(clusters[change.ref.cluster] ?? [], change) };
  }, objects) as T;
}

/** The objects whose certificates an integration says that a controller writes, as `Kind/name`. */
export const writtenBy = (integration: Integration, objects: DemoObject[]) =>
  [...integration.facts!(clusterOf(objects), [])].flatMap((fact) =>
    fact.type === 'writer' ? [`${fact.target.kind}/${fact.target.name}`] : [],
  );
