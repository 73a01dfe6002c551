import type { Page } from '@playwright/test';
import { copiedBy, expect, heading, open, panel, paste, searchBox, test } from './fixtures';

interface Incident {
  name: string;
  rule: string;
  subject: string;
  /** As its program logs it, and not as trustmap predicts it. */
  line: string;
  /** What the page must say of the cause, and what its fix must hold. */
  cause: RegExp;
  fix: RegExp[];
}

const INCIDENTS: Incident[] = [
  {
    name: 'Armada',
    rule: 'untrusted-chain',
    subject: 'armada-executor',
    line: 'ERRO[2024-03-11T09:14:02.118Z]job_requester.go:52 Failed to request new jobs leases because rpc error: code = Unavailable desc = connection error: desc = "transport: authentication handshake failed: tls: failed to verify certificate: x509: certificate signed by unknown authority"',
    cause: /armada\.example\.com/,
    fix: [
      /BEGIN CERTIFICATE/,
      /additionalVolumes\n {2}value:\n {4}- name:/,
      /additionalVolumeMounts/,
      /SSL_CERT_(FILE|DIR)/,
    ],
  },
  {
    name: 'etcd',
    rule: 'verification-skipped',
    subject: 'etcd-backup',
    line: '{"level":"warn","logger":"etcd-client","caller":"v3/retry_interceptor.go:62","msg":"retrying of unary invoker failed","error":"rpc error: code = DeadlineExceeded desc = latest balancer error: last connection error: connection error: desc = \\"transport: authentication handshake failed: x509: certificate is valid for etcd-0, *.cluster.local, not etcd.kube-system.svc.cluster.local\\""}',
    cause: /one label/,
    fix: [/ENDPOINT: '?198\.51\.100\.\d+/, /ETCDCTL_INSECURE_SKIP_TLS_VERIFY/],
  },
  {
    name: 'KEDA',
    rule: 'drift-defaulted-field',
    subject: 'v1beta1.external.metrics.k8s.io',
    line: 'ERROR cert-rotation Error updating webhook with certificate {"name": "v1beta1.external.metrics.k8s.io", "gvk": "apiregistration.k8s.io/v1, Kind=APIService", "error": "APIService.apiregistration.k8s.io \\"v1beta1.external.metrics.k8s.io\\" is invalid: spec.insecureSkipTLSVerify: Invalid value: true: may not be true if caBundle is present"}',
    cause: /insecureSkipTLSVerify/,
    fix: [/ignoreDifferences/, /\/spec\/insecureSkipTLSVerify/],
  },
  {
    name: 'Pixie',
    rule: 'cluster-domain-mismatch',
    subject: 'pixie',
    line: 'time="2023-05-02T10:41:07Z" level=error msg="Error making statusz call" error="Get \\"https://10-4-2-7.pl.pod.cluster.local:50800/statusz\\": dial tcp: lookup 10-4-2-7.pl.pod.cluster.local on 10.0.0.10:53: no such host"',
    cause: /batch\.example\.net/,
    fix: [/configmap\/coredns/, /service-tls-certs/, /headless/i],
  },
  {
    name: 'Scylla',
    rule: 'pull-secret-missing',
    subject: 'cleanup-orders-eu-1-a-0',
    line: 'Warning  Failed  12s (x4 over 98s)  kubelet  Failed to pull image "mirror.example.com/linkerd/proxy:stable-2.14.10": rpc error: code = Unknown desc = failed to resolve reference: pulling from host mirror.example.com failed with status code [manifests stable-2.14.10]: 401 Unauthorized',
    cause: /Linkerd/,
    fix: [/patch serviceaccount\/default[^]*mirror-login/, /delete pod\/cleanup-orders/],
  },
];

async function expectDiagnosis(page: Page, title: string, { cause, fix }: Incident): Promise<void> {
  await expect(heading(page)).toHaveText(title);
  await expect(page.getByRole('main')).toContainText(cause);
  for (const part of fix) await expect(panel(page, 'Fix')).toContainText(part);
}

for (const incident of INCIDENTS) {
  test(`${incident.name}: the overview, its log line and its link all lead to the fix`, async ({
    page,
    browser,
    posture,
  }) => {
    const { id, title, fix } = posture.findings.find(
      ({ rule, subject }) => rule === incident.rule && subject.name === incident.subject,
    )!;
    await open(page, '/');
    await panel(page, 'Worst findings').locator(`a[href^="/findings/${id}"]`).click();
    await expectDiagnosis(page, title, incident);
    expect(await copiedBy(page.getByRole('button', { name: 'Copy fix' }).first())).toBe(
      fix.find(({ code }) => code)!.code,
    );
    const link = await copiedBy(page.getByRole('button', { name: 'Copy link' }));

    await page.goBack();
    await expect(panel(page, 'Worst findings')).toBeVisible();
    await paste(page, incident.line);
    await expect(searchBox(page).getByRole('option').first()).toContainText(title);
    await page.keyboard.press('Enter');
    await expect(heading(page)).toHaveText(title);

    const fresh = await browser.newContext();
    const colleague = await fresh.newPage();
    await open(colleague, link);
    await expectDiagnosis(colleague, title, incident);
    await expect(colleague.getByText(/different cluster/)).toHaveCount(0);
    await fresh.close();
  });
}

test('Armada with TLS off: the frame error leads to the Ingress that speaks HTTP/1.1', async ({ page }) => {
  await open(page, '/');
  await paste(page, 'connection error: desc = "error reading server preface: http2: frame too large"');
  await page.keyboard.press('Enter');
  await expect(heading(page)).toContainText('armada-server');
  await expect(panel(page, 'Fix')).toContainText('grpc-services');
});

test('etcd: Prometheus is shown beside the backup, verifying the same servers', async ({ page }) => {
  await open(page, '/');
  await panel(page, 'Worst findings')
    .getByRole('link', { name: /etcd-backup/ })
    .click();
  await expect(panel(page, 'Other connections to this server')).toContainText(
    /Trusted.*etcd\.cluster\.local.*Prometheus/,
  );
});
