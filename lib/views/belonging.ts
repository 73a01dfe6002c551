// Which clusters and namespaces a thing belongs to. Every page filters by this, so that they agree.
import { isDefined, unique } from '@/lib/collections';
import type { Connection } from '@/lib/model/connection';
import type { Finding } from '@/lib/model/finding';
import { ownerChoices } from '@/lib/model/owners';
import type { Ref } from '@/lib/model/ref';
import { memoize } from '@/lib/weak-cache';
import { connectionsById, findingKey, findingsByKey, perPosture } from './indexes';

export type Belonging = Record<'cluster' | 'namespace', string[]>;

export type ChosenScope = Partial<Record<keyof Belonging | 'owner', string>>;

const joined = (parts: Belonging[]): Belonging => ({
  cluster: unique(parts.flatMap(({ cluster }) => cluster)),
  namespace: unique(parts.flatMap(({ namespace }) => namespace)),
});

export const whereAre = (refs: readonly Ref[]): Belonging => ({
  cluster: unique(refs.map(({ cluster }) => cluster)),
  namespace: unique(refs.map(({ namespace }) => namespace).filter(isDefined)),
});

/** Each choice may be met by another object, as by the two ends of a connection. */
export const belongsTo = (
  belonging: Belonging & { owner?: string[] },
  { cluster, namespace, owner }: ChosenScope,
): boolean =>
  (!cluster || belonging.cluster.includes(cluster)) &&
  (!namespace || belonging.namespace.includes(namespace)) &&
  (!owner || belonging.owner?.includes(owner) === true);

/** What a finding involves is a connection's own only if the finding has no other, which it might be about. */
const objectsAtFault = ({ subject, related, connections }: Finding): Ref[] =>
  connections.length > 1 ? [subject] : [subject, ...related];

/** Where its two ends, their certificates and bundles, and the objects at fault are, and whose its ends and its findings are. */
export const connectionBelonging = perPosture((posture) =>
  memoize((connection: Connection): Belonging & { owner: string[] } => {
    const { declaredBy, server, presented, trust, clientCertificate, findings, owner, serverOwner } = connection;
    const stored = [presented?.storedIn, clientCertificate?.storedIn, ...trust.storedIn].map((place) => place?.ref);
    const own = findings.map((finding) => findingsByKey(posture).get(findingKey(finding))).filter(isDefined);
    const refs = [declaredBy, server.ref, server.workload, ...stored, ...own.flatMap(objectsAtFault)];
    return {
      owner: ownerChoices(posture, [owner, serverOwner, ...own.map((finding) => finding.owner)]),
      ...whereAre(refs.filter(isDefined)),
    };
  }),
);

/** Where its objects are, and wherever a connection that it affects belongs. */
export const findingBelonging = perPosture((posture) =>
  memoize(({ cluster, subject, related, connections }: Finding): Belonging => {
    const affected = connections.map((id) => connectionsById(posture).get(id)).filter(isDefined);
    const own = [{ cluster: [cluster], namespace: [] }, whereAre([subject, ...related])];
    return joined([...own, ...affected.map(connectionBelonging(posture))]);
  }),
);
