import type { FixStep, Severity } from '@/lib/model/finding';
import type { Place, Ref } from '@/lib/model/ref';
import type { Process } from '@/lib/workloads/process';
import type { Fault } from '../faults';
import type { Serving } from '../serving';
import type { Client } from './client';
import type { Listener } from './listener';

/** Says what a known server presents, where its mounts would not tell or would mislead. */
export interface KnownServer {
  type: 'server';
  cluster: string;
  /** Undefined when the process is not this server, or the port is not the one in question. */
  serving(process: Process, port: number | undefined): Serving | undefined;
}

/** A controller that keeps a Secret or a field up to date, so that fixes must go through it. */
export interface Writer {
  type: 'writer';
  /** The Secret, or the object whose CA bundle it writes. */
  target: Ref;
  /** The object that tells it what to write, such as a Certificate. */
  by: Ref;
  /** `cert-manager` */
  label: string;
  renewsAt?: number;
  /** Makes it write the target afresh. */
  rewrite?: FixStep[];
  /** Makes it issue a certificate that also covers `name`. */
  addName?(name: string): FixStep[];
}

/** What one source says about a cluster's DNS. For each field, the first source that states it wins. */
export interface DnsSetting {
  type: 'dns';
  cluster: string;
  /** The cluster domain first, then any other zone that answers for Services. */
  domains?: string[];
  podRecords?: boolean;
  /** `the Corefile`, `--cluster-domain`. */
  source: string;
  place?: Place;
}

/** A fault that an adapter sees outside any one connection. */
export interface LooseFault {
  type: 'fault';
  cluster: string;
  fault: Fault;
  severity: Severity;
  consequence?: string;
}

export type Fact = Client | Listener | KnownServer | Writer | DnsSetting | LooseFault;

export type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;
