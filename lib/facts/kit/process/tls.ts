// What a connection's settings come to under each runtime that its process may be.
import { isNonEmpty, unique, type NonEmpty } from '@/lib/collections';
import { unknown } from '@/lib/inventory/stored/references';
import { imageRepository, type Process } from '@/lib/inventory/workloads/process';
import type { Setting } from '@/lib/inventory/workloads/settings';
import type { FixStep } from '@/lib/model/finding';
import { code, listOf } from '@/lib/text/words';
import type { Checks, ClientTls } from '../../client';
import type { WantedAnchor } from '../../remedies';
import type { Trust } from '../../trust';
import { RUNTIMES, type RuntimeId } from '../runtimes';
import { knownRuntime, runtimeEvidenceOf, type RuntimeEvidence } from '../runtimes/evidence';
import { trustStoreNamedBy } from '../runtimes/java';
import { variableOf, type ImageRoots, type Runtime } from '../runtimes/runtime';
import { isKeystore, loading } from '../runtimes/stores';
import type { Address } from './address';
import { skipBy, type Dialling, type Skip } from './dialling';
import { supplyCa } from './edits';
import { casNamedBy, fileNamedBy, identityOf } from './named-files';

const ROOTS_VARIABLES = unique(Object.values(RUNTIMES).flatMap(({ variables }) => variables));

/** Python and Ruby reach PostgreSQL through libpq. Go, Node.js and Java have drivers of their own. */
const USE_LIBPQ: readonly RuntimeId[] = ['openssl', 'python', 'python3.13', 'requests', 'requests3.13', 'ruby'];
const ONLY_HTTP: readonly RuntimeId[] = ['requests', 'requests3.13', 'curl'];

const runtimeOf = (id: RuntimeId): Runtime => RUNTIMES[id];

/** Whether the container gives this runtime roots, by a variable or a mount, in a form that it reads. */
function isConfigured(process: Process, id: RuntimeId): boolean {
  const { variables, roots } = runtimeOf(id);
  const { bundles } = roots(process, 'image');
  if (bundles.length === 0) return variables.some((name) => variableOf(process, name));
  // A setting with a symptom stops the runtime, which therefore reads it.
  return bundles.some((one) => one.state !== 'broken' || one.fault.type !== 'bad-setting' || one.fault.symptom);
}

const narrowed = (ids: NonEmpty<RuntimeId>, isKept: (id: RuntimeId) => boolean): NonEmpty<RuntimeId> => {
  const kept = ids.filter(isKept);
  return isNonEmpty(kept) ? kept : ids;
};

function withLibpq({ possible, because }: RuntimeEvidence): RuntimeEvidence {
  const others = possible.filter((id) => !USE_LIBPQ.includes(id));
  return { possible: others.length < possible.length ? ['libpq', ...others] : possible, unlikely: [], because };
}

type ProgramClues = Pick<Dialling, 'runtime' | 'program' | 'prefersLibpq' | 'ca'> & { address?: Address };

/** Roots that a container is given are meant for its program, so the runtimes that would not read them are ruled out. */
export function runtimesFor(
  process: Process,
  { runtime, program, prefersLibpq, address, ca }: ProgramClues,
): RuntimeEvidence {
  if (runtime === 'wget' && /alpine/.test(process.container.image ?? ''))
    return knownRuntime('openssl', "Alpine's wget is BusyBox's, which leaves TLS to OpenSSL.");
  if (runtime)
    return knownRuntime(
      runtime,
      program
        ? `The program is ${program}.`
        : `These settings are those of a client on ${RUNTIMES[runtime].stack.label}.`,
    );
  const evidence = runtimeEvidenceOf(process);
  const java = evidence.possible.find((id) => runtimeOf(id).stackForPem);
  if (java && ca && isKeystore(fileNamedBy(process, ca)))
    return knownRuntime(java, `${ca.name} names a Java keystore.`);
  if (prefersLibpq) return withLibpq(evidence);
  const speaking = narrowed(evidence.possible, (id) => address?.scheme === 'https' || !ONLY_HTTP.includes(id));
  const configured = narrowed(speaking, (id) => isConfigured(process, id));
  // With no roots of its own to go by, requests verifies as the Python under it does.
  const possible = narrowed(configured, (id) => !ONLY_HTTP.includes(id) || isConfigured(process, id));
  const note =
    configured.length < speaking.length && evidence.unlikely.length > 0 && speaking.includes('go')
      ? ' Only the stacks that read the roots which it is given are counted.'
      : '';
  const mayBePython = possible.includes('openssl') || possible.includes('python');
  const unlikely = evidence.unlikely.filter((id) => mayBePython || id !== 'python3.13');
  const hasRequests = (ids: readonly RuntimeId[]): boolean => ids.some((id) => id.startsWith('requests'));
  const mayUseRequests = hasRequests(speaking) && !hasRequests(possible);
  return { possible, unlikely, because: evidence.because + note, isOpen: evidence.isOpen, mayUseRequests };
}

/** The variables that name roots for some runtime, and that none of these reads. */
export const ignoredVariables = (process: Process, { possible }: RuntimeEvidence): Setting[] =>
  hasOwnRoots(process, possible)
    ? []
    : ROOTS_VARIABLES.filter((name) => !possible.some((id) => runtimeOf(id).variables.includes(name))).flatMap(
        (name) => variableOf(process, name) ?? [],
      );

export const hasOwnRoots = (process: Process, ids: readonly RuntimeId[]): boolean =>
  ids.some((id) => isConfigured(process, id));

