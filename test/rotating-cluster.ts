// A random cluster that knows what each of its pods has really loaded. It shares no code with the planner, and verifies
// with Node's own X.509, so that it can judge a plan.
import { X509Certificate } from 'node:crypto';
import type { Dice } from '@/e2e/stacks/generator/dice';
import type { RotationStep } from '@/lib/model/rotation';
import { isoTime, MINUTE } from '@/lib/text/time';
import { memoize } from '@/lib/weak-cache';
import { authority, DAY, leaf, type TestCertificate } from './certificates';
import { NOW } from './clock';
import * as kube from './objects';
import { podOf, writtenAt } from './rotation';

type Certificates = readonly TestCertificate[];

export interface Generations {
  old: TestCertificate;
  next: TestCertificate;
  /** What `--to` is given. */
  given: Certificates;
  /** What a bundle may hold at first. */
  anchors: Certificates[];
  /** What is sent after a leaf of each. */
  sent: { old: Certificates; next: Certificates };
}

const [root, first] = [authority('root'), authority('corp')];
const plain = (next: TestCertificate, ...cross: Certificates): Generations => ({
  old: first,
  next,
  given: [next, ...cross],
  anchors: [[first], [root, first]],
  sent: { old: [], next: cross },
});
function intermediates(newRoot: TestCertificate): Generations {
  const [old, next] = [authority('issuing 1', { issuer: root }), authority('issuing 2', { issuer: newRoot })];
  return { old, next, given: [next, newRoot], anchors: [[root], [root, old]], sent: { old: [old], next: [next] } };
}
const second = authority('corp 2');

export const GENERATIONS = [
  plain(second),
  plain(authority('corp')),
  plain(authority('corp', { key: first.key })),
  plain(second, authority('corp 2', { key: second.key, issuer: first })),
  intermediates(root),
  intermediates(authority('root 2')),
];

const parsed = memoize(({ pem }: TestCertificate) => new X509Certificate(pem));
const signersOf = memoize(() => new Map<TestCertificate, boolean>());
function signs(ca: TestCertificate, child: TestCertificate): boolean {
  const known = signersOf(child);
  if (!known.has(ca))
    known.set(ca, parsed(child).checkIssued(parsed(ca)) && parsed(child).verify(parsed(ca).publicKey));
  return known.get(ca)!;
}

const verifies = ([child, ...rest]: Certificates, pool: Certificates): boolean =>
  pool.some((ca) => signs(ca, child!)) || (rest[0] !== undefined && signs(rest[0], child!) && verifies(rest, pool));

interface Value {
  held: Certificates;
  writtenAt: number;
}

interface RealPod {
  startedAt: number;
  pool?: Certificates;
  chain?: Certificates;
}

interface Program {
  name: string;
  /** etcd demands client certificates, and reads its own again once the kubelet has refreshed the file. */
  role: 'server' | 'etcd' | 'client';
  bundle?: string;
  hasPair: boolean;
  bySubPath: boolean;
  dials?: Program;
  pods: RealPod[];
}

const NAMESPACE = 'cert-manager';
const SOURCE = 'roots';
const COPY = 'copied';

export class RotatingCluster {
  now = Math.floor(NOW / 1000) * 1000;
  private readonly values = new Map<string, Value>();
  private readonly programs: Program[] = [];
  private readonly webhooks = new Map<string, Program>();

