import { isDefined } from '@/lib/collections';
import type { Connection, Link } from '@/lib/model/connection';
import type { CertificateSummary, Posture } from '@/lib/model/posture';
import { describeRef, qualifiedName } from '@/lib/model/ref';
import { relativeTime, utcDay } from '@/lib/text/time';
import { capitalise, count, listOf } from '@/lib/text/words';
import { dateState } from './dates';
import { certificatesByHash } from './indexes';

export interface Mark {
  type: 'broken' | 'would-break' | 'expiring' | 'unknown' | 'skipped' | 'plaintext' | 'trusted';
  text: string;
}

/** One box of the handshake picture. */
export interface Step {
  link: Link;
  caption: string;
  /** A name from the cluster. A step that has none says why in `details`. */
  name?: string;

  details: string[];
  certificate?: string;
  mark?: Mark;
}

function certificateStep(posture: Posture, link: Link, caption: string, certificate: CertificateSummary): Step {
  const { label, sha256, notAfter } = certificate;
  const end = Date.parse(notAfter);
  const state = dateState(certificate, posture.at);
  const details = [`${state === 'expired' ? 'Expired' : 'Until'} ${utcDay(end)} · ${sha256.slice(0, 8)}`];
  const step = { link, caption, name: label, certificate: sha256, details };
  if (state !== 'expiring') return step;
  return { ...step, mark: { type: 'expiring', text: `Expires ${relativeTime(end, Date.parse(posture.at))}` } };
}

function dialSteps({ client, role, name, address, server, declaredBy, verdict }: Connection): Step[] {
  const dialsName = address === name || address.startsWith(`${name}:`);
  const elsewhere = server.ref && server.ref.cluster !== declaredBy.cluster ? server.ref.cluster : undefined;
  const serverDetails = [
    server.workload && `${server.workload.kind} ${server.workload.name}`,
    elsewhere && `In cluster ${elsewhere}`,
  ];
  return [
    { link: 'client', caption: 'Client', name: client, details: [role] },
    {
      link: 'name',
      caption: verdict === 'plaintext' || verdict === 'unverified' ? 'Dials' : 'Verifies the name',
      name,
      details: address === name ? [] : [dialsName ? `Port ${address.slice(name.length + 1)}` : `Dials ${address}`],
    },
    {
      link: 'server',
      caption: server.ref?.kind ?? 'Server',
      name: server.ref && server.label === describeRef(server.ref) ? qualifiedName(server.ref) : server.label,
      details: serverDetails.filter(isDefined),
    },
  ];
}

/** The SANs matter only when the name is at fault. Otherwise their number is enough. */
function sansOf({ dnsNames, ipAddresses }: CertificateSummary, nameAtFault: boolean): string | false {
  const names = [...dnsNames, ...ipAddresses];
  if (names.length === 0) return 'No SANs';
  return nameAtFault ? `For ${listOf(names, { most: 3 })}` : names.length > 1 && count(names.length, 'SAN');
}

function leafStep(posture: Posture, { presented, broken }: Connection, leaf: CertificateSummary | undefined): Step {
  const caption = 'Presents';
  if (!leaf)
    return {
      link: 'certificate',
      caption,
      details: [presented?.description.replaceAll('`', '') ?? 'No known certificate'],
    };
  const step = certificateStep(posture, 'certificate', caption, leaf);
  const details = [sansOf(leaf, broken?.link === 'name'), leaf.selfSigned && 'Self-signed'].filter(
    (detail) => detail !== false,
  );
  return { ...step, details: [...details, ...step.details] };
}

function anchorStep(posture: Posture, { trust }: Connection, anchor: CertificateSummary | undefined): Step {
  const caption = 'Client trusts';
  const [only, ...others] = trust.type === 'bundle' ? trust.anchors : [];
  const held = anchor ?? (others.length === 0 ? certificatesByHash(posture).get(only ?? '') : undefined);
  const details = [trust.description];
  if (!held) return { link: 'anchor', caption, details };
  const step = certificateStep(posture, 'anchor', caption, held);
  return { ...step, details: [...details, ...step.details] };
}

function chainSteps(posture: Posture, connection: Connection): Step[] {
  const { presented, anchored } = connection;
  const path = connection.path.map((hash) => certificatesByHash(posture).get(hash)).filter(isDefined);
  const leaf = certificatesByHash(posture).get(presented?.chain[0] ?? '');
  const top = path.at(-1);
  const issuers = path.filter((certificate) => certificate !== leaf && !(anchored && certificate === top));
  const unseen: Step[] =
    top && !anchored && !top.selfSigned
      ? [{ link: 'issuer', caption: 'Signed by', name: top.issuer, details: ['Not found in what was read'] }]
      : [];
  return [
    leafStep(posture, connection, leaf),
    ...issuers.map((issuer) => certificateStep(posture, 'issuer', 'Signed by', issuer)),
    ...unseen,
    anchorStep(posture, connection, anchored ? top : undefined),
  ];
}

/** The step of that kind with the certificate at fault; else the nearest thing to it that is drawn. */
function stepAtFault(steps: Step[], { link, certificate }: NonNullable<Connection['broken']>): Step | undefined {
  const holdsIt = (step: Step): boolean => certificate !== undefined && step.certificate === certificate;
  const ofKind = steps.filter((step) => step.link === link);
  return ofKind.find(holdsIt) ?? ofKind[0] ?? steps.find(holdsIt) ?? steps.at(-1);
}

function verdictMarks(steps: Step[], { verdict, broken, presented }: Connection): [Step | undefined, Mark][] {
  const last = steps.at(-1);
  const atFault = broken && stepAtFault(steps, broken);
  switch (verdict) {
    case 'fails':
      return [[atFault ?? steps[0], { type: 'broken', text: capitalise(broken?.summary ?? 'fails') }]];
    case 'unverified':
      return [
        [last, { type: 'skipped', text: 'Not checked' }],
        [atFault, { type: 'would-break', text: `With checks on: ${broken?.summary}` }],
      ];
    case 'unknown':
      return [
        [presented ? last : steps.find(({ link }) => link === 'certificate'), { type: 'unknown', text: 'Unknown' }],
      ];
    case 'plaintext':
      return [[last, { type: 'plaintext', text: 'No TLS' }]];
    case 'trusted':
      return last?.mark ? [] : [[last, { type: 'trusted', text: 'Trusted' }]];
  }
}

/** A connection from the client to the anchor, with the link that decides its verdict marked. */
export function handshakeSteps(posture: Posture, connection: Connection): Step[] {
  const steps = [
    ...dialSteps(connection),
    ...(connection.verdict === 'plaintext' ? [] : chainSteps(posture, connection)),
  ];
  const marks = new Map(verdictMarks(steps, connection));
  return steps.map((step) => ({ ...step, mark: marks.get(step) ?? step.mark }));
}
