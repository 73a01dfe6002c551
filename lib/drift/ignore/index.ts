import { fluxOptOut } from '@/lib/adapters/gitops/annotations';
import type { Application, IgnoredFields } from '@/lib/adapters/gitops/argo-cd-kinds';
import { ARGO_CD_SETTINGS, globalIgnoreRules } from '@/lib/adapters/gitops/argo-cd-settings';
import type { BundleDeployment } from '@/lib/adapters/gitops/fleet-kinds';
import type { FluxIgnoreRule } from '@/lib/adapters/gitops/flux-kinds';
import type { Cluster } from '@/lib/inventory/cluster';
import { ConfigMap } from '@/lib/inventory/kinds/storage';
import { perRevision } from '@/lib/inventory/memo';
import type { KubeObject } from '@/lib/inventory/object';
import { encloses, pointerOf, type Path } from '@/lib/inventory/paths';
import { digestOf } from '@/lib/inventory/value';
import { childField, describeRef, type Place } from '@/lib/model/ref';
import type { Applier } from '../appliers';
import { toJson } from '../describe';
import { managersOf } from '../field-writer';
import type { Jq } from '../jq';
import type { NoteGap } from '../wanted';
import { matchesGlob, select, type IgnoreRule, type Subject } from './rule';

export interface IgnoreContext extends Subject {
  cluster: Cluster;
  jq?: Jq;
  noteGap: NoteGap;
}

const coveredBy = (pointers: readonly string[], path: Path): boolean =>
  pointers.some((pointer) => encloses(pointer, pointerOf(path)));

const existsIn =
  ({ cluster, kind, object }: IgnoreContext) =>
  (name: string): boolean =>
    cluster.get(kind, object.metadata.namespace, name) !== undefined;

function selectedByJq({ object, jq, noteGap }: IgnoreContext, place: Place, expression: string): string[] {
  const { name, namespace, labels, annotations } = object.metadata;
  const json = toJson({ ...object, position: undefined, metadata: { name, namespace, labels, annotations } });
  const result = jq?.(expression, json) ?? { failure: 'jq is not available' };
  if ('paths' in result) return result.paths.map(pointerOf);
  noteGap(`${describeRef(place.ref)}, ${place.field}`, `a jq expression was not applied: ${result.failure}`);
  return [];
}

function argoRule(
  context: IgnoreContext,
  place: Place,
  rule: IgnoredFields & { group?: string; kind?: string; namespace?: string; name?: string },
  respected: boolean,
): IgnoreRule {
  const { group = '', kind = '', name, namespace } = rule;
  const { jsonPointers = [], jqPathExpressions = [], managedFieldsManagers = [] } = rule;
  return {
    place,
    respected,
    ...select({ group, kind, name: name || undefined, namespace: namespace || undefined }, context, existsIn(context)),
    written: [...jsonPointers, ...jqPathExpressions],
    covers: (path) =>
      coveredBy(jsonPointers, path) ||
      managersOf(context.object, path).some(({ manager = '' }) => managedFieldsManagers.includes(manager)) ||
      jqPathExpressions.some((expression) => coveredBy(selectedByJq(context, place, expression), path)),
  };
}

const argoSettings = perRevision((cluster) =>
  cluster.list(ConfigMap).filter(({ metadata }) => metadata.name === ARGO_CD_SETTINGS),
);

function argoRules(context: IgnoreContext, home: Cluster, application: Application | undefined): IgnoreRule[] {
  const { ignoreDifferences = [], syncPolicy } = application?.spec ?? {};
  const respected = syncPolicy?.syncOptions?.includes('RespectIgnoreDifferences=true') ?? false;
  const own = application
    ? ignoreDifferences.map((rule, index) =>
        argoRule(context, { ref: home.ref(application), field: `spec.ignoreDifferences[${index}]` }, rule, respected),
      )
    : [];
  const beside = argoSettings(home).filter(({ metadata }) => metadata.namespace === application?.metadata.namespace);
  const global = (beside.length > 0 ? beside : argoSettings(home)).flatMap((settings) =>
    Object.entries(settings.data).flatMap(([key, value]) =>
      (digestOf(globalIgnoreRules, value) ?? []).map((rule) =>
        argoRule(context, { ref: home.ref(settings), field: childField('data', key) }, rule, respected),
      ),
    ),
  );
  return [...own, ...global];
}

