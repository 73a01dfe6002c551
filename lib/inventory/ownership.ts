import type { Owner } from '@/lib/model/drift';
import type { KubeObject } from './object';

const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export const OWNERSHIP_ANNOTATIONS = [TRACKING_ID, RELEASE_NAME, RELEASE_NAMESPACE];

/** `<app>:<group>/<Kind>:<namespace>/<name>`. An id that was copied from another object confers nothing. */
function argoOwner({ kind, metadata }: KubeObject): Owner | undefined {
  const [, app, trackedKind, name] =
    /^([^:]+):[^:/]*\/([^:]+):[^/]*\/(.+)$/.exec(metadata.annotations?.[TRACKING_ID] ?? '') ?? [];
  if (app === undefined || trackedKind !== kind || name !== metadata.name) return undefined;
  const [application = app, namespace] = app.split('_').reverse();
  return { tool: 'Argo CD', kind: 'Application', namespace, name: application };
}

const stated = (tool: Owner['tool'], kind: Owner['kind'], name?: string, namespace?: string): Owner | undefined =>
  name === undefined ? undefined : { tool, kind, name, namespace };

/** Flux and Fleet install through Helm, so their objects have a release as well as an owner. */
export const releaseOf = ({ metadata: { annotations } }: KubeObject): Owner | undefined =>
  stated('Helm', 'release', annotations?.[RELEASE_NAME], annotations?.[RELEASE_NAMESPACE]);

export function ownerOf(object: KubeObject): Owner | undefined {
  const { labels, annotations } = object.metadata;
  if (!labels && !annotations) return undefined;
  const labelled = (tool: Owner['tool'], kind: Owner['kind'], name: string, namespace: string): Owner | undefined =>
    stated(tool, kind, labels?.[name], labels?.[namespace]);
  return (
    (annotations?.[TRACKING_ID] === undefined ? undefined : argoOwner(object)) ??
    labelled('Flux', 'HelmRelease', 'helm.toolkit.fluxcd.io/name', 'helm.toolkit.fluxcd.io/namespace') ??
    labelled('Flux', 'Kustomization', 'kustomize.toolkit.fluxcd.io/name', 'kustomize.toolkit.fluxcd.io/namespace') ??
    labelled('Fleet', 'Bundle', 'fleet.cattle.io/bundle-name', 'fleet.cattle.io/bundle-namespace') ??
    releaseOf(object)
  );
}
