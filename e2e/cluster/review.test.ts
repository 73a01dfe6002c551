// An incident from start to end: kube-apiserver calls a real webhook while a recording scanner follows the cluster.
import { createServer } from 'node:https';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { isAboutFinding } from '@/lib/model/history';
import { openScanner } from '@/server/cli/open-scanner';
import { resolveSettings } from '@/server/cli/settings';
import { History } from '@/server/history/history';
import { authority, leaf } from '@/test/certificates';
import { bundledCommand, runToEnd } from '@/test/command';
import { folderWith } from '@/test/folder';
import * as kube from '@/test/objects';
import { connectionOf, findingOf } from '@/test/scan';
import { listen } from '@/test/servers';
import { startGateway } from '../lab/gateway';
import { startLab, type Lab } from '../lab/lab';
import { tool } from '../lab/tools';
import { waitFor } from '../lab/wait';

const trustmap = bundledCommand();
const HOST = 'policy.guard.svc';
const CLUSTER_IP = '127.96.2.1';
const [ca, newCa] = [authority('policy-ca'), authority('new-ca')];
const [healthy, misnamed, reissued] = [leaf(ca, [HOST]), leaf(ca, ['policy.old.svc']), leaf(newCa, [HOST])];

let lab: Lab;
let consulted = 0;
const server = createServer({ cert: healthy.pem, key: healthy.keyPem }, async (request, response) => {
  const { request: asked, ...envelope } = (await json(request)) as { request: { uid: string } };
  consulted++;
  response.writeHead(200, { 'content-type': 'application/json', connection: 'close' });
  response.end(JSON.stringify({ ...envelope, response: { uid: asked.uid, allowed: true } }));
});

beforeAll(async () => {
  lab = await startLab();
  const port = await listen(server, CLUSTER_IP);
  const target = { namespace: 'guard', name: 'policy', port };
  const hook = { name: 'policy.example.com', target, bundle: ca.pem, rule: { resources: ['configmaps'] } };
  await lab.applyAll([
    kube.tlsSecret('guard', 'policy-tls', [healthy], ca),
    kube.deployment('guard', 'policy', { mounts: { '/certs': kube.fromSecret('policy-tls') } }),
    kube.service('guard', 'policy', { port, spec: { clusterIP: CLUSTER_IP } }),
    kube.endpoints('guard', 'policy'),
    kube.endpointSlice('guard', 'policy'),
    kube.webhookConfiguration('Validating', 'policy', [{ ...hook, objectSelector: { matchLabels: { hook: 'on' } } }]),
  ]);
});
afterAll(async () => {
  server.close().closeAllConnections();
  await lab?.stop();
});

async function recording(kubeconfig: string) {
  const folder = folderWith();
  const scanner = await openScanner(await resolveSettings({ kubeconfig: [kubeconfig] }, {}), { live: true });
  const history = new History(scanner, folder, (warning) => expect.fail(warning));
  onTestFinished(() => (scanner.stop(), history.stop()));
  await history.start();
  await scanner.rescan();
  const events = () => history.events(scanner.posture()!, {})!.items.toReversed();
  return { folder, scanner, events };
}

/** Waits until the API server's own call of the webhook ends in this way. */
async function admission(error?: string): Promise<void> {
  const object = kube.configMap('guard', 'trial', {}, { labels: { hook: 'on' } });
  await waitFor(error ?? 'the webhook to admit it', async () => {
    const before = consulted;
    const { status, text } = await lab.call('POST', '/api/v1/namespaces/guard/configmaps?dryRun=All', object);
    return error ? text.includes(error) : status === 201 && consulted > before;
  });
}

async function serve(certificate: typeof healthy, issuer: typeof ca, manager: string): Promise<void> {
  const path = `/api/v1/namespaces/guard/secrets/policy-tls?fieldManager=${manager}`;
  await lab.must('PUT', path, kube.tlsSecret('guard', 'policy-tls', [certificate], issuer));
  server.setSecureContext({ cert: certificate.pem, key: certificate.keyPem });
  server.closeAllConnections();
}

