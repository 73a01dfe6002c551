import type { PodSpec } from '@/lib/inventory/kinds/workloads';
import type { LoadedPair } from '@/lib/material/key-pair';
import type { Resolved } from '@/lib/material/references';
import type { Stored } from '@/lib/material/stored';
import type { Unknown } from '@/lib/model/connection';
import type { FixStep, Severity } from '@/lib/model/finding';
import type { Place, Ref } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import type { Workload } from '@/lib/workloads/workload';
import type { Fault } from '../faults';
import type { Serving } from '../serving';
import type { Listener } from './listener';

export interface ServiceTarget {
  type: 'service';
  /** Where the Service is named. */
  from: Place;
  namespace: string;
  name: string;
  /** The Service port, by number or name. */
  port: number | string;
  /** The client asks for a webhook, so the server's webhook flags name the pair. */
  webhook?: boolean;
  /** The client dials each endpoint's address and, unless it has a `name`, verifies that address. */
  byEndpoint?: boolean;
}

/** A name or address to resolve. */
export interface HostTarget {
  type: 'host';
  from: Place;
  host: string;
  port: number;
  /** The pod's, for the search path. Without it cluster DNS is not asked. */
  namespace?: string;
  /** The pod's own resolver settings. */
  pod?: Pick<PodSpec, 'dnsPolicy' | 'dnsConfig' | 'hostAliases' | 'hostNetwork'>;
  /** For a pod record that the client makes up as it runs: whose pods it stands for. */
  podsOf?: Workload;
}

export type Target =
  | ServiceTarget
  | HostTarget
  | { type: 'listener'; listener: Listener }
  /** Each pod of a workload, by its address. That address is verified unless the client has a `name`. */
  | { type: 'pods'; workload: Workload; port: number }
  /** The adapter already knows who answers. */
  | { type: 'known'; address: string; label: string; ref?: Ref; serving: Serving };

export interface Trust {
  /** The CA files that the configuration names. */
  bundles: Resolved<Stored>[];
  /**
   * What is trusted besides. `public`: the public roots. `callers`: those and `--trust`, and perhaps some private
   * root. `image`: whatever the image holds. Without it, a bundle that cannot be loaded stops the client.
   */
  besides?: 'public' | 'callers' | 'image';
}

export type Checks =
  | { mode: 'full' }
  /** The chain is verified and the name is not. */
  | { mode: 'chain-only' }
  /**
   * `stock` is a sentence, set when this is how the software ships: the finding is then only `info`. `ignored` is one for
   * when the configuration asks for verification and does not get it.
   */
  | { mode: 'skipped'; at: Place; stock?: string; ignored?: string }
  | { mode: 'plaintext' };

/** The CA that a client lacks, and a value in the cluster that holds just what it needs, if one does. */
export interface WantedAnchor {
  certificate: Certificate;
  storedIn?: Stored;
}

/** The adapter's own fixes, since only it knows where this client's settings live. */
export interface Remedies {
  /** Makes the client trust a CA. */
  trust?(anchor: WantedAnchor): FixStep[];
  /** Makes the client verify another name. `dialable` resolve to the server; `covered` only pass the name check. */
  rename?(names: { dialable: string[]; covered: string[] }): FixStep[];
  /** Turns verification on. `anchor` is set if the client would then lack that CA, `name` if it must change. */
  verify?(anchor: WantedAnchor | undefined, name?: string): FixStep[];
  /** Makes the client speak the server's protocol. */
  protocol?(mismatch: 'tls-to-plaintext' | 'plaintext-to-tls' | 'grpc-to-http1'): FixStep[];
  /** Makes the client dial `host`, when cluster DNS does not serve the name that it dials now. */
  redial?(host: string | undefined): FixStep[];
}

/** Something that dials. Each becomes one connection. */
export interface Client {
  type: 'client';
  declaredAt: Place;
  /** Tells it from the object's other connections. It must survive reordering, so never use an index. */
  key: string;
  /** The kind of hop: `Admission webhook`. */
  role: string;
  /** What the client's log calls it, if not by its host: a webhook's name. */
  alias?: string;
  /** Who dials: `kube-apiserver`. */
  label: string;
  target: Target;
  /** The name verified. Defaults to the host dialled. */
  name?: string;
  trust: Trust;
  /** The field that names its CA, for when that is empty: `caBundle`. */
  caSetting?: string;
  checks: Checks;
  /** As OpenSSL does, it goes by the Common Name of a certificate that has no DNS SANs. */
  takesCommonName?: boolean;
  /** The client certificate. */
  identity?: Resolved<LoadedPair>;
  /** The pair only shares a Secret with the CA, and may be the server's own. It is sent only to a server that asks. */
  identityMayBeUnmeant?: boolean;
  speaks?: 'grpc';
  /** Set for kube-apiserver, which no sidecar speaks for. */
  fromControlPlane?: boolean;
  /** Phrases that together tell its errors from all others, wherever they are reported. */
  loggedAs?: string[];
  /** The workload whose pods dial, if it is not the declaring object. */
  runsIn?: Ref;
  /** Faults that the adapter found in the client's own configuration. A `fatal` one stops it before it dials. */
  faults?: { fault: Fault; fatal: boolean; error?: string }[];
  /** Why a connection that would otherwise be trusted may not be made at all. */
  doubt?: Unknown;
  /** The worst that a failure can be. Defaults to `critical`. */
  gravity?: Severity;
  /** What a failure blocks or lets through, as sentences. */
  consequence?: string;
  assumptions?: string[];
  /**
   * Leaves out a connection that would say nothing. `known`: it is listed if something is known of the server, or is
   * wrong. `answered`: the same, unless its Service is missing or idle.
   * `misdirected`: only if its name does not resolve or its port speaks another protocol.
   */
  listedIf?: 'known' | 'answered' | 'misdirected';
  /** Turns Go's words for a fault into this client's log line. */
  logLine?(error: string, fault: Fault | undefined): string;
  remedies?: Remedies;
}
