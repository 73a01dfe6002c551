import { groupBy, unique, uniqueBy } from '@/lib/collections';
import type { IdleAcceptance } from '@/lib/model/acceptance';
import type { Sample } from '@/lib/model/api';
import type { BlindSpotGroup } from '@/lib/model/blind-spot';
import { VERDICTS, type Verdict } from '@/lib/model/connection';
import { SEVERITIES, type Finding, type Severity } from '@/lib/model/finding';
import type { Posture } from '@/lib/posture';
import { whose } from '@/lib/text/owners';
import { count, figure, listOf } from '@/lib/text/words';
import { blindSpotCount } from './blind-spots';
import { awaitsRenewal } from './dates';
import { idleSample } from './idle-acceptances';
import { mapItems, sampleOf } from './paging';
import { connectionRow, endingCertificate, expiredLinks, twinsRow, type ConnectionRow, type FindingRow } from './rows';
import { foldTwins } from './twins';
import { unknownGroups } from './unknowns';

const MOST_WORST = 15;
const MOST_ALIKE = 4;

interface Counts {
  verdicts: Record<Verdict, number>;
  /** Accepted findings aside. One that several clusters have counts once. */
  severities: Record<Severity, number>;
}

export interface Status {
  /** `clear` only when everything was read and judged. */
  level: 'broken' | 'at-risk' | 'incomplete' | 'clear';
  sentence: string;
  /** What the sentence leaves out. */
  caveats: string[];
}

export interface UnknownGroup {
  settledBy: string;
  connections: Sample<ConnectionRow>;
}

export interface Overview extends Counts {
  at: string;
  /** It is judged at another time than the present. */
  projected: boolean;
  /** How many verdicts rest on the simulator. */
  simulated: number;
  /** How many findings are accepted, and so are left out of `severities`. */
  accepted: number;
  status: Status;
  worst: Sample<FindingRow>;
  idleAcceptances?: Sample<IdleAcceptance>;
  unknowns: Sample<UnknownGroup>;
  blindSpots: BlindSpotGroup[];
}

function tally<Key extends string>(keys: readonly Key[], values: Key[]): Record<Key, number> {
  const counts = Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;
  for (const value of values) counts[value]++;
  return counts;
}

function whatIsUnseen(posture: Posture, { verdicts }: Counts): string[] {
  const { gaps, clusters } = posture;
  const spots = blindSpotCount(posture);
  const partial = clusters.filter(({ namespaces }) => namespaces).map(({ name }) => name);
  return [
    verdicts.unknown > 0 && `${count(verdicts.unknown, 'connection')} could not be judged`,
    gaps.length > 0 && `the scan has ${count(gaps.length, 'gap')}`,
    spots > 0 && `${count(spots, 'sign of TLS has', 'signs of TLS have')} no known connection`,
    partial.length > 0 && `only some namespaces of ${listOf(partial)} were read`,
  ].filter((spot) => spot !== false);
}

function headline(posture: Posture, counts: Counts, projected: boolean): Pick<Status, 'level' | 'sentence'> {
  const { fails, trusted } = counts.verdicts;
  const { critical, warning } = counts.severities;
  const all = posture.connections.length;
  const verb = (n: number): string => (projected ? 'would fail' : n === 1 ? 'fails' : 'fail');
  const none = `No connection ${counts.verdicts.unknown > 0 ? 'that could be judged ' : ''}${verb(1)}`;
  if (fails > 0)
    return {
      level: 'broken',
      sentence: `${figure(fails)} of ${count(all, 'connection')} ${verb(fails)}.`,
    };
  if (critical > 0)
    return { level: 'broken', sentence: `${none}, but ${count(critical, 'finding is', 'findings are')} critical.` };
  if (warning > 0)
    return { level: 'at-risk', sentence: `${none}, but ${count(warning, 'warning needs', 'warnings need')} a look.` };
  if (all === 0)
    return { level: 'incomplete', sentence: `No connections${whose(posture.onlyOwners)} were found in what was read.` };
  if (whatIsUnseen(posture, counts).length > 0)
    return { level: 'incomplete', sentence: `${none}, but the picture is incomplete.` };
  if (trusted === 0) return { level: 'incomplete', sentence: `${none}, but none verifies its server.` };
  return { level: 'clear', sentence: trusted === all ? 'Every connection is trusted.' : `${none}.` };
}