test('a webhook breaks twice and is mended with the pasted fix, and the review tells it so', async () => {
  const { folder, scanner, events } = await recording(lab.kubeconfig);
  const recorded = (type: string) => waitFor(type, () => events().find((event) => event.type === type));
  await admission();

  await serve(misnamed, ca, 'first-hand');
  await admission('certificate is valid for policy.old.svc');
  await recorded('appeared');
  const first = findingOf(scanner.posture()!, 'name-not-covered');

  await serve(reissued, newCa, 'second-hand');
  await admission('certificate signed by unknown authority');
  await recorded('became');
  const second = findingOf(scanner.posture()!, 'untrusted-chain');

  const fix = second.fix.find(({ code, change }) => code && change)!;
  const env = { ...process.env, KUBECONFIG: lab.kubeconfig, HOME: folder };
  const PATH = `${dirname(await tool('kubectl'))}:${process.env.PATH}`;
  expect(await runToEnd('sh', ['-c', fix.code!], { env: { ...env, PATH } })).toMatchObject({ status: 0 });
  await admission();
  await recorded('resolved');

  const review = (...args: string[]) =>
    runToEnd(process.execPath, [trustmap, 'review', '--data-dir', folder, ...args], { env });
  const [markdown, html] = await Promise.all([review(first.id), review('--since', '-1h', '-o', 'html')]);
  const rows = [...markdown.stdout.matchAll(/^\| \d+ \| [\d-]+ \d\d:\d\d:\d\d UTC \| (.*) \|$/gm)].map(
    ([, what]) => what,
  );
  expect(rows).toEqual([
    expect.stringMatching(
      /^Certificate `policy.old.svc` .* replaced `policy.guard.svc` .*guard\/policy-tls.* by `first-hand`/,
    ),
    `Critical: ${first.title}. Follows from 1.`,
    expect.stringMatching(/ replaced `(policy-ca|policy.old.svc)` .*guard\/policy-tls.* by `second-hand`/),
    expect.stringMatching(/ replaced `(policy-ca|policy.old.svc)` .*guard\/policy-tls.* by `second-hand`/),
    `Critical: ${second.title}. Follows from 3 and 4.`,
    `Replaced: ${first.title}. It was replaced by: ${second.title}. Follows from 3 and 4.`,
    expect.stringMatching(
      /^Certificate `new-ca` .*caBundle` of ValidatingWebhookConfiguration `policy`\. Written by `kubectl-/,
    ),
    `Resolved: ${second.title}. Follows from 7.`,
  ]);
  expect(markdown.stdout).toMatch(/Lasted:[^]*is valid for policy.old.svc[^]*unknown authority[^]*After.*is trusted/);
  expect(html.stdout.match(/<h2 id="[\w-]+">Incident|<svg|class="handshake"/g)).toHaveLength(5);
  for (const secret of [lab.token, ...[healthy, misnamed, reissued].map(({ keyPem }) => keyPem.split('\n')[1]!)]) {
    expect(markdown.stdout + html.stdout).not.toContain(secret);
  }
});

test('lists that fail with a 500 write no history, and are not blamed on rights', async () => {
  await serve(misnamed, ca, 'first-hand');
  const expired = leaf(ca, ['shop.example.com'], { to: -1 });
  await lab.applyAll(kube.ingressHost({ chain: [expired, ca] }));
  const gateway = await startGateway(lab);
  onTestFinished(gateway.stop);
  const { scanner, events } = await recording(gateway.kubeconfig);
  const before = events();
  expect(before.filter(isAboutFinding)).not.toEqual([]);

  gateway.before = ({ url, response }) => /\/(namespaces|secrets)$/.test(url.pathname) && response.writeHead(500).end();
  await scanner.rescan();
  const { unknown } = connectionOf(scanner.posture()!, 'ValidatingWebhookConfiguration', 'policy');
  expect(unknown).toEqual({
    reason: expect.stringContaining('the request failed'),
    settledBy: expect.stringContaining('tries the list again'),
  });
  expect(events()).toEqual(before);

  const severity = () => findingOf(scanner.posture()!, 'certificate-expired').severity;
  gateway.before = ({ url, response }) => url.pathname.endsWith('/ingresses') && response.writeHead(500).end();
  await scanner.rescan();
  expect([severity(), events()]).toEqual(['warning', before]);

  gateway.before = undefined;
  await scanner.rescan();
  expect([scanner.posture()?.gaps, severity(), events()]).toEqual([[], 'critical', before]);
});
