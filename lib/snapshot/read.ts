import type * as z from 'zod';
import { isRecord } from '@/lib/collections';
import type { Evaluation } from '@/lib/evaluate';
import type { Catalog } from '@/lib/inventory/catalog';
import { Cluster } from '@/lib/inventory/cluster';
import type { KubeObject } from '@/lib/inventory/object';
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { parseCertificate } from '@/lib/pki/parse';
import { parseJson } from '@/lib/text/json';
import { checksumOf, content, header, storedCluster, type Snapshot, type SnapshotContent } from './document';
import { VERSION } from './signature';

/** Its message completes "the snapshot …". */
export class SnapshotError extends Error {}

function damaged(what: string): never {
  throw new SnapshotError(`is damaged: ${what}`);
}

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const { success, error } = schema.safeParse(value);
  // The value itself, since zod's copy would have its keys in another order.
  return success ? (value as T) : damaged(`${error.issues[0]?.path.join('.')} is missing or has the wrong type`);
}

class Decoder {
  private readonly certificates = new Map<unknown, Certificate>();
  private readonly materials: PkiContent[];

  constructor(
    { certificates, materials }: SnapshotContent,
    private readonly catalog: Catalog,
  ) {
    for (const der of Object.values(certificates)) {
      const certificate = parseCertificate(Buffer.from(der, 'base64')) ?? damaged('a certificate cannot be read');
      this.certificates.set(certificate.sha256, certificate);
    }
    const named = (hashes: string[]): Certificate[] => hashes.map((sha256) => this.certificate(sha256));
    this.materials = materials.map(({ certificates: hashes, loadable, lineByLine, entries, ...rest }) => {
      const all = named(hashes);
      return {
        ...rest,
        type: 'material',
        certificates: all,
        loadable: loadable ? named(loadable) : all,
        ...(lineByLine && { lineByLine: { ...lineByLine, certificates: named(lineByLine.certificates) } }),
        ...(entries && { entries: { trusted: named(entries.trusted), chains: entries.chains.map(named) } }),
      };
    });
  }

  decode(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.decode(item));
    if (!isRecord(value)) return value;
    if ('$material' in value) return this.materials[Number(value.$material)] ?? damaged('a stored value is missing');
    if ('$certificate' in value) return this.certificate(value.$certificate);
    if ('$cluster' in value) return this.cluster(value.$cluster);
    if ('$number' in value) return Number(value.$number);
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key.replace(/^\$/, ''), this.decode(child)]),
    );
  }

  private certificate(sha256: unknown): Certificate {
    return this.certificates.get(sha256) ?? damaged('a certificate is missing');
  }

  private cluster(stored: unknown): Cluster {
    const { name, origin, staleSince, coverage, gaps, objects } = checked(storedCluster, stored);
    const cluster = Object.assign(new Cluster(name, origin), { staleSince, coverage });
    for (const [key, list] of Object.entries(objects)) {
      const kind = this.catalog.kinds.get(key) ?? this.catalog.forOwners.get(key);
      if (kind) for (const object of list) cluster.upsert(kind, this.decode(object) as KubeObject);
      else cluster.setGap(key, 'is in the snapshot, but this version of trustmap does not read it');
    }
    for (const { key, resource, reason } of gaps) cluster.setGap(resource, reason, key);
    return cluster;
  }
}

function contentOf(text: string): SnapshotContent {
  const document = parseJson(text);
  if (!isRecord(document)) return damaged('it is cut short, or not JSON');
  const { version, writtenBy } = checked(header.partial({ writtenBy: true }), document);
  if (version > VERSION) {
    throw new SnapshotError(
      `has format version ${version}, and this trustmap reads up to ${VERSION}. Upgrade to trustmap ${writtenBy ?? 'of a later release'}.`,
    );
  }
  const stored = checked(content, document.content);
  return checksumOf(stored) === document.checksum ? stored : damaged('it was changed after it was written');
}

/** Throws SnapshotError unless the text is a whole snapshot of this or an earlier version. */
export function readSnapshot(text: string, catalog: Catalog): Snapshot {
  const stored = contentOf(text);
  const inputs = new Decoder(stored, catalog).decode(stored.inputs) as Omit<Evaluation, 'at'>;
  return { evaluation: { ...inputs, at: Date.parse(stored.at), readAt: Date.parse(stored.readAt) }, gaps: stored.gaps };
}