  constructor(
    private readonly dice: Dice,
    readonly generations: Generations,
  ) {
    const put = (name: string, held: Certificates) => this.values.set(name, { held, writtenAt: this.now - 5 * DAY });
    for (const name of ['trust-a', 'trust-b', SOURCE]) put(name, dice.pick(generations.anchors));
    put(COPY, this.held(SOURCE));
    const add = (program: Omit<Program, 'pods' | 'bySubPath'>): Program => {
      const made: Program = { ...program, bySubPath: dice.chance(0.3), pods: [] };
      if (made.hasPair) put(`${made.name}-tls`, this.issue(made.name, 'old'));
      made.pods = [...Array(dice.pick([1, 2]))].map(() => ({ ...this.start(made), startedAt: this.now - DAY }));
      this.programs.push(made);
      return made;
    };
    const anyBundle = (): string => dice.pick(['trust-a', 'trust-b', COPY]);
    for (let index = dice.pick([1, 2, 3]); index > 0; index--) {
      const isEtcd = dice.chance(0.4);
      const name = `server-${index}`;
      const server = add({
        name,
        role: isEtcd ? 'etcd' : 'server',
        hasPair: true,
        bundle: isEtcd ? anyBundle() : undefined,
      });
      const isWebhook = !isEtcd && dice.chance(0.5);
      if (isWebhook) this.webhooks.set(`hook-${index}`, server);
      if (isWebhook) put(`hook-${index}`, dice.pick(generations.anchors));
      for (let client = dice.pick(isWebhook ? [0, 1] : [1, 2]); client > 0; client--)
        add({ name: `client-${index}-${client}`, role: 'client', bundle: anyBundle(), hasPair: isEtcd, dials: server });
    }
  }

  private held = (name: string): Certificates => this.values.get(name)!.held;

  private issue(name: string, by: 'old' | 'next'): Certificates {
    const names = [`${name}.${NAMESPACE}.svc`];
    return [leaf(this.generations[by], names, { usages: ['server', 'client'] }), ...this.generations.sent[by]];
  }

  private start = ({ name, bundle, hasPair }: Program): RealPod => ({
    startedAt: this.now,
    pool: bundle === undefined ? undefined : this.held(bundle),
    chain: hasPair ? this.held(`${name}-tls`) : undefined,
  });

  private write(name: string, held: Certificates): void {
    this.values.set(name, { held, writtenAt: this.now });
    if (name === SOURCE) this.write(COPY, held);
  }

  /** Time passes, in which the kubelet refreshes files and any pod may be made again. */
  pass(milliseconds: number, restarts = 0): void {
    this.now += milliseconds;
    for (const program of this.programs) {
      const pair = this.values.get(`${program.name}-tls`);
      const reloads = program.role === 'etcd' && !program.bySubPath;
      program.pods = program.pods.map((pod) => {
        if (this.dice.chance(restarts)) return this.start(program);
        const isRefreshed = pair && (this.now - pair.writtenAt >= 2 * MINUTE || this.dice.chance(0.3));
        return reloads && isRefreshed ? { ...pod, chain: pair.held } : pod;
      });
    }
  }

  /** Does what a step says, and yields after each pod of a restart. */
  *take({ action, on: { name }, commands }: RotationStep): Generator<void> {
    const { old, given } = this.generations;
    this.pass(1000);
    if (action === 'trust-new') {
      const added = given.filter(({ pem }) => commands.some(({ code }) => code?.includes(pem.trim())));
      this.write(name, [...this.held(name), ...added]);
    } else if (action === 'drop-old') {
      this.write(
        name,
        this.held(name).filter((one) => one !== old),
      );
    } else if (action === 'reissue') this.write(name, this.issue(name.replace(/-tls$/, ''), 'next'));
    else if (action === 'wait') this.pass(Number(commands[0]!.code!.split(' ')[1]) * 1000);
    else if (action === 'restart') {
      const program = this.programs.find((one) => one.name === name)!;
      for (const index of program.pods.keys()) yield void (program.pods[index] = this.start(program));
    } else throw new Error(`Nothing here calls for ${action}.`);
    this.pass(1000);
    yield;
  }

