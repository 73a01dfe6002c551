import { minBy } from '@/lib/collections';
import { appendStep, takesAppendedPem } from '@/lib/facts/append-certificates';
import { endsInWriting } from '@/lib/facts/kubectl';
import type { WantedAnchor } from '@/lib/facts/remedies';
import { pairOf } from '@/lib/facts/serving';
import type { Copy } from '@/lib/facts/upkeep';
import type { Handshake } from '@/lib/handshakes/handshake';
import { hashedPathFor } from '@/lib/handshakes/judge/hashed-folder';
import type { Pool } from '@/lib/handshakes/judge/pool';
import type { World } from '@/lib/handshakes/world';
import { writersOf } from '@/lib/handshakes/writers';
import type { Stored } from '@/lib/inventory/stored/value';
import type { FixStep } from '@/lib/model/finding';
import type { Certificate } from '@/lib/pki/certificate';
import type { PkiContent } from '@/lib/pki/content';
import { isSelfSigned } from '@/lib/pki/issuers';
import { code } from '@/lib/text/words';
import { placesOf } from '../causes/certificate-places';
import { pemCertificatesIn, copyFactOf } from '../causes/copies';
import { namedCertificate, namedValue } from '../wording/phrases';
import { isRewritten } from './replace-stored';

const messages = {
  addToBundle: (ca: Certificate, bundle: Stored) => `Add the CA ${namedCertificate(ca)} to ${namedValue(bundle)}.`,
  addToSource: (ca: Certificate, source: Stored, copier: string) =>
    `Add the CA ${namedCertificate(ca)} to ${namedValue(source)}, from where ${copier} copies it.`,
  addToFolder: (ca: Certificate, path: string) =>
    `Mount the CA ${namedCertificate(ca)} as ${code(path)}, which is where OpenSSL looks for it.`,
  trust: (caller: string, ca: Certificate) => `Make ${caller} trust the CA ${namedCertificate(ca)}.`,
};

/** Whether a value is in a Secret or ConfigMap, which several pods can mount, and not in a field of another object. */
export const isMountable = ({ place: { ref } }: Stored): boolean => ref.kind === 'Secret' || ref.kind === 'ConfigMap';

const holdsOneCertificate = ({ value }: Stored<PkiContent>): boolean =>
  value.certificates.length === 1 && value.keys.length === 0 && !value.defect && !value.inKeystore;

/** Ranks the copies of a CA. One that the client can mount is best, then the server's own, which follows a renewal. */
function rankOf(copy: Stored, { cluster, answer, client }: Handshake): number {
  const { ref } = copy.place;
  if (!isMountable(copy)) return 3;
  if (ref.cluster === cluster.name && ref.namespace === client.declaredAt.ref.namespace) return 0;
  const server = pairOf(answer.serving.presents)?.certificate.place.ref;
  return ref.name === server?.name && ref.namespace === server.namespace ? 1 : 2;
}

/** The CA that a peer must trust for a path: its highest known certificate. Undefined if that is only a leaf, or has no bytes yet. */
export function anchorFor(world: World, path: readonly Certificate[], handshake: Handshake): WantedAnchor | undefined {
  const certificate = path.at(-1);
  if (!certificate || certificate.description || !(certificate.isCA || path.length > 1 || isSelfSigned(certificate)))
    return undefined;
  const copies = placesOf(world, certificate, handshake.cluster.name).filter(holdsOneCertificate);
  return { certificate, storedIn: minBy(copies, (copy) => rankOf(copy, handshake)) };
}

/** The source that takes a CA for a copy. A Secret that is gathered into a bundle may be some key's own chain. */
function appendableSource(world: World, { relation, sources }: Copy): Stored | undefined {
  if (relation === 'equal') return sources[0];
  return sources.findLast(
    (source) => source.place.ref.kind !== 'Secret' && takesAppendedPem(source) && !isRewritten(world, source.place.ref),
  );
}

function appendTo(world: World, text: string, bundle: Stored, ca: Certificate): FixStep[] {
  const { place } = bundle;
  if (isRewritten(world, place.ref)) return endsInWriting(writersOf(world, place.ref)[0]?.rewrite ?? [], place);
  return takesAppendedPem(bundle) ? [appendStep(world.cluster(place.ref.cluster), text, [place], [ca])] : [];
}

/** Adds a CA to a bundle in a Secret or ConfigMap, or to the source that the bundle is copied from. */
export function addToStored(world: World, bundle: Stored, certificate: Certificate): FixStep[] {
  const copy = copyFactOf(world, bundle);
  if (copy?.sources.some((source) => pemCertificatesIn(source).includes(certificate)))
    return endsInWriting(copy.fix, bundle.place);
  const source = copy && appendableSource(world, copy);
  const steps = source
    ? appendTo(world, messages.addToSource(certificate, source, copy.label), source, certificate)
    : [];
  if (steps.length > 0) return steps;
  if (!isMountable(bundle)) return writersOf(world, bundle.place.ref)[0]?.rewrite ?? [];
  return appendTo(world, messages.addToBundle(certificate, bundle), bundle, certificate);
}

/** OpenSSL would not find a CA that is appended to another CA's file in a hashed folder. */
export function addToBundle(world: World, { bundles }: Pool, { certificate }: WantedAnchor): FixStep[] {
  const bundle = bundles.find(({ hashedAs }) => !hashedAs);
  if (bundle) return addToStored(world, bundle, certificate);
  const beside = bundles[0]?.hashedAs?.path;
  return beside ? [{ text: messages.addToFolder(certificate, hashedPathFor(bundles, beside, certificate)) }] : [];
}

/** Makes a client trust a CA: through its bundle where that can be changed, or else through its own settings. */
export function trustSteps(world: World, { client, pool }: Handshake, anchor: WantedAnchor): FixStep[] {
  const [bundle] = pool.bundles;
  const steps = bundle && isMountable(bundle) ? addToBundle(world, pool, anchor) : [];
  if (steps.length > 0) return steps;
  return client.remedies?.trust?.(anchor) ?? [{ text: messages.trust(client.caller.label, anchor.certificate) }];
}
