import { expect, it } from 'vitest';
import { cluesIn } from './clues';

it.each([
  ['Post "https://Policy.guard.svc:443/validate?timeout=10s": EOF', 'policy.guard.svc'],
  ['{"msg":"failed calling webhook \\"policy.example.com\\": x"}', 'policy.example.com'],
  ['dial tcp 192.0.2.7:2379: connect: connection refused', '192.0.2.7'],
  ['local SSL certificate shop/shop-tls was not found', 'shop/shop-tls'],
  ['no endpoints available for service "policy"', 'policy'],
  ['unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale', 'v1beta1.metrics.k8s.io'],
])('finds the name in %s', (line, name) => {
  expect(cluesIn(line).names).toContain(name);
});

it('keeps the names that a certificate offers apart from the one that was dialled', () => {
  const { names, offered } = cluesIn('certificate is valid for a.shop.svc, *.shop, not b.shop.svc');
  expect([...names]).toEqual(['b.shop.svc']);
  expect([...offered]).toEqual(['a.shop.svc', '*.shop']);
});
