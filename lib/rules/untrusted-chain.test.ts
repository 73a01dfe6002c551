import { describe, expect, it } from 'vitest';
import { authority, leaf } from '@/test/certificates';
import * as kube from '@/test/objects';
import { alarms, applyFix, findingOf, frontOf, objectsOf, scan, textOf, verdictsOf } from '@/test/scan';

const RULE = 'untrusted-chain';
const SERVICE = ['policy.guard.svc'];
const root = authority('Corp Root');
const intermediate = authority('Corp Issuing', { issuer: root });

describe('a webhook', () => {
  it('is trusted when its bundle holds its CA among old and expired ones', () => {
    const bundle = kube.pemOf(authority('Corp Root'), authority('Retired', { to: -30 }), root);
    const posture = scan(kube.admissionWebhook({ ca: root, bundle }));
    expect(verdictsOf(posture)).toEqual(['trusted']);
    expect(alarms(posture)).toEqual([]);
  });

  it('fails when its bundle holds an earlier CA of the same name, until the new one is patched in', () => {
    const secret = kube.tlsSecret('guard', 'policy-tls', [leaf(root, SERVICE)], root);
    const objects = kube.admissionWebhook({ secret, bundle: authority('Corp Root').pem });
    const posture = scan(objects);
    const finding = findingOf(posture, RULE);

    expect(alarms(posture)).toEqual([finding]);
    expect(finding.severity).toBe('critical');
    expect(finding.logLine).toContain('possibly because of "x509: ECDSA verification failure"');
    expect(textOf(finding)).toMatch(/another key/);
    expect(objectsOf(finding)).toEqual(
      expect.arrayContaining(['ValidatingWebhookConfiguration/policy', 'Secret/policy-tls']),
    );
    expect(verdictsOf(scan(applyFix(objects, finding)))).toEqual(['trusted']);
  });

  it('may be leaving out an intermediate only if its issuer is not known to be a root', () => {
    const explanationWith = (secret: kube.DemoObject) =>
      findingOf(scan(kube.admissionWebhook({ secret, bundle: authority('Other').pem })), RULE).explanation;
    const served = leaf(root, SERVICE);
    expect(explanationWith(kube.tlsSecret('guard', 'policy-tls', [served]))).toMatch(/`Corp Root` is an intermediate/);
    expect(explanationWith(kube.tlsSecret('guard', 'policy-tls', [served], root))).not.toMatch(/intermediate/);
    expect(explanationWith(kube.tlsSecret('guard', 'policy-tls', [served, root]))).not.toMatch(/intermediate/);
  });

  it('fails without a bundle, since kube-apiserver then trusts only public roots', () => {
    const secret = kube.tlsSecret('guard', 'policy-tls', [leaf(root, SERVICE)], root);
    const objects = kube.admissionWebhook({ secret, bundle: null });
    const finding = findingOf(scan(objects), RULE);
    expect(finding.logLine).toContain('x509: certificate signed by unknown authority');
    expect(verdictsOf(scan(applyFix(objects, finding)))).toEqual(['trusted']);
  });

  it('says what its failure blocks, or lets through', () => {
    const consequence = (failurePolicy: 'Fail' | 'Ignore') =>
      findingOf(scan(kube.admissionWebhook({ bundle: root.pem, webhook: { failurePolicy } })), RULE).consequence;
    expect(consequence('Fail')).toMatch(/pods/i);
    expect(consequence('Fail')).toMatch(/refuse|reject|block/);
    expect(consequence('Ignore')).toMatch(/admit|through/);
  });

  it('is unknown, not broken, when Secrets were not read', () => {
    const posture = scan(kube.admissionWebhook({ secret: null, bundle: root.pem }));
    expect(verdictsOf(posture)).toEqual(['unknown']);
    expect(alarms(posture)).toEqual([]);
  });

  it('makes one finding of several webhooks that share a stale bundle', () => {
    const target = { namespace: 'guard', name: 'policy' };
    const webhooks = ['a.example.com', 'b.example.com'].map((name) => ({ name, target, bundle: root.pem }));
    const posture = scan([...kube.admissionWebhook(), kube.webhookConfiguration('Validating', 'policy', webhooks)]);
    expect(findingOf(posture, RULE).connections).toHaveLength(2);
  });
});

describe('kube-apiserver as any other client', () => {
  const target = { namespace: 'guard', name: 'policy' };
  const secret = kube.tlsSecret('guard', 'policy-tls', [leaf(root, SERVICE)], root);
  const stale = authority('Corp Root').pem;

  it.each([
    kube.apiService('v1.metrics.example.com', target, { bundle: stale }),
    kube.convertedCrd({ group: 'example.com', kind: 'Widget', plural: 'widgets' }, target, stale),
  ])('fails on the stale bundle of a $kind, until it is patched', (client) => {
    const objects = [...kube.admissionWebhook({ ca: root, secret }), client];
    const finding = findingOf(scan(objects), RULE);
    expect(objectsOf(finding)).toContain(`${client.kind}/${client.metadata.name}`);
    expect(verdictsOf(scan(applyFix(objects, finding)))).toEqual(['trusted', 'trusted']);
  });
});

describe('an Ingress', () => {
  const shop = leaf(intermediate, ['shop.example.com']);
  const verdict = (posture: ReturnType<typeof scan>) => frontOf(posture).verdict;

  it('is trusted when it serves its intermediate', () => {
    const posture = scan(kube.ingressHost({ chain: [shop, intermediate] }), { trust: [root] });
    expect(verdict(posture)).toBe('trusted');
    expect(alarms(posture)).toEqual([]);
  });

  it('is unknown under a private root that --trust does not name', () => {
    const posture = scan(kube.ingressHost({ chain: [shop, intermediate] }));
    expect(verdict(posture)).toBe('unknown');
    expect(alarms(posture)).toEqual([]);
  });

  it('fails when it leaves out an intermediate that is seen elsewhere, until that is appended', () => {
    const elsewhere = kube.configMap('shop', 'issuing-ca', { 'ca.crt': intermediate.pem });
    const objects = [...kube.ingressHost({ chain: [shop] }), elsewhere];
    const finding = findingOf(scan(objects, { trust: [root] }), RULE);
    expect(textOf(finding)).toMatch(/intermediate/);
    expect(textOf(finding)).toContain('Corp Issuing');
    expect(verdict(scan(applyFix(objects, finding), { trust: [root] }))).toBe('trusted');
  });

  it('is not said to lack an intermediate that only shares the name of its issuer', () => {
    const namesake = kube.configMap('shop', 'issuing-ca', {
      'ca.crt': authority('Corp Issuing', { issuer: root }).pem,
    });
    expect(verdict(scan([...kube.ingressHost({ chain: [shop] }), namesake], { trust: [root] }))).toBe('unknown');
  });
});
