import type { Adapter } from '../adapter';
import { Application } from './argo-cd-kinds';
import { BundleDeployment } from './fleet-kinds';
import { GitRepository, HelmRelease, Kustomization } from './flux-kinds';

export const gitOps: Adapter = {
  title: 'Argo CD, Flux, Fleet and Helm',
  assumes: 'A sync writes the fields that the desired state sets, and leaves those that it never set.',
  reads: [Application, Kustomization, HelmRelease, GitRepository, BundleDeployment],
  facts: () => [],
};
