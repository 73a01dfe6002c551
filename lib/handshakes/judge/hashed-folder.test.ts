import { expect, it } from 'vitest';
import { subjectHash } from '@/lib/stacks/openssl/subject-hash';
import { authority, leaf, type TestCertificate } from '@/test/certificates';
import { QUEUE, queueCa } from '@/test/clients';
import * as kube from '@/test/objects';
import { dialling, QUEUE_URL, workerConnection } from '@/test/queue-worker';
import { alarms, findingOf, scan, textOf } from '@/test/scan';

type Folder = Record<string, TestCertificate[]>;

const [other, namesake] = [authority('other-ca'), authority('queue-ca')];
const issuing = authority('issuing', { issuer: queueCa });
const hashOf = ({ certificate }: TestCertificate): string => subjectHash(certificate.subject);
const [ROOT, OTHER, ISSUING] = [queueCa, other, issuing].map(hashOf);
const PYTHON = { image: 'python:3.12', env: { SSL_CERT_DIR: '/cas' } };

function withFolder(folder: Folder, worker: kube.WorkloadOptions = PYTHON, signer = queueCa): kube.DemoObject[] {
  const files = Object.entries(folder).map(([name, cas]) => [name, cas.map(({ pem }) => pem).join('')]);
  return [
    kube.configMap('bus', 'cas', Object.fromEntries(files)),
    ...dialling({ ...worker, mounts: { '/cas': kube.fromConfigMap('cas') } }, { certificate: leaf(signer, [QUEUE]) }),
  ];
}

// Each verdict is that of `openssl verify -CApath`.
it.each<[string, string, Folder, TestCertificate?]>([
  ['trusted', 'under its hash', { [`${ROOT}.0`]: [queueCa] }],
  ['fails', 'under another hash', { '5ad8a5d6.0': [queueCa] }],
  ['fails', 'after a gap', { [`${ROOT}.1`]: [queueCa] }],
  ['fails', 'with a padded number', { [`${ROOT}.00`]: [queueCa] }],
  ['trusted', 'after a namesake', { [`${ROOT}.0`]: [namesake], [`${ROOT}.1`]: [queueCa] }],
  ['fails', 'after an empty file', { [`${ROOT}.0`]: [], [`${ROOT}.1`]: [queueCa] }],
  ['trusted', 'second in its file', { [`${ROOT}.0`]: [other, queueCa] }],
  ['fails', "in another CA's file", { [`${OTHER}.0`]: [other, queueCa] }],
  ['trusted', "in its intermediate's file", { [`${ISSUING}.0`]: [issuing, queueCa] }, issuing],
  ['fails', 'with an unsent intermediate in its file', { [`${ROOT}.0`]: [queueCa, issuing] }, issuing],
])('%s: the root %s', (verdict, _, folder, signer) => {
  expect(workerConnection(withFolder(folder, PYTHON, signer)).verdict).toBe(verdict);
});

it.each([
  ['fails', { command: ['curl', '--capath', '/cas', QUEUE_URL] }],
  ['trusted', { ...PYTHON, image: 'golang:1.25' }],
  ['unknown', { env: PYTHON.env }],
])('%s under a wrong hash for %j', (verdict, worker) => {
  expect(workerConnection(withFolder({ '5ad8a5d6.0': [queueCa] }, worker)).verdict).toBe(verdict);
});

it('names the file that OpenSSL would open', () => {
  const posture = scan(withFolder({ [`${ROOT}.0`]: [namesake], '5ad8a5d6.0': [queueCa] }));
  const { title, fix } = findingOf(posture, 'invalid-setting');
  expect(title).toContain('/cas/5ad8a5d6.0 is not where OpenSSL looks for queue-ca');
  expect(fix[0]?.text).toContain(`/cas/${ROOT}.1`);
});

it('blames no misnamed file that the chain does not need', () => {
  expect(alarms(scan(withFolder({ [`${ROOT}.0`]: [queueCa], '5ad8a5d6.0': [other] })))).toEqual([]);
});

it('gives a missing CA a file of its own', () => {
  expect(textOf(findingOf(scan(withFolder({ [`${OTHER}.0`]: [other] })), 'untrusted-chain'))).toContain(
    `/cas/${ROOT}.0`,
  );
});
