import type { FixStep, Severity } from '@/lib/model/finding';
import type { Place } from '@/lib/model/ref';
import type { Process } from '@/lib/workloads/process';
import type { Fault } from '../faults';
import type { Serving } from '../serving';
import type { Client } from './client';
import type { Listener } from './listener';
import type { Generated, Injector, Interceptor, Report } from './pods';
import type { Copy, Injection, Writer } from './upkeep';

/** Says what a known server presents, where its mounts would not tell or would mislead. */
export interface KnownServer {
  type: 'server';
  cluster: string;
  /** Undefined when the process is not this server, or the port is not the one in question. */
  serving(process: Process, port: number | undefined): Serving | undefined;
}

/** Cluster DNS answers for `from`, or with `suffix` for every name that ends in it, as it would for `to`. */
export interface DnsRewrite {
  from: string;
  to: string;
  suffix: boolean;
}

/** What one source says about a cluster's DNS. For each field, the first source that states it wins. */
export interface DnsSetting {
  type: 'dns';
  cluster: string;
  /** The cluster domain first, then any other zone that answers for Services. */
  domains?: string[];
  podRecords?: boolean;
  /** The zones that have pod records, where the source tells zones apart. */
  podZones?: string[];
  /** Zones that are forwarded or otherwise answered for. */
  elsewhere?: string[];
  rewrites?: DnsRewrite[];
  /** Makes the DNS server answer for the Services and pods of a zone. */
  serve?(zone: string): FixStep[];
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

export type Fact =
  | Client
  | Listener
  | KnownServer
  | Writer
  | Injection
  | Copy
  | Injector
  | Interceptor
  | Generated
  | Report
  | DnsSetting
  | LooseFault;

export type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;
