import { describe, expect, it } from 'vitest';
import { evaluate } from '@/lib/evaluate';
import { Secret } from '@/lib/inventory/kinds/storage';
import { Deployment } from '@/lib/inventory/kinds/workloads';
import type { Connection } from '@/lib/model/connection';
import { keystoreContent } from '@/lib/pki/keystore';
import { authority, leaf } from '@/test/certificates';
import { CA_FILE, QUEUE, queueAndWorker, queueCa } from '@/test/clients';
import { NOW } from '@/test/clock';
import { followsChangesTo } from '@/test/incremental';
import * as kube from '@/test/objects';
import { alarms, clusterOf, connectionsOf, findingOf, scan, textOf } from '@/test/scan';

interface Server extends kube.ServerOptions {
  /** Mounted at `/conf`. */
  files?: Record<string, string>;
  container?: object;
  appProtocol?: string;
}

const CERTS = { '/certs': kube.fromSecret('queue-tls') };
const OTHER = { '/other': kube.fromSecret('other-tls') };
const VERIFYING = ['--cacert', CA_FILE, `https://${QUEUE}:7000`];
const PLAIN = [`http://${QUEUE}:7000`];

/** A worker dials port 7000 of a Service, whose name says nothing, and which leads to 8443. */
function dial({ files = {}, container, appProtocol, mounts, ...server }: Server, curl = VERIFYING) {
  const options = {
    port: 7000,
    portName: 'data',
    mounts: { '/conf': kube.fromConfigMap('conf'), ...mounts },
    ...server,
  };
  const objects = queueAndWorker({ command: ['curl', ...curl] }, { server: options });
  const specOf = (kind: string) =>
    objects.find((one) => one.kind === kind && one.metadata.name === 'queue')?.spec as {
      ports: [object];
      template: { spec: { containers: [object] } };
    };
  Object.assign(specOf('Deployment').template.spec.containers[0], container);
  Object.assign(specOf('Service').ports[0], { appProtocol });
  return scan([
    ...objects,
    kube.configMap('bus', 'conf', files),
    kube.tlsSecret('bus', 'other-tls', [leaf(authority('stranger'), ['other.example.com'])]),
  ]);
}

const connection = (server: Server, curl?: string[]): Connection | undefined =>
  connectionsOf(dial(server, curl), 'Deployment', 'worker')[0];
const verdict = (server: Server, curl?: string[]) => connection(server, curl)?.verdict;
const mismatch = (server: Server, curl?: string[]): string =>
  textOf(findingOf(dial(server, curl), 'protocol-mismatch'));
const probe = (scheme?: string, port: number | string = 8443) => ({ readinessProbe: { httpGet: { scheme, port } } });

describe('k8s.io/apiserver', () => {
  const image = 'registry.k8s.io/metrics-server/metrics-server:v0.7.2';
  const named = ['--tls-cert-file=/certs/tls.crt', '--tls-private-key-file=/certs/tls.key'];

  it('serves --tls-cert-file, wherever --cert-dir stands', () => {
    const args = ['--secure-port=8443', '--cert-dir=/other', ...named];
    const { verdict, presented } = connection({ image, args, mounts: { ...OTHER, ...CERTS } }) ?? {};
    expect([verdict, presented?.description]).toEqual(['trusted', 'the pair that --tls-cert-file names']);
  });

  it.each(['/tmp', '/certs'])('signs its own certificate when %s holds no apiserver.crt', (folder) => {
    const server = { image, args: ['--secure-port=8443', `--cert-dir=${folder}`], mounts: CERTS };
    expect(connection(server)).toMatchObject({ verdict: 'fails', presented: { basis: 'default' } });
  });

  it('claims nothing of a folder that a CSI driver fills, or of another program with the same flags', () => {
    const args = ['--secure-port=8443', '--cert-dir=/certs'];
    expect(verdict({ image, args, mounts: { '/certs': { csi: { driver: 'certs.example.com' } } } })).toBe('unknown');
    expect(verdict({ args, mounts: CERTS })).toBe('trusted');
  });
});

