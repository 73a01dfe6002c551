import type { Handshake } from '@/lib/handshakes/handshake';
import type { Pool } from '@/lib/handshakes/judge/pool';
import type { World } from '@/lib/handshakes/world';
import type { Stored } from '@/lib/inventory/stored/value';
import { describeRef } from '@/lib/model/ref';
import type { Certificate } from '@/lib/pki/certificate';
import { isSelfSigned } from '@/lib/pki/issuers';
import { labelOf } from '@/lib/pki/label';
import type { Stack } from '@/lib/stacks/stack';
import { code, count, listOf } from '@/lib/text/words';
import { supplyCaSteps } from './advice/missing-ca';
import { storeChainSteps } from './advice/replace-stored';
import { placesOf } from './causes/certificate-places';
import {
  byWhatMustChange,
  isSelfSignedLeaf,
  peerOf,
  storedChainOf,
  verifyingPool,
  type DistrustedPeer,
  type Untrusted,
} from './causes/distrust';
import { byObject, connectionCausesOf, type ConnectionCause } from './causes/fault-causes';
import { rfc, upstream } from './framework/citations';
import { AS_THE_CONNECTION, defineRule, type Draft } from './framework/rule';
import { at, presentedEvidence } from './wording/evidence';
import { declarers, describeCertificate, namedCertificate, namedValue, sentences } from './wording/phrases';

const whose = ({ side }: DistrustedPeer): string => (side === 'client' ? 'the client certificate ' : '');

const chainOf = (peer: DistrustedPeer): string => `The chain of ${whose(peer)}${code(peer.name)}`;

export const untrustedChain = defineRule({
  id: 'untrusted-chain',
  summary: "No path leads from the presented certificate to the verifier's trust pool.",
  severity: AS_THE_CONNECTION,
  details:
    'Says which case it is: a CA of the same name with another key, a missing intermediate, or a CA that was never supplied. An intermediate is called missing only when one seen elsewhere completes the path. A chain that ends at a private root is `unknown`, not a finding, for clients whose pool cannot be seen.',
  references: [
    rfc(5280, '6.1', 'a path is valid only if it leads to a trust anchor'),
    rfc(8446, '4.4.2', 'the sender supplies the chain, and may leave out only what its peers already have'),
    upstream(
      'Go',
      'crypto/x509/verify.go#L725',
      'buildChains uses the roots and the intermediates that were sent, and fetches nothing',
    ),
  ],
  messages: {
    missingIntermediate: {
      title: (server: string, missing: Certificate[]) =>
        `${server} leaves out the intermediate ${listOf(missing.map(labelOf))}`,
      explanation: (last: Certificate, missing: Certificate[]) =>
        `The chain stops at ${namedCertificate(last)}. The intermediate ${listOf(missing.map(namedCertificate))} would link it to a trusted root, but it is not sent. A browser may fetch or remember it and so hide the fault; Go, curl and Java do not.`,
      holdsIt: (missing: Certificate) => `Holds the missing ${describeCertificate(missing)}.`,
      append: (missing: Certificate[], chain?: Stored) =>
        `Append ${listOf(missing.map(namedCertificate))} to ${chain ? namedValue(chain) : 'the chain that the server sends'}, after the leaf.`,
    },
    noBundle: {
      title: (verifier: string, peer: DistrustedPeer) =>
        `${verifier} was never given the CA of ${whose(peer)}${peer.name}`,
      selfSigned: (peer: DistrustedPeer) => `The certificate of ${code(peer.name)} is self-signed.`,
      privateCa: (peer: DistrustedPeer) => `${chainOf(peer)} ends at the private CA ${code(peer.issuer)}.`,
      onlyPublicRoots: (setting?: string) =>
        `${setting ? `${code(setting)} is empty` : 'No CA is configured'}, so only the public roots are trusted.`,
    },
    otherKey: {
      title: (bundle: Stored) => `${describeRef(bundle.place.ref)} trusts a CA of the right name but with another key`,
      explanation: (bundle: Stored, peer: DistrustedPeer) =>
        `${chainOf(peer)} was signed by a CA named ${code(peer.issuer)}, and ${namedValue(bundle)} has a CA of that name with another key. One of the two was made anew, and the other side did not follow.`,
    },
    noRoot: {
      title: (bundle: Stored, stack: string) =>
        `${describeRef(bundle.place.ref)} holds no root, and ${stack} needs one`,
      explanation: (bundle: Stored, intermediate: Certificate, { label, passesOverAnchors }: Stack) =>
        `${namedValue(bundle)} holds ${namedCertificate(intermediate)}, which is on the path but is not self-signed. That is enough for Go, curl and Java, but ${label} ${passesOverAnchors ?? 'follows a chain all the way to a self-signed root'}.`,
    },
    otherIdentifier: {
      title: (bundle: Stored) => `${describeRef(bundle.place.ref)} trusts the right key under another identifier`,
      explanation: (bundle: Stored, issuer: Certificate, stack: string) =>
        `${namedCertificate(issuer)} in ${namedValue(bundle)} has the key that signed the chain, but not the key identifier or serial number that the chain names. It was issued again by another tool. Go goes by the key, and ${stack} by the identifier.`,
    },
    notInBundle: {
      title: (bundle: Stored, peer: DistrustedPeer) =>
        `${describeRef(bundle.place.ref)} lacks the CA of ${whose(peer)}${peer.name}`,
      explanation: (bundle: Stored, peer: DistrustedPeer) =>
        `${chainOf(peer)} leads up to ${code(peer.issuer)}, and no CA in ${namedValue(bundle)} has signed any certificate of it.`,
      mayBeLeftOut: ({ issuer, side }: DistrustedPeer) =>
        `If ${code(issuer)} is an intermediate, the ${side} may instead be leaving it out.`,
    },
    throwaway: {
      title: ({ responder, name }: Handshake) => `${responder.label} signs its own certificate for ${name} at start`,
      explanation:
        'The server makes a new self-signed certificate each time it starts, so no client can be given its CA in advance.',
      issue: ({ name, client }: Handshake) =>
        `Give the server a certificate for ${code(name)} from a CA that ${client.caller.label} trusts.`,
    },
    namesNoCa: 'Names no CA.',
    holdsCas: (cas: Certificate[]) =>
      `Holds ${cas.length > 3 ? count(cas.length, 'certificate') : cas.map(describeCertificate).join('; ')}.`,
  },
  check: (input, messages): Draft[] => [
    ...connectionCausesOf(input, 'untrusted', byWhatMustChange).map((cause) =>
      (cause.fault.completion ? incompleteChain : unknownCa)(input.world, cause, messages),
    ),
    ...connectionCausesOf(input, 'throwaway', ({ client, name }) => byObject(client.declaredAt.ref, name)).map(
      ({ handshake, draft }) => ({
        ...draft,
        title: messages.throwaway.title(handshake),
        explanation: messages.throwaway.explanation,
        evidence: presentedEvidence(handshake),
        fix: ownFix(handshake) ?? [{ text: messages.throwaway.issue(handshake) }],
      }),
    ),
  ],
});