function trustOf(
  process: Process,
  runtime: Runtime,
  { ca, moreCas = [], caReplaces, trustStore }: Dialling,
  image: ImageRoots,
): Trust {
  if (trustStore) return { bundles: [trustStoreNamedBy(process, trustStore)] };
  if (!ca) return runtime.roots(process, image);
  const named = [ca, ...moreCas].map((setting) => casNamedBy(process, setting, runtime.folders));
  const bundles = named.flatMap((one) => one.bundles);
  const [hasImageStore, hasFolder] = [named.some((one) => one.hasImageStore), named.some((one) => one.hasFolder)];
  // A folder is read beside the bundle, unless the program is Go's and so builds a pool of its own.
  const isAlone = caReplaces && !hasImageStore && !(hasFolder && runtime.folders === 'hashed-names');
  if (isAlone) return { bundles };
  return {
    bundles: [...bundles, ...(runtime.systemRoots ?? runtime.roots)(process, image).bundles],
    besides: hasImageStore ? 'image' : 'public',
  };
}

export function skipOf(process: Process, { skip, at }: Dialling, id: RuntimeId): Skip | undefined {
  if (id === 'wget' && /(^|\/)busybox$/.test(imageRepository(process.container.image)))
    return { setting: at, builtIn: "BusyBox's own wget verifies no certificate." };
  const lax = id === 'node' || id === 'node24' ? variableOf(process, 'NODE_TLS_REJECT_UNAUTHORIZED') : undefined;
  return skip ?? (lax?.text === '0' ? skipBy(lax) : undefined);
}

function checksOf({ transport }: Dialling, skip: Skip | undefined): Checks {
  return skip
    ? { mode: 'skipped', at: skip.setting.place, ignored: skip.builtIn }
    : { mode: transport === 'tls' ? 'full' : transport };
}

/** A key under a passphrase is no fault outside Go: OpenSSL's and Java's programs have a setting for the passphrase. */
function identityUnder(
  process: Process,
  id: RuntimeId,
  { certificate, key, identity }: Dialling,
): ClientTls['identity'] {
  if (identity) return identity;
  const named = identityOf(process, certificate, key);
  const isLocked =
    named?.state === 'broken' && named.fault.type === 'unloadable' && named.fault.problem === 'encrypted';
  if (isLocked && id !== 'go')
    return unknown(
      "The client's key is encrypted, so it is not known whether it fits its certificate.",
      'Check the pair by hand, or store the key without a passphrase.',
    );
  return runtimeOf(id).identity?.(process, named) ?? named;
}

/** `settings` says what one runtime makes of the connection. The first possible runtime leads. */
export function underEach(
  { possible: [first, ...others], unlikely, because }: RuntimeEvidence,
  settings: (id: RuntimeId) => ClientTls,
): ClientTls {
  const under = (id: RuntimeId): ClientTls => ({ stackEvidence: because, ...settings(id) });
  return { alternatives: others.map(under), unlikely: unlikely.map(under), ...under(first) };
}

export function tlsOf(process: Process, dialling: Dialling, evidence: RuntimeEvidence): ClientTls {
  // A CA in a variable that the program ignores shows that its image was not expected to hold it.
  const image = dialling.hasStockRoots || ignoredVariables(process, evidence).length > 0 ? 'public' : 'image';
  return underEach(evidence, (id) => {
    const runtime = runtimeOf(id);
    return {
      ...loading(runtime, trustOf(process, runtime, dialling, image), dialling.ca !== undefined),
      serverName: dialling.serverName?.text,
      checks: checksOf(dialling, skipOf(process, dialling, id)),
      identity: identityUnder(process, id, dialling),
      // Java's own settings take a keystore. One that is named shows the stack, so this CA is in PEM.
      isLongShot: evidence.isOpen && id === 'java' && dialling.ca !== undefined,
      identityMayBeUnmeant: (dialling.certificate ?? dialling.identity) === undefined,
    };
  });
}

function rootsSteps(process: Process, anchor: WantedAnchor, { possible }: RuntimeEvidence): FixStep[] {
  const ways = possible.map((id) => runtimeOf(id).supply);
  const variables = unique(ways.flatMap((way) => (typeof way === 'function' ? [] : way)));
  const [first] = ways;
  if (variables.length === 0 && typeof first === 'function') return first(process, anchor);
  const unserved = possible
    .map(runtimeOf)
    .filter(({ supply }) => typeof supply === 'function')
    .map(({ stack }) => stack.label);
  const caution = {
    text: `If the program runs on ${listOf(unserved)}, it reads none of these. Name its stack with the trustmap.io/stack annotation to get its own steps.`,
  };
  return [...supplyCa(process, anchor, variables), ...(unserved.length > 0 ? [caution] : [])];
}

/** Gives the whole process a CA, through whatever each of its possible runtimes reads. */
export function supplyRoots(process: Process, anchor: WantedAnchor, evidence: RuntimeEvidence): FixStep[] {
  const ignored = ignoredVariables(process, evidence).map(({ name }) => code(name));
  const why = ignored.length > 0 ? `The program's TLS stack ignores ${listOf(ignored)}. ` : '';
  const forRequests = {
    text: `If the program uses requests, set ${code('REQUESTS_CA_BUNDLE')} too. That replaces the public roots, so its file must hold every CA that the program needs.`,
  };
  return [
    ...rootsSteps(process, anchor, evidence).map((step, index) =>
      index === 0 ? { ...step, text: why + step.text } : step,
    ),
    ...(evidence.mayUseRequests ? [forRequests] : []),
  ];
}