describe('controller-runtime', () => {
  const address = '--metrics-bind-address=:8443';

  it('speaks plaintext with --metrics-secure=false, although it is given a pair', () => {
    const args = [address, '--metrics-secure=false', '--metrics-cert-path=/certs'];
    expect(mismatch({ args, mounts: CERTS })).toContain('--metrics-secure');
  });

  it("serves the metrics pair, and never the webhook's", () => {
    const mounts = { ...CERTS, ...OTHER };
    expect(verdict({ args: [address, '--webhook-cert-path=/other', '--metrics-cert-path=/certs'], mounts })).toBe(
      'trusted',
    );
    expect(verdict({ args: [address, '--webhook-cert-path=/certs'], mounts: CERTS })).toBe('fails');
  });

  it("does not lend the webhook's pair to a port of which nothing is known", () => {
    const ports = [{ containerPort: 8443 }, { containerPort: 9443 }];
    const server = { args: ['--webhook-cert-path=/certs'], mounts: CERTS, ports };
    expect(connection(server)?.unknown?.reason).toContain('serves its pair on port 9443');
  });

  it('answers health checks in plaintext', () => {
    expect(mismatch({ args: ['--health-probe-bind-address=:8443'], mounts: CERTS })).toContain('--health-probe');
  });
});

it.each(['0.0.0.0:8443', '[$(IP)]:8443'])('knows that kube-rbac-proxy on %s takes only TLS', (address) => {
  const server = { image: 'quay.io/brancz/kube-rbac-proxy:v0.18.0', args: [`--secure-listen-address=${address}`] };
  expect(mismatch(server, PLAIN)).toContain('--secure-listen-address');
  expect(connection(server)).toMatchObject({ verdict: 'fails', presented: { basis: 'default' } });
});

describe('an exporter', () => {
  const web = (more = '') => ({
    args: ['--web.listen-address=:8443', '--web.config.file=/conf/web.yml'],
    files: { 'web.yml': `tls_server_config:\n  cert_file: ../certs/tls.crt\n  key_file: ../certs/tls.key\n${more}` },
    mounts: { ...OTHER, ...CERTS },
  });

  it('serves the pair of its web configuration, and says on which line', () => {
    expect(connection(web())?.presented?.description).toContain('line 2: tls_server_config.cert_file');
    expect(verdict(web(), PLAIN)).toBe('fails');
  });

  it('demands what client_auth_type says', () => {
    const demanding = (type: string) => web(`  client_ca_file: /certs/ca.crt\n  client_auth_type: ${type}\n`);
    expect(verdict(demanding('RequireAndVerifyClientCert'))).toBe('unknown');
    expect(verdict(demanding('VerifyClientCertIfGiven'))).toBe('trusted');
  });

  it('is not taken for plaintext when it has TLS flags of its own, as the Prometheus operator does', () => {
    const args = [
      '--web.listen-address=:8443',
      '--web.enable-tls=true',
      '--web.cert-file=/certs/tls.crt',
      '--web.key-file=/certs/tls.key',
    ];
    expect([verdict({ args, mounts: CERTS }), verdict({ args })]).toEqual(['trusted', 'unknown']);
  });

  it('speaks plaintext without one', () => {
    expect(mismatch({ args: ['--web.listen-address=:8443'] })).toContain('--web.listen-address');
  });
});

describe('Spring Boot', () => {
  const pem =
    'server.port=8443\nserver.ssl.certificate=file:/certs/tls.crt\nserver.ssl.certificate-private-key=/certs/tls.key\n';
  const server = { files: { 'application.properties': pem }, mounts: { ...OTHER, ...CERTS } };

  it('serves the pair of server.ssl, unless a variable turns it off', () => {
    expect(connection(server)?.presented?.description).toContain('line 2');
    expect(mismatch({ ...server, env: { SERVER_SSL_ENABLED: 'false' } })).toContain('SERVER_SSL_ENABLED');
  });

  it('refuses plaintext with a keystore inside its jar', () => {
    const env = { SERVER_PORT: '8443', SERVER_SSL_KEY_STORE: 'classpath:keystore.p12' };
    expect([verdict({ env }), verdict({ env }, PLAIN)]).toEqual(['unknown', 'fails']);
  });

  it('serves the key entry of its keystore, and does not guess among several', () => {
    const env = { SERVER_PORT: '8443', SERVER_SSL_KEY_STORE: 'file:/store/keystore.p12' };
    const server = { env, mounts: { '/store': kube.fromSecret('store') } };
    const verdictWith = (...names: string[]) => {
      const objects = queueAndWorker({ command: ['curl', '--cacert', CA_FILE, `https://${QUEUE}`] }, { server });
      const cluster = clusterOf([...objects, kube.secret('bus', 'store', {})]);
      const store = keystoreContent({ trusted: [], chains: names.map((name) => [leaf(queueCa, [name]).certificate]) });
      cluster.upsert(Secret, { ...cluster.get(Secret, 'bus', 'store')!, data: { 'keystore.p12': store } } as Secret);
      return connectionsOf(evaluate({ inventory: [cluster], at: NOW }), 'Deployment', 'worker')[0]?.verdict;
    };
    expect([verdictWith(QUEUE), verdictWith('other'), verdictWith('other', QUEUE)]).toEqual([
      'trusted',
      'fails',
      'unknown',
    ]);
  });

  it('leaves alone what depends on a profile', () => {
    const files = { ...server.files, 'application-dev.properties': 'server.ssl.enabled=false\n' };
    expect(alarms(dial({ ...server, files }, PLAIN))).toEqual([]);
  });
});

