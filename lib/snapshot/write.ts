import { getOrCreate } from '@/lib/collections';
import { Cluster } from '@/lib/inventory/cluster';
import { kindKey } from '@/lib/inventory/kind';
import type { Certificate } from '@/lib/pki/certificate';
import { isPkiContent, type PkiContent } from '@/lib/pki/content';
import { checksumOf, type Snapshot, type StoredPki } from './document';
import { FORMAT, VERSION } from './signature';

const isCertificate = (value: object): value is Certificate => 'der' in value && value.der instanceof Uint8Array;

const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** Turns inputs into JSON, and gathers what many of them share into tables. */
class Encoder {
  readonly certificates: Record<string, string> = {};
  readonly materials: StoredPki[] = [];
  private readonly indexes = new Map<PkiContent, number>();

  encode(value: unknown): unknown {
    if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) };
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.encode(item));
    if (value instanceof Cluster) return { $cluster: this.cluster(value) };
    if (isCertificate(value)) return { $certificate: this.certificate(value) };
    if (isPkiContent(value)) return { $material: getOrCreate(this.indexes, value, () => this.material(value)) };
    if (!isPlain(value)) throw new Error(`A snapshot cannot hold a ${value.constructor.name}.`);
    const data = Object.entries(value).filter(([, child]) => child !== undefined && typeof child !== 'function');
    return Object.fromEntries(data.map(([key, child]) => [key.startsWith('$') ? `$${key}` : key, this.encode(child)]));
  }

  private certificate({ sha256, der }: Certificate): string {
    this.certificates[sha256] ??= Buffer.from(der).toString('base64');
    return sha256;
  }

  private material({
    certificates,
    loadable,
    lineByLine,
    keys,
    defect,
    inKeystore,
    needsPassword,
    passwordFits,
    format,
    entries,
  }: PkiContent): number {
    const hashes = (list: Certificate[]): string[] => list.map((certificate) => this.certificate(certificate));
    const some = loadable === certificates ? undefined : hashes(loadable);
    const stored = { certificates: hashes(certificates), loadable: some, keys, defect, inKeystore, needsPassword };
    const storedEntries = entries && { trusted: hashes(entries.trusted), chains: entries.chains.map(hashes) };
    const lines = lineByLine && { ...lineByLine, certificates: hashes(lineByLine.certificates) };
    return this.materials.push({ ...stored, format, passwordFits, lineByLine: lines, entries: storedEntries }) - 1;
  }

  private cluster(cluster: Cluster): unknown {
    const { name, origin, staleSince, coverage, keyedGaps } = cluster;
    const gaps = keyedGaps.map(([key, { resource, reason }]) => ({ key, resource, reason }));
    const objects = Object.fromEntries(cluster.kinds().map((kind) => [kindKey(kind), this.encode(cluster.list(kind))]));
    return { name, origin, staleSince, coverage, gaps, objects };
  }
}

/** The text of a snapshot file. Every input of the evaluation that is data goes in, whatever its name. */
export function writeSnapshot({ evaluation, gaps }: Snapshot, writtenBy: string): string {
  const { at, readAt = at, listsHoldings: _, ...given } = evaluation;
  const encoder = new Encoder();
  const inputs = encoder.encode(given);
  const { certificates, materials } = encoder;
  const times = { at: new Date(at).toISOString(), readAt: new Date(readAt).toISOString() };
  const content = { ...times, gaps, inputs, materials, certificates };
  return `${JSON.stringify({ format: FORMAT, version: VERSION, writtenBy, checksum: checksumOf(content), content })}\n`;
}
