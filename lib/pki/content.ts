import { isRecord } from '@/lib/collections';
import type { Certificate, PublicKey } from './certificate';

/** Why bytes that were meant as certificates or a key cannot be loaded. */
export type Defect =
  | 'empty'
  | 'placeholder'
  | 'base64-twice'
  | 'der'
  | 'pkcs7'
  | 'keystore'
  | 'damaged-keystore'
  | 'lost-line-breaks'
  | 'fused-markers'
  | 'indented'
  | 'encrypted'
  | 'truncated'
  | 'corrupt'
  | 'wrong-block'
  | 'too-large';

/** All that is kept of a private key. */
export interface KeyStub {
  /** Absent when the key is encrypted or damaged. */
  publicKey?: PublicKey;
}

/** A keystore as Java sees it. As a trust store, it trusts `trusted` and the first certificate of each chain. */
export interface KeystoreEntries {
  /** The trusted-certificate entries. */
  trusted: Certificate[];
  /** The chain of each private key entry, with the key's own certificate first. Those of CAs come last. */
  chains: Certificate[][];
}

/** As Java's store types name them. */
export type KeystoreFormat = 'JKS' | 'JCEKS' | 'PKCS12';

/** What OpenSSL gets from a PEM text. */
export interface LineByLine {
  certificates: Certificate[];
  /** It met a bad block after these. */
  stopped: boolean;
}

/** What one stored value holds, with every private key reduced to its public half. */
export interface PkiContent {
  type: 'material';
  /** Every certificate that could be recovered, in stored order, even from a form that clients cannot load. */
  certificates: Certificate[];
  keys: KeyStub[];
  /** The certificates that Go's PEM reader yields. The same array as `certificates` when nothing is wrong. */
  loadable: Certificate[];
  /** Set when what OpenSSL gets differs from `loadable`. */
  lineByLine?: LineByLine;
  /** Set when a client that wants PEM would miss some or all of what is there. */
  defect?: Defect;
  /** It came out of a JKS or PKCS#12 store, so PEM cannot take its place. */
  inKeystore?: boolean;
  /** Of a keystore. An older snapshot lacks it. */
  format?: KeystoreFormat;
  /** It is a PKCS#12 store whose certificates are encrypted. */
  needsPassword?: boolean;
  /** Whether the password in a workload's field opens it, by `passwordKey`, where the two could be compared. */
  passwordFits?: Record<string, boolean>;
  /** Of a keystore that is whole. A snapshot written by trustmap 0.1.0 may lack them. */
  entries?: KeystoreEntries;
}

export const isPkiContent = (node: unknown): node is PkiContent =>
  isRecord(node) && node.type === 'material' && Array.isArray(node.certificates);

const NO_CERTIFICATES: Certificate[] = [];

/** None for any other kind of value. */
export const certificatesHeldBy = (value: unknown): Certificate[] =>
  isPkiContent(value) ? value.certificates : NO_CERTIFICATES;
