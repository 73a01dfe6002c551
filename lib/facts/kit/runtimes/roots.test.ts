import { describe, expect, it } from 'vitest';
import { evaluate } from '@/lib/evaluate';
import { Secret } from '@/lib/inventory/kinds/storage';
import { readJks } from '@/lib/pki/jks';
import { CA_FILE, queueCa } from '@/test/clients';
import { NOW } from '@/test/clock';
import { jksOf } from '@/test/jks';
import * as kube from '@/test/objects';
import { dialling, QUEUE_URL, workerConnection } from '@/test/queue-worker';
import { clusterOf, connectionOf, findingOf, scan } from '@/test/scan';

describe('the roots of a process', () => {
  const store = kube.secret('bus', 'store', { 'trust.jks': jksOf([queueCa]) });
  const opened = readJks(jksOf([queueCa]))!;
  const withStore = { image: 'eclipse-temurin:17', mounts: { '/store': kube.fromSecret('store') } };
  const curl = (...words: string[]) => ['curl', ...words, QUEUE_URL];

  it.each<[string, string, kube.WorkloadOptions]>([
    ['trusted', 'Node.js with its own variable', { image: 'node:22', env: { NODE_EXTRA_CA_CERTS: CA_FILE } }],
    ['fails', "Node.js with OpenSSL's variable", { image: 'node:22', env: { SSL_CERT_FILE: CA_FILE } }],
    [
      'trusted',
      "Node.js when told to read OpenSSL's",
      { image: 'node:22', env: { SSL_CERT_FILE: CA_FILE, NODE_OPTIONS: '--max-old-space-size=512 --use-openssl-ca' } },
    ],
    ['fails', "Java with OpenSSL's variable", { image: 'eclipse-temurin:17', env: { SSL_CERT_FILE: CA_FILE } }],
    [
      'trusted',
      'Java with a trust store',
      { ...withStore, env: { JAVA_OPTS: '-Xmx1g -Djavax.net.ssl.trustStore=/store/trust.jks' } },
    ],
    [
      'fails',
      'Java with PEM as its trust store',
      { ...withStore, env: { JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${CA_FILE}` } },
    ],
    [
      'trusted',
      'Java, whose command line outranks the variable',
      {
        ...withStore,
        command: ['java', '-Djavax.net.ssl.trustStore=/store/trust.jks', '-jar', 'app.jar'],
        env: { JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${CA_FILE}` },
      },
    ],
    [
      'unknown',
      'Java with JAVA_OPTS and no script to pass them on',
      {
        ...withStore,
        command: ['java', '-jar', 'app.jar'],
        env: { JAVA_OPTS: '-Djavax.net.ssl.trustStore=/store/trust.jks' },
      },
    ],
    [
      'trusted',
      'Java with JAVA_OPTS that the kubelet passes on',
      {
        ...withStore,
        command: ['java', '$(JAVA_OPTS)', '-jar', 'app.jar'],
        env: { JAVA_OPTS: '-Djavax.net.ssl.trustStore=/store/trust.jks' },
      },
    ],
    [
      'trusted',
      'Java with JAVA_OPTS that a script passes on',
      {
        ...withStore,
        command: ['sh', '-c', 'exec java -Xmx1g ${JAVA_OPTS} -jar app.jar'],
        env: { JAVA_OPTS: '-Djavax.net.ssl.trustStore=/store/trust.jks' },
      },
    ],
    [
      'unknown',
      'Java with the property after its jar',
      { ...withStore, command: ['java', '-jar', 'app.jar', '-Djavax.net.ssl.trustStore=/store/trust.jks'] },
    ],
    [
      'trusted',
      'Java with the property between -jar and the file',
      { ...withStore, command: ['java', '-jar', '-Djavax.net.ssl.trustStore=/store/trust.jks', 'app.jar'] },
    ],
    [
      'trusted',
      'any program whose CA is a keystore',
      { mounts: withStore.mounts, env: { QUEUE_CA_FILE: '/store/trust.jks' } },
    ],
    ['fails', 'curl with a keystore', { mounts: withStore.mounts, command: curl('--cacert', '/store/trust.jks') }],
    [
      'fails',
      'Java without the password of its PKCS#12 store',
      { ...withStore, env: { JAVA_OPTS: '-Djavax.net.ssl.trustStore=/store/trust.p12' } },
    ],
    [
      'trusted',
      'Java with it',
      {
        ...withStore,
        env: { JAVA_OPTS: '-Djavax.net.ssl.trustStore=/store/trust.p12 -Djavax.net.ssl.trustStorePassword=a' },
      },
    ],
    [
      'fails',
      'Java with an empty one in a variable',
      {
        ...withStore,
        env: { JAVA_OPTS: '-Djavax.net.ssl.trustStorePassword= -Djavax.net.ssl.trustStore=/store/trust.p12' },
      },
    ],
    [
      'fails',
      'Java with an empty one as a flag',
      {
        ...withStore,
        command: ['java', '-Djavax.net.ssl.trustStore=/store/trust.p12', '-Djavax.net.ssl.trustStorePassword=', 'App'],
      },
    ],
    ['trusted', 'requests', { image: 'python:3.12', env: { REQUESTS_CA_BUNDLE: CA_FILE } }],
    ['trusted', 'Go with a folder', { image: 'golang:1.25', env: { SSL_CERT_DIR: '/trust' } }],
    [
      'fails',
      'Python with a folder that has no hashed names',
      { image: 'python:3.12', env: { SSL_CERT_DIR: '/trust' } },
    ],
    ['fails', 'Go with a folder in place of a file', { image: 'golang:1.25', env: { SSL_CERT_FILE: '/trust' } }],
    ['fails', 'Go with a file in place of a folder', { image: 'golang:1.25', env: { SSL_CERT_DIR: CA_FILE } }],
    ['fails', 'curl with a file in place of a folder', { command: curl('--capath', CA_FILE) }],
    ['fails', 'curl with such a folder', { command: curl('--capath', '/trust') }],
    ['unverified', "BusyBox's wget", { image: 'busybox:1.37', command: ['wget', QUEUE_URL] }],
  ])('%s: %s', (verdict, _, options) => {
    const cluster = clusterOf([...dialling(options), store]);
    // The server opens keystores once it has read a cluster.
    cluster.upsert(Secret, {
      ...cluster.get(Secret, 'bus', 'store')!,
      data: { 'trust.jks': opened, 'trust.p12': { ...opened, needsPassword: true } },
    });
    expect(connectionOf(evaluate({ inventory: [cluster], at: NOW }), 'Deployment', 'worker').verdict).toBe(verdict);
  });

  it.each([
    ['whose password it lacks', { ...opened, needsPassword: true }],
    ['with no entry', readJks(jksOf([]))!],
  ])('has Java find no anchors in a store %s', (_, value) => {
    const env = { JAVA_TOOL_OPTIONS: '-Djavax.net.ssl.trustStore=/store/trust.jks' };
    const cluster = clusterOf([...dialling({ ...withStore, env }), store]);
    cluster.upsert(Secret, { ...cluster.get(Secret, 'bus', 'store')!, data: { 'trust.jks': value } });
    expect(connectionOf(evaluate({ inventory: [cluster], at: NOW }), 'Deployment', 'worker').error).toContain(
      'the trustAnchors parameter must be non-empty',
    );
  });

  it('takes no folder in NODE_EXTRA_CA_CERTS', () => {
    const posture = scan(dialling({ image: 'node:22', env: { NODE_EXTRA_CA_CERTS: '/trust' } }));
    expect(findingOf(posture, 'invalid-setting').title).toContain('takes only a file');
  });

  it("says that requests would not read Python's roots", () => {
    const { assumptions } = workerConnection(dialling({ image: 'python:3.12', env: { SSL_CERT_FILE: CA_FILE } }));
    expect(assumptions.join()).toContain('does not use requests');
  });

  it("keeps no password of a JVM's options", () => {
    const JAVA_TOOL_OPTIONS =
      '-Djavax.net.ssl.trustStore=/store/trust.jks -Djavax.net.ssl.trustStorePassword=planted -Dkey=planted';
    expect(JSON.stringify(scan([...dialling({ ...withStore, env: { JAVA_TOOL_OPTIONS } }), store]))).not.toContain(
      'planted',
    );
  });
});