function statusOf(posture: Posture, counts: Counts, present: string): Status {
  const renewable = posture.connections.filter((connection) => {
    const expired = expiredLinks(posture, connection);
    return expired.length > 0 && expired.every((certificate) => awaitsRenewal(certificate, present));
  });
  const accepted = foldTwins(posture, posture.findings).filter(([first]) => first.accepted);
  const lapsed = (posture.idleAcceptances ?? []).filter(({ state }) => state === 'lapsed').length;
  const { unverified } = counts.verdicts;
  const caveats = [
    renewable.length > 0 &&
      `${count(renewable.length, 'failure comes', 'failures come')} from a certificate that is expected to be renewed first`,
    unverified > 0 && `${count(unverified, 'connection skips', 'connections skip')} verification`,
    ...whatIsUnseen(posture, counts),
    accepted.length > 0 && `${count(accepted.length, 'finding is', 'findings are')} accepted`,
    lapsed > 0 && `${count(lapsed, 'acceptance has', 'acceptances have')} lapsed`,
  ].filter((caveat) => caveat !== false);
  return { ...headline(posture, counts, posture.at !== present), caveats };
}

/** Worst first, but fifty findings of one rule must not crowd out another that is as bad. */
function ranked(findings: Finding[]): Finding[] {
  return (['critical', 'warning'] as const).flatMap((severity) => {
    const equals = findings.filter((finding) => finding.severity === severity);
    const firsts = [...groupBy(equals, ({ rule }) => rule).values()].flatMap((alike) => alike.slice(0, MOST_ALIKE));
    return unique([...equals.filter((finding) => firsts.includes(finding)), ...equals]);
  });
}

/** At a later date, every certificate that renews itself seems to expire. Those come after what will really happen. */
function worstOf(posture: Posture, findings: Finding[], present: string): Finding[] {
  if (posture.at === present) return ranked(findings).slice(0, MOST_WORST);
  const byRenewal = groupBy(findings, (finding) => {
    const ending = endingCertificate(posture, finding);
    return ending !== undefined && awaitsRenewal(ending, present);
  });
  return [false, true].flatMap((isRenewed) => ranked(byRenewal.get(isRenewed) ?? [])).slice(0, MOST_WORST);
}

/** `present` is the time of the unprojected posture. */
export function overview(posture: Posture, present = posture.at): Overview {
  const twinsOf = new Map(foldTwins(posture, posture.findings).map((twins) => [twins[0], twins]));
  const open = [...twinsOf.keys()].filter(({ accepted }) => !accepted);
  const counts = {
    verdicts: tally(
      VERDICTS,
      posture.connections.map(({ verdict }) => verdict),
    ),
    severities: tally(
      SEVERITIES,
      open.map(({ severity }) => severity),
    ),
  };
  const worst = worstOf(posture, open, present);
  return {
    ...counts,
    at: posture.at,
    projected: posture.at !== present,
    simulated: posture.connections.filter(({ simulatedBy }) => simulatedBy).length,
    accepted: twinsOf.size - open.length,
    status: statusOf(posture, counts, present),
    worst: { items: worst.map((first) => twinsRow(posture, twinsOf.get(first) ?? [first])), total: twinsOf.size },
    idleAcceptances: idleSample(posture, 5),
    blindSpots: posture.blindSpots ?? [],
    unknowns: mapItems(sampleOf(unknownGroups(posture), 6), ([settledBy, group]) => ({
      settledBy,
      connections: {
        items: uniqueBy(group, ({ name }) => name)
          .slice(0, 3)
          .map((connection) => connectionRow(posture, connection)),
        total: group.length,
      },
    })),
  };
}
