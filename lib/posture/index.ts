import type { IdleAcceptance } from '@/lib/model/acceptance';
import type { BlindSpotGroup } from '@/lib/model/blind-spot';
import type { Connection, Expiry } from '@/lib/model/connection';
import type { Drift } from '@/lib/model/drift';
import type { Finding } from '@/lib/model/finding';
import type { Ref } from '@/lib/model/ref';
import type { Rendering } from '@/lib/model/rendering';
import type { KeyHolding } from '@/lib/model/renewal';
import type { Gap, Origin } from '@/lib/model/source';

export interface ClusterSummary {
  name: string;
  origin: Origin;
  /** The UID of `kube-system`, which tells clusters apart whatever people call them. */
  uid?: string;
  /** Set when only these namespaces were read. */
  namespaces?: string[];
  objects: number;
  /** `source` says where the domain is stated. Without it, the domain is assumed. */
  dns?: { domain: string; source?: string };
  /** Set while its API server is away: the results rest on what was known at this time. */
  staleSince?: string;
}

export interface CertificateSummary {
  /** Lower-case hex of the DER. */
  sha256: string;
  /** A short name for people: the common name, else the first SAN, else the organisation. */
  label: string;
  subject: string;
  commonName?: string;
  issuer: string;
  serial: string;
  notBefore: string;
  notAfter: string;
  /** When it comes within the user's threshold for a warning. */
  expiringFrom: string;
  isCA: boolean;
  selfSigned: boolean;
  publicRoot: boolean;
  /** `RSA 2048`, `ECDSA P-256`. */
  key: string;
  signatureAlgorithm: string;
  hasSanExtension: boolean;
  dnsNames: string[];
  ipAddresses: string[];
  /** Hashes of the known certificates whose key signed this one, longest-lived first. */
  issuedBy: string[];
  /** The path that `effectiveExpiry` is taken from, from the certificate up. Set only where signatures allow several. */
  path?: string[];
  /** The end of the path that a client trusts, and the soonest if clients differ. With no client, of its best path. */
  effectiveExpiry: Expiry;
  /** Whether its private key is stored with it somewhere. */
  hasKey: boolean;
  /** It is yet to be issued, so its hash, serial and dates are made up, and it has no PEM. */
  simulated?: true;
  /** When its issuer is expected to replace it. */
  renewsAt?: string;
  /** Empty for public roots, `--trust` and certificates that were only seen on the wire. */
  foundIn: (Ref & { field: string })[];
  /** With `--owner-label`: the teams that hold it with its key, or if nobody has that, those that store it. */
  owners?: string[];
}

/** Everything that trustmap concludes at one time. Plain data. */
export interface Posture {
  version: 1;
  /** The time that was judged. */
  at: string;
  clusters: ClusterSummary[];
  /** The keys of `--owner-label`. Without it, nothing has an owner. */
  ownerLabels?: string[];
  /** Set by `--owner`: it holds only what is these teams', or hurts them. */
  onlyOwners?: string[];
  gaps: Gap[];
  /** Absent in what trustmap 0.1.0 stored. */
  blindSpots?: BlindSpotGroup[];
  /** Soonest effective expiry first. */
  certificates: CertificateSummary[];
  /** Those that the simulator describes in a controller's place, and the public roots that only they lead to. */
  simulatedCertificates?: CertificateSummary[];
  /** Each certificate that is stored with its key, once for each object. Only where it was asked for, and not in a scan's JSON. */
  holdings?: KeyHolding[];
  /** Worst first. */
  connections: Connection[];
  /** Worst first. */
  findings: Finding[];
  /** Absent when every acceptance is in force and in use. */
  idleAcceptances?: IdleAcceptance[];
  /** Absent when no object has a desired state or a tool that applies it. */
  drift?: Drift;
  /** Absent when no desired state needed rendering. */
  rendering?: Rendering;
}