const ownFix = ({ answer: { serving } }: Handshake): Draft['fix'] | undefined =>
  serving.presents.type === 'throwaway' ? serving.presents.fix : undefined;

type Messages = typeof untrustedChain.messages;

function incompleteChain(
  world: World,
  { fault, handshake, draft }: ConnectionCause<Untrusted>,
  messages: Messages,
): Draft {
  const { title, explanation, holdsIt, append } = messages.missingIntermediate;
  const { error, completion: missing = [] } = fault;
  const chain = storedChainOf(handshake, fault);
  const text = append(missing, chain);
  return {
    ...draft,
    title: title(chain ? describeRef(chain.place.ref) : handshake.responder.label, missing),
    explanation: explanation(error.culprit, missing),
    certificates: [error.culprit, ...missing],
    evidence: [
      ...presentedEvidence(handshake),
      ...missing.map((one) => at(placesOf(world, one, draft.subject.cluster)[0]?.place, holdsIt(one))),
    ],
    fix: chain ? storeChainSteps(world, text, chain, [...error.path, ...missing]) : [{ text }],
  };
}

function diagnose(
  world: World,
  { fault, handshake, draft }: ConnectionCause<Untrusted>,
  { bundles: [bundle], own, stack }: Pool,
  { noBundle, noRoot, otherIdentifier, otherKey, notInBundle }: Messages,
): Pick<Draft, 'title' | 'explanation'> {
  const peer = peerOf(handshake, fault);
  const { path, culprit, namesake, skippedIssuer } = fault.error;
  const intermediate = own.find((one) => !isSelfSigned(one) && path.some(({ sha256 }) => sha256 === one.sha256));
  if (bundle && intermediate)
    return {
      title: noRoot.title(bundle, stack.label),
      explanation: noRoot.explanation(bundle, intermediate, stack),
    };
  if (bundle && skippedIssuer)
    return {
      title: otherIdentifier.title(bundle),
      explanation: otherIdentifier.explanation(bundle, skippedIssuer, stack.label),
    };
  if (bundle && namesake) return { title: otherKey.title(bundle), explanation: otherKey.explanation(bundle, peer) };
  if (bundle) {
    const isRoot = isSelfSigned(culprit) || world.issuers.issuersOf(culprit).some(isSelfSigned);
    return {
      title: notInBundle.title(bundle, peer),
      explanation: sentences(notInBundle.explanation(bundle, peer), !isRoot && notInBundle.mayBeLeftOut(peer)),
    };
  }
  const verifier = fault.side === 'client' ? handshake.responder.label : declarers(draft.handshakes ?? []);
  const chainEnd = isSelfSignedLeaf(fault) ? noBundle.selfSigned(peer) : noBundle.privateCa(peer);
  return {
    title: noBundle.title(verifier, peer),
    explanation: sentences(chainEnd, noBundle.onlyPublicRoots(handshake.client.tls.caSetting)),
  };
}

function unknownCa(world: World, cause: ConnectionCause<Untrusted>, messages: Messages): Draft {
  const { fault, handshake, draft } = cause;
  const { culprit, namesake } = fault.error;
  const pool = verifyingPool(world, handshake, fault);
  const trusted = pool.bundles.map(({ place, value }) => at(place, messages.holdsCas(value.loadable)));
  return {
    ...draft,
    ...diagnose(world, cause, pool, messages),
    certificates: namesake ? [culprit, namesake] : [culprit],
    evidence: [
      ...(trusted.length > 0 ? trusted : [at(handshake.client.declaredAt, messages.namesNoCa)]),
      ...presentedEvidence(handshake),
    ],
    fix: supplyCaSteps(world, fault, draft.handshakes ?? [], pool),
  };
}
