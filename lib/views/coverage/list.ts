import { groupBy } from '@/lib/collections';
import type { Paged, Sample } from '@/lib/model/api';
import { ownerChoices } from '@/lib/model/owners';
import type { Ref } from '@/lib/model/ref';
import { explainMiss, matchName, type NameMatch, type NameMiss } from '@/lib/pki/names';
import type { Posture } from '@/lib/posture';
import { connectionBelonging, whereAre, type Belonging, type ChosenScope } from '../belonging';
import { filterByFacets, textFilter, type Facets } from '../filters';
import { mapItems, pageOf, sampleOf } from '../paging';
import { connectionRow, type ConnectionRow } from '../rows';
import { sansOf, servedLeaves, type Dialled, type Served } from './dialled';

const PAGE_SIZE = 20;
/** Names and SANs listed for each certificate: in the list, and when one is shown alone. */
const MOST_LISTED = 12;
const MOST_ALONE = 400;
const MOST_CLIENTS = 2;

export type NameOutcome = NameMatch | { match: 'missed'; miss: NameMiss };

export interface LeafHeading {
  key: string;
  label: string;
  /** Absent for a leaf that the server makes itself. */
  sha256?: string;
  storedIn?: Ref;
  /** Who presents it, for a leaf that is stored nowhere. */
  server?: string;
  /** That of `server`. */
  cluster?: string;
  owners?: string[];
}

export interface DialledName {
  name: string;
  outcome: NameOutcome;
  connections: Sample<ConnectionRow>;
}

export interface LeafCoverage extends LeafHeading {
  dialled: Sample<DialledName>;
  /** With the number of dialled names that each covers. */
  sans: Sample<{ san: string; covers: number }>;
}

export const SELECTIONS = ['dialled', 'missed', 'wildcard', 'spare', 'undialled'] as const;
export type CoverageSelection = (typeof SELECTIONS)[number];

export interface CoverageList extends Paged<LeafCoverage> {
  counts: Record<CoverageSelection, number>;
  facets: Facets<keyof ChosenScope>;
}

export interface CoverageQuery extends ChosenScope {
  show: CoverageSelection;
  q?: string;
  /** A certificate's hash, or the key of a leaf that has none. */
  certificate?: string;
  page: number;
}

/** A SAN counts as used when it covers a dialled name, even if the client matches another SAN first. */
function sanUse({ names, dialled }: Served): { san: string; covers: number }[] {
  const bySan = groupBy(dialled, ({ match }) => match?.san);
  const under = (san: string) => dialled.filter(({ name }) => matchName({ dnsNames: [san], ipAddresses: [] }, name));
  return sansOf(names).map((san) => ({
    san,
    covers: (san.startsWith('*.') ? under(san) : bySan.get(san))?.length ?? 0,
  }));
}

const SELECTS: Record<CoverageSelection, (leaf: Served) => boolean> = {
  dialled: ({ dialled }) => dialled.length > 0,
  missed: ({ dialled }) => dialled.some(({ match }) => !match),
  wildcard: ({ dialled }) => dialled.some(({ match }) => match?.match === 'wildcard'),
  spare: (leaf) => leaf.dialled.length > 0 && sanUse(leaf).some(({ covers }) => covers === 0),
  undialled: ({ dialled }) => dialled.length === 0,
};

export function headingOf({ key, label, certificate, dialled }: Served): LeafHeading {
  const storedIn = certificate?.foundIn.find(({ kind }) => kind === 'Secret') ?? certificate?.foundIn[0];
  const reaching = storedIn ? undefined : dialled[0]?.connections[0];
  const [server, cluster] = [reaching?.server.label, (reaching?.server.ref ?? reaching?.declaredBy)?.cluster];
  return { key, label, sha256: certificate?.sha256, storedIn, server, cluster, owners: certificate?.owners };
}

function coverageOf(posture: Posture, leaf: Served, most: number): LeafCoverage {
  const describe = ({ name, match, connections }: Dialled): DialledName => ({
    name,
    outcome: match ?? { match: 'missed', miss: explainMiss(leaf.names, name) },
    connections: {
      total: connections.length,
      items: connections.slice(0, MOST_CLIENTS).map((each) => connectionRow(posture, each)),
    },
  });
  const sans = sanUse(leaf).sort((a, b) => Math.sign(b.covers) - Math.sign(a.covers));
  return { ...headingOf(leaf), dialled: mapItems(sampleOf(leaf.dialled, most), describe), sans: sampleOf(sans, most) };
}

const withText = textFilter<Served>(({ key, label, names, certificate, dialled }) => [
  key,
  label,
  ...sansOf(names),
  ...dialled.map(({ name }) => name),
  ...(certificate?.foundIn ?? []).map(({ cluster, namespace, name }) => `${cluster} ${namespace}/${name}`),
]);

/** A leaf belongs where it is stored, and where the connections that reach it do. */
const placesOf =
  (posture: Posture, key: keyof Belonging) =>
  ({ certificate, dialled }: Served): string[] => [
    ...whereAre(certificate?.foundIn ?? [])[key],
    ...dialled.flatMap(({ connections }) => connections.flatMap((each) => connectionBelonging(posture)(each)[key])),
  ];

/** Those who hold it, and those at either end of a connection that reaches it. */
const ownersOf = ({ certificate, dialled }: Served): (string | undefined)[] => [
  ...(certificate?.owners ?? []),
  ...dialled.flatMap(({ connections }) => connections.flatMap(({ owner, serverOwner }) => [owner, serverOwner])),
];

export function coverageList(posture: Posture, query: CoverageQuery): CoverageList {
  const { show, q, certificate, page } = query;
  const all = servedLeaves(posture);
  const places = {
    cluster: placesOf(posture, 'cluster'),
    namespace: placesOf(posture, 'namespace'),
    owner: (leaf: Served) => ownerChoices(posture, ownersOf(leaf)),
  };
  const { matches: matching, facets } = filterByFacets(withText(all, q), places, query);
  const counts = Object.fromEntries(SELECTIONS.map((each) => [each, matching.filter(SELECTS[each]).length]));
  const shown = certificate ? all.filter(({ key }) => key === certificate) : matching.filter(SELECTS[show]);
  const describe = (leaf: Served) => coverageOf(posture, leaf, certificate ? MOST_ALONE : MOST_LISTED);
  return { ...mapItems(pageOf(shown, page, PAGE_SIZE), describe), facets, counts: counts as CoverageList['counts'] };
}