/** Flux's targets are regular expressions. Alternatives and `.*` are understood, which is how they are written. */
const matchesTarget = (pattern: string, text: string): boolean =>
  pattern
    .replace(/[()^$\\]/g, '')
    .split('|')
    .some((alternative) => matchesGlob(alternative.replace(/\.[*+]/g, '*'), text));

function hasSelectedLabels({ metadata: { labels = {} } }: KubeObject, selector = ''): boolean {
  return selector.split(',').every((term) => {
    const [, name, negated, value] = /^\s*([\w./-]+)\s*(!?)==?\s*([\w.-]*)\s*$/.exec(term) ?? [];
    return name === undefined || (labels[name] === value) !== Boolean(negated);
  });
}

function fluxRules(context: IgnoreContext, place: Place | undefined, rules: FluxIgnoreRule[] = []): IgnoreRule[] {
  const optOut = fluxOptOut(context.object);
  if (optOut) {
    const own = { ref: context.cluster.ref(context.object), field: optOut };
    return [{ place: own, respected: true, isAimedHere: true, written: [], covers: () => true }];
  }
  if (!place) return [];
  return rules.flatMap(({ paths = [], target = {} }, index) => {
    if (!hasSelectedLabels(context.object, target.labelSelector)) return [];
    const { group, kind, namespace, name } = target;
    return {
      place: { ...place, field: `${place.field}[${index}]` },
      respected: true,
      ...select({ group: group || undefined, kind, namespace, name }, context, existsIn(context), matchesTarget),
      written: paths,
      covers: (path) => coveredBy(paths, path),
    };
  });
}

function fleetRules(context: IgnoreContext, home: Cluster, deployment: BundleDeployment): IgnoreRule[] {
  return (deployment.spec?.options?.diff?.comparePatches ?? []).map((patch, index) => {
    const { apiVersion = '', kind = '', namespace, name, jsonPointers = [], operations = [] } = patch;
    // `op: ignore` only stops Fleet from reporting the object as missing.
    const removed = operations.flatMap(({ op, path }) => (op === 'remove' && path ? [path] : []));
    const selection = { apiVersion, kind, namespace: namespace || undefined, name: name || undefined };
    return {
      place: { ref: home.ref(deployment), field: `spec.options.diff.comparePatches[${index}]` },
      respected: true,
      ...select(selection, context, existsIn(context), matchesTarget),
      written: [...jsonPointers, ...operations.map(({ op = '', path = '' }) => `${op} ${path}`)],
      covers: (path) => coveredBy([...jsonPointers, ...removed], path),
    };
  });
}

/** The ignore rules that the tool which applies an object would try on it. */
export function ignoreRulesOf(applier: Applier | undefined, context: IgnoreContext): IgnoreRule[] {
  if (!applier || applier.type === 'helm') return [];
  const { home, settings } = applier;
  const at = (field: string): Place | undefined => settings && { ref: home.ref(settings), field };
  switch (applier.type) {
    case 'argo-cd':
      return argoRules(context, home, applier.settings);
    case 'kustomization':
      return fluxRules(context, at('spec.ignore'), applier.settings?.spec?.ignore);
    case 'helm-release':
      return fluxRules(context, at('spec.driftDetection.ignore'), applier.settings?.spec?.driftDetection?.ignore);
    case 'fleet':
      return applier.settings ? fleetRules(context, home, applier.settings) : [];
  }
}
