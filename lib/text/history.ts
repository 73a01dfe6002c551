// The history's events as prose, for the pages and the incident review alike.
import type {
  CertificateMention,
  ObjectEdit,
  FieldChange,
  Holder,
  HistoryEvent,
  ObjectChange,
  Replacement,
  LastWriter,
} from '@/lib/model/history';
import { qualifiedName, type Ref } from '@/lib/model/ref';
import { utcSecond } from './time';
import { code, count, listOf } from './words';

const MOST_NAMES = 10;

export const moment = (time: string): string => utcSecond(Date.parse(time));

export const namedObject = (ref: Omit<Ref, 'cluster'>): string => `${ref.kind} ${code(qualifiedName(ref))}`;

export const namedHolder = ({ place, field }: Holder): string =>
  `${field ? `${code(field)} of ` : ''}${namedObject(place)}`;

/** A list in which a field and a kind are not repeated for the next object. `total` counts the holders that are not kept. */
export function namedHolders(holders: readonly Holder[], most: number, total: number): string {
  const names = holders.map((holder, index) => {
    const previous = holders[index - 1];
    const isAlike = previous?.place.kind === holder.place.kind && previous.field === holder.field;
    return isAlike ? code(qualifiedName(holder.place)) : namedHolder(holder);
  });
  return listOf(names, { most: Math.min(most, names.length), total });
}

export const mentioned = ({ label, sha256 }: Pick<CertificateMention, 'label' | 'sha256'>): string =>
  `${code(label)} (${sha256.slice(0, 8)})`;

export const writtenBy = (writer: LastWriter | undefined): string | undefined =>
  writer &&
  `Written by ${code(writer.name)}${writer.time && Date.parse(writer.time) ? ` at ${moment(writer.time)}` : ''}.`;

/** For a finding that has ended without a successor. */
export const endingLabel = ({ gone, unprotected }: { gone?: boolean; unprotected?: boolean }): string =>
  gone ? 'Gone' : unprotected ? 'Ended unprotected' : 'Resolved';

export const unwatched = ({ unwatchedSince }: HistoryEvent): string | undefined =>
  unwatchedSince && `It happened at some time after ${moment(unwatchedSince)}, while trustmap could not see it.`;

function describeField({ field, before, after }: FieldChange): string {
  if (after === undefined)
    return `${code(field)} ${before === undefined ? 'changed' : `went from ${code(before)} to unset`}`;
  if (before === undefined) return `${code(field)} was set to ${code(after)}`;
  return `${code(field)} went from ${code(before)} to ${code(after)}`;
}

function describeEdit({ type, place, fields: { items, total } }: ObjectEdit): string {
  const fields = listOf(items.map(describeField), { most: items.length - 1, total });
  return `${namedObject(place)} was ${type}${total > 0 ? `: ${fields}` : ''}.`;
}

export function describeChange(change: ObjectChange): string {
  if ('fields' in change) return describeEdit(change);
  const where = namedHolder(change) + (change.places > 1 ? ` and ${count(change.places - 1, 'other place')}` : '');
  if (change.type === 'replaced')
    return `Certificate ${mentioned(change.after)} replaced ${mentioned(change.before)} in ${where}.`;
  const certificates = listOf(change.certificates.map(mentioned));
  const were = change.certificates.length > 1 ? `Certificates ${certificates} were` : `Certificate ${certificates} was`;
  if (change.type === 'added') return `${were} added to ${where}.`;
  if (change.deleted && change.places === 1) return `${namedObject(change.place)} was deleted, with ${certificates}.`;
  return `${were} removed from ${where}.`;
}

export interface Trait {
  name: string;
  before: string;
  after: string;
  differs: boolean;
}

/** The names that the other side lacks come first, so that no cut hides the difference. */
function namesBeside(names: string[], others: string[] = []): string {
  const shared = new Set(others);
  const ordered = names.toSorted((a, b) => Number(shared.has(a)) - Number(shared.has(b)) || (a < b ? -1 : 1));
  const more = ordered.length > MOST_NAMES ? [`${ordered.length - MOST_NAMES} more`] : [];
  return [...ordered.slice(0, MOST_NAMES), ...more].join(', ') || 'None';
}

function traitsOf({ subject, notAfter, sha256, traits }: CertificateMention, other: CertificateMention) {
  return {
    Subject: subject,
    Issuer: traits?.issuer,
    SANs: traits && namesBeside(traits.names, other.traits?.names),
    'Valid from': traits && moment(traits.notBefore),
    'Valid until': moment(notAfter),
    Key: traits && [traits.key, traits.keyFingerprint?.slice(0, 12)].filter(Boolean).join(', '),
    'SHA-256': sha256.slice(0, 16),
  };
}

/** The two certificates side by side, as plain text. */
export function comparisonOf({ before, after }: Replacement): Trait[] {
  const later: Record<string, string | undefined> = traitsOf(after, before);
  return Object.entries(traitsOf(before, after)).flatMap(([name, was]) => {
    const is = later[name];
    if (was === undefined && is === undefined) return [];
    const differs = was !== undefined && is !== undefined && was !== is;
    return { name, before: was ?? 'Not recorded', after: is ?? 'Not recorded', differs };
  });
}

const placesOf = (change: ObjectChange): number => ('places' in change ? change.places : 1);

/** Of a finding's causes, the one that reached the most places says most, such as a CA that was replaced in every bundle. */
export const widestFirst = <Change extends ObjectChange>(changes: readonly Change[]): Change[] =>
  changes.toSorted((a, b) => placesOf(b) - placesOf(a));