describe('the Prometheus operator', () => {
  const args = (on: boolean, folder: string) => [
    '--web.listen-address=:8443',
    `--web.enable-tls=${on}`,
    `--web.cert-file=${folder}/tls.crt`,
    `--web.key-file=${folder}/tls.key`,
  ];
  const mounts = { ...OTHER, ...CERTS };

  it('serves --web.cert-file once TLS is on', () => {
    expect(verdict({ args: args(true, '/certs'), mounts, container: probe('HTTPS') })).toBe('trusted');
    expect(verdict({ args: args(true, '/other'), mounts })).toBe('fails');
    expect(mismatch({ args: args(false, '/certs'), mounts })).toContain('by --web.enable-tls');
  });

  it('demands a client certificate only if the file of their CA exists', () => {
    const demanding = (file: string) =>
      connection({ args: [...args(true, '/certs'), `--web.client-ca-file=${file}`], mounts });
    expect(demanding('/certs/ca.crt')?.unknown?.reason).toContain('client certificate');
    expect(demanding('/certs/absent.crt')?.verdict).toBe('trusted');
  });
});

describe('a configuration file', () => {
  const receiver = (tls = '') => ({
    'tempo.yaml': `distributor:\n  receivers:\n    otlp:\n      protocols:\n        grpc: {endpoint: "0.0.0.0:8443"${tls}}\n`,
  });

  it('gives a receiver TLS only with a tls block', () => {
    expect(mismatch({ files: receiver(), mounts: CERTS })).toContain('line 5');
    const tls = ', tls: {cert_file: /certs/tls.crt, key_file: /certs/tls.key}';
    expect(verdict({ files: receiver(tls), mounts: CERTS })).toBe('trusted');
  });

  const listener = (more = '') => ({
    files: {
      'a.yaml': `api:\n  listen: ":8443"\n  tls: {cert_file: /other/tls.crt, key_file: /other/tls.key${more}}\n`,
    },
    mounts: { ...OTHER, ...CERTS },
  });

  it('serves the pair beside a listening address, and not the one that happens to fit', () => {
    expect(verdict(listener())).toBe('fails');
    expect(alarms(dial(listener(', enabled: false'), PLAIN))).toEqual([]);
  });
});

describe('probes and appProtocol', () => {
  it.each<Server>([{ container: probe('HTTPS') }, { appProtocol: 'https' }, { env: { HTTPS_PORT: '8443' } }])(
    'refuses plaintext with an unknown certificate, by %j',
    (server) => expect([verdict(server), verdict(server, PLAIN)]).toEqual(['unknown', 'fails']),
  );

  it('follows a probe to a named port, and ignores one of another port', () => {
    const ports = [{ name: 'web', containerPort: 8443 }];
    expect(mismatch({ ports, container: probe('HTTPS', 'web') }, PLAIN)).toContain('HTTPS readinessProbe');
    expect(alarms(dial({ container: probe('HTTPS', 9000) }, PLAIN))).toEqual([]);
  });

  it('takes an HTTP probe for plaintext only where no key is mounted', () => {
    expect(mismatch({ container: probe() })).toContain('HTTP readinessProbe');
    expect(connection({ container: probe(), mounts: CERTS })?.unknown?.reason).toContain('conflict');
  });

  it.each<Server>([
    { container: probe(), args: ['--secure-port=8443'] },
    { container: probe('HTTPS'), args: ['--metrics-bind-address=:8443', '--metrics-secure=false'] },
  ])('raises no alarm when signs conflict: %j', (server) => {
    expect(verdict(server)).toBe('unknown');
    expect(alarms(dial(server, PLAIN))).toEqual([]);
  });
});

it('keeps nothing of a probe but its scheme and port', () => {
  const httpGet = { scheme: 'HTTPS', port: 8443, path: '/?t=hunter2', httpHeaders: [{ name: 'A', value: 'hunter2' }] };
  const cluster = clusterOf([kube.deployment('bus', 'queue', { sidecars: [{ livenessProbe: { httpGet } }] })]);
  expect(cluster.list(Deployment)[0]?.spec?.template?.spec?.containers?.[1]?.livenessProbe).toEqual({
    httpGet: { scheme: 'HTTPS', port: '8443' },
  });
});

followsChangesTo('Workloads as servers');
