import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import type { Names } from '@/lib/pki/names';
import type { LineReader } from './reading';
import type { Symptom } from './symptom';
import type { Verification, VerifyRequest } from './verification';

/** The server as the client's error messages name it. */
export interface Peer {
  host: string;
  port: number | string;
  grpc: boolean;
}

/** A client's private key, as the container sees it. */
export interface KeyFile {
  path: string;
  /** The permission bits, such as 0o644. */
  mode: number;
  ownedByRoot: boolean;
}

/** How one TLS library, with the options of one program, loads trust, verifies a peer and reports a failure. */
export interface Stack {
  /** `go`, `curl`. It appears in the JSON and in annotations, so it must not change. */
  id: string;
  /** `Go`, `curl`. */
  label: string;
  /** The anchors that it gets from one CA file. The same content gives the same array. */
  load(content: PkiContent): readonly Certificate[];
  /** A CA file that is missing or cannot be loaded costs only a warning, and the client goes on without it. */
  survivesBadCaFile?: boolean;
  /** What the client does if it will not use this file, whatever key is in it. */
  refusesKey?(file: KeyFile): Symptom | undefined;
  /** It leaves a host's final dot in the SNI. A Go server ends such a handshake with the alert `decode_error`. */
  sendsFinalDot?: boolean;
  /** Why an intermediate in its pool may not do, if not for want of a root. It follows the label in a sentence. */
  passesOverAnchors?: string;
  /** The valid paths, or the first error that this stack meets. */
  verify(request: VerifyRequest): Verification;
  /** Whether it takes a certificate with these names for the host. Pass the certificate where it is at hand. */
  covers(names: Names, host: string, leaf?: Certificate): boolean;
  /** The error as the program gets it. */
  say(symptom: Symptom, peer: Peer): string;
  /** The core of that error, short enough to quote in a sentence. */
  sayBriefly(symptom: Symptom, peer: Peer): string;
  /** What its words in a log line mean. */
  read: LineReader;
}
