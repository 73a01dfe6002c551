import type { Integration } from '@/lib/facts/integration';
import { citing } from '@/lib/facts/kit/cite';
import { pulledClaim, pulledCopies, type Copier } from '@/lib/facts/kit/copier';
import { copyTasks, namespacePatterns, type Pushing } from '@/lib/facts/kit/copy-tasks';
import type { Renewing } from '@/lib/facts/renewing';

const PREFIX = 'reflector.v1.k8s.emberstack.com';
const copier: Copier = {
  label: 'reflector',
  source: `${PREFIX}/reflects`,
  allowed: `${PREFIX}/reflection-allowed`,
  version: `${PREFIX}/reflected-version`,
};

const AUTOMATIC = `${PREFIX}/reflection-auto-enabled`;
const LIMITS = [`${PREFIX}/reflection-allowed-namespaces`, `${PREFIX}/reflection-auto-namespaces`];

/** A list that is empty allows every namespace, and a selector beside it is taken to. */
const pushing: Pushing = (annotations) => {
  if ([copier.allowed, AUTOMATIC].some((name) => annotations[name]?.toLowerCase() !== 'true')) return undefined;
  const limits = LIMITS.filter((name) => annotations[name] && !annotations[`${name}-selector`]);
  const tests = limits.map((name) => namespacePatterns(annotations[name]));
  return (namespace) => tests.every((test) => test(namespace));
};

const renewing: Renewing = (held) => {
  const claim = pulledClaim(held, copier);
  const source = claim?.copyOf && held.cluster.find(claim.copyOf);
  if (!claim || !source || source.metadata.annotations?.[copier.allowed]?.toLowerCase() === 'true') return claim;
  return { ...claim, renewed: 'by-hand', reason: 'Its source does not allow reflection, so the copy stays as it is.' };
};

export const reflector: Integration = {
  title: 'Reflector',
  assumes: [
    {
      that: 'A copy names its source in `reflects`, as `namespace/name`.',
      reference: citing('emberstack/kubernetes-reflector', 'v10.0.63')('README.md'),
    },
    { that: 'A copy should hold the same certificates as its source within five minutes of a change.' },
  ],
  annotations: [copier.source, copier.allowed, AUTOMATIC, ...LIMITS.flatMap((name) => [name, `${name}-selector`])],
  reconcilers: [copyTasks(copier, pushing)],
  facts: (cluster) => pulledCopies(cluster, copier),
  renewing,
};