  /** The handshakes that some two pods would fail. With `without`, as if no bundle or chain had that CA. */
  failures(without?: TestCertificate): string[] {
    const less = (held: Certificates = []): Certificates => held.filter((one) => one !== without);
    const fails = (chains: RealPod[], pools: RealPod[]): boolean =>
      chains.some(({ chain }) => pools.some(({ pool }) => !verifies(less(chain), less(pool))));
    return [
      ...[...this.webhooks].flatMap(([name, { pods }]) =>
        fails(pods, [{ startedAt: 0, pool: this.held(name) }]) ? name : [],
      ),
      ...this.programs.flatMap(({ name, dials, pods }) =>
        dials && (fails(dials.pods, pods) || (dials.role === 'etcd' && fails(pods, dials.pods))) ? name : [],
      ),
    ];
  }

  holds = (ca: TestCertificate): boolean => [...this.values.values()].some(({ held }) => held.includes(ca));

  private programObjects({ name, role, bundle, hasPair, bySubPath, dials, pods }: Program): kube.DemoObject[] {
    const mount = (folder: string, source: kube.DemoMount, files: string[]) =>
      bySubPath ? files.map((subPath) => [`${folder}/${subPath}`, { ...source, subPath }]) : [[folder, source]];
    const mounts = Object.fromEntries([
      ...(bundle ? mount('/trust', kube.fromConfigMap(bundle), ['ca.crt']) : []),
      ...(hasPair ? mount('/certs', kube.fromSecret(`${name}-tls`), ['tls.crt', 'tls.key']) : []),
    ]);
    const own = hasPair && { PEER_CLIENT_CERT: '/certs/tls.crt', PEER_CLIENT_KEY: '/certs/tls.key' };
    const options: kube.WorkloadOptions = {
      server: { mounts, args: ['--tls-cert-file=/certs/tls.crt', '--tls-private-key-file=/certs/tls.key'] },
      etcd: {
        mounts,
        image: 'registry.k8s.io/etcd:3.6.4',
        args: [
          '--listen-client-urls=https://0.0.0.0:8443',
          '--cert-file=/certs/tls.crt',
          '--key-file=/certs/tls.key',
          '--trusted-ca-file=/trust/ca.crt',
        ],
      },
      client: {
        mounts,
        podAnnotations: { 'trustmap.io/stack': 'go' },
        env: { PEER_URL: `https://${dials?.name}.${NAMESPACE}.svc/`, PEER_CA_FILE: '/trust/ca.crt', ...own },
      },
    }[role];
    return [
      ...(role === 'client'
        ? [kube.deployment(NAMESPACE, name, options)]
        : kube.server(NAMESPACE, name, undefined, options)),
      ...pods.map(({ startedAt }, index) =>
        podOf(NAMESPACE, name, { ...options, name: `${name}-${index}`, startedAt: isoTime(startedAt) }),
      ),
    ];
  }

  private valueObject(name: string, { held, writtenAt: time }: Value): kube.DemoObject {
    const metadata = writtenAt(isoTime(time));
    const server = this.webhooks.get(name);
    const bundle = kube.pemOf(...held);
    if (server) {
      const target = { namespace: NAMESPACE, name: server.name };
      return kube.webhookConfiguration('Validating', name, [{ name: `${name}.example.com`, target, bundle }], metadata);
    }
    if (name.endsWith('-tls'))
      return kube.tlsSecret(NAMESPACE, name, [held[0]!, ...held.slice(1)], undefined, { ...metadata });
    const labels = name === COPY ? { 'trust.cert-manager.io/bundle': COPY } : undefined;
    return kube.configMap(NAMESPACE, name, { 'ca.crt': bundle }, { ...metadata, labels });
  }

  /** What the API server would show. */
  objects(): kube.DemoObject[] {
    const spec = {
      sources: [{ configMap: { name: SOURCE, key: 'ca.crt' } }],
      target: { configMap: { key: 'ca.crt' } },
    };
    return [
      kube.namespace(NAMESPACE),
      kube.object('trust.cert-manager.io/v1alpha1', 'Bundle', undefined, COPY, { spec }),
      ...[...this.values].map(([name, value]) => this.valueObject(name, value)),
      ...this.programs.flatMap((program) => this.programObjects(program)),
    ];
  }
}
