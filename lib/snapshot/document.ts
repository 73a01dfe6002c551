// The file format, as docs/history.md describes it. Users keep these files: every version must stay readable.
import { hash } from 'node:crypto';
import * as z from 'zod';
import type { Evaluation } from '@/lib/evaluate';
import type { Gap } from '@/lib/model/source';
import type { Defect, KeyStub } from '@/lib/pki/content';
import { FORMAT } from './signature';

/** All that a posture is made from. */
export interface Snapshot {
  evaluation: Evaluation;
  /** Those that no cluster holds itself: sources that could not be read at all, and probes that could not be made. */
  gaps: Gap[];
}

const hashes = z.array(z.string());

export const header = z.object({ format: z.literal(FORMAT), version: z.int().min(1), writtenBy: z.string() });

const storedPki = z.object({
  certificates: hashes,
  /** Absent when all are. */
  loadable: hashes.optional(),
  lineByLine: z.object({ certificates: hashes, stopped: z.boolean() }).optional(),
  keys: z.array(z.custom<KeyStub>((key) => typeof key === 'object' && key !== null)),
  defect: z.custom<Defect>((defect) => typeof defect === 'string').optional(),
  needsPassword: z.boolean().optional(),
  passwordFits: z.record(z.string(), z.boolean()).optional(),
  format: z.enum(['JKS', 'JCEKS', 'PKCS12']).optional(),
  inKeystore: z.boolean().optional(),
  entries: z.object({ trusted: hashes, chains: z.array(hashes) }).optional(),
});

const storedObject = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional() }),
});

export const storedCluster = z.object({
  name: z.string(),
  origin: z.looseObject({ type: z.enum(['live', 'files', 'demo']), description: z.string() }),
  staleSince: z.string().optional(),
  coverage: z.looseObject({ read: z.record(z.string(), z.union([z.literal('everywhere'), z.array(z.string())])) }),
  gaps: z.array(z.object({ key: z.string(), resource: z.string(), reason: z.string() })),
  /** By kind key. */
  objects: z.record(z.string(), z.array(storedObject)),
});

export const content = z.object({
  at: z.iso.datetime(),
  readAt: z.iso.datetime(),
  gaps: z.array(z.object({ cluster: z.string(), resource: z.string(), reason: z.string() })),
  /** Base64 of the DER, by SHA-256. */
  certificates: z.record(z.string(), z.base64()),
  materials: z.array(storedPki),
  inputs: z.looseObject({ inventory: z.array(z.object({ $cluster: z.unknown() })).min(1) }),
});

export type StoredPki = z.output<typeof storedPki>;
export type SnapshotContent = z.output<typeof content>;

/** Intake's own checks cannot be run on what it has already reduced, so a snapshot must come back as it was written. */
export const checksumOf = (written: unknown): string => hash('sha256', JSON.stringify(written));
