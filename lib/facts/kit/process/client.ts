import { hostPort } from '@/lib/inventory/network/cluster-names';
import type { Process } from '@/lib/inventory/workloads/process';
import type { Setting } from '@/lib/inventory/workloads/settings';
import type { FixStep, Severity } from '@/lib/model/finding';
import { describeRef, type Place } from '@/lib/model/ref';
import { message } from '@/lib/stacks/symptom';
import { code, listOf } from '@/lib/text/words';
import { PLAINTEXT, type Caveats, type Client } from '../../client';
import type { Remedies } from '../../remedies';
import type { HostTarget } from '../../target';
import { RUNTIMES } from '../runtimes';
import type { RuntimeEvidence } from '../runtimes/evidence';
import { supplyToStore } from '../runtimes/java-fixes';
import { preambleOf } from './address';
import type { Dialling, Skip } from './dialling';
import { hostIn, removeStep, replaceStep, supplyCa, valueIn } from './edits';
import { hasOwnRoots, ignoredVariables, runtimesFor, skipOf, supplyRoots, tlsOf } from './tls';

export const hostTarget = ({ source }: Process, from: Place, host: string, port: number): HostTarget => ({
  type: 'host',
  from,
  host,
  port,
  namespace: source.ref.namespace,
  pod: source.template.spec,
});

/** curl's `-k` may share a word with other flags, which must stay. */
function dropShortSkip(process: Process, setting: Setting): FixStep {
  const text = `Turn verification on: take out ${code('-k')}.`;
  const others = setting.name.replace('k', '');
  return others
    ? replaceStep(process, text, setting, new RegExp(String.raw`-${setting.name}\b`), `-${others}`)
    : removeStep(process, text, setting);
}

function verifyStep(process: Process, { setting, on, builtIn }: Skip, program: string | undefined): FixStep {
  if (builtIn) return { text: `Run a client that verifies, such as curl, in place of this ${program}.` };
  if (program === 'curl' && setting.name !== 'insecure') return dropShortSkip(process, setting);
  const { name, text = '', stored, inUrl } = setting;
  const isBareFlag = !stored && !inUrl && setting.place.key === undefined && text === 'true';
  if (on === undefined || isBareFlag)
    return removeStep(process, `Turn verification on: take out ${code(name)}.`, setting);
  return replaceStep(process, `Turn verification on: set ${code(name)} to ${code(on)}.`, setting, valueIn(setting), on);
}

function remediesOf(process: Process, dialling: Dialling, runtimes: RuntimeEvidence): Remedies {
  const { at, address, ca, caVariable, serverName, skip, trustStore } = dialling;
  const own = ca ?? (caVariable && [caVariable]);
  const trust: NonNullable<Remedies['trust']> = (anchor) => {
    if (trustStore) return supplyToStore(process, anchor, trustStore);
    return own ? supplyCa(process, anchor, own) : supplyRoots(process, anchor, runtimes);
  };
  const redial = (host: string | undefined): FixStep[] =>
    host === undefined
      ? []
      : [
          replaceStep(
            process,
            `Dial ${code(host)} in place of ${code(address.host)}.`,
            at,
            hostIn(address.host),
            host.includes(':') ? `[${host}]` : host,
          ),
        ];
  return {
    trust,
    redial,
    repoint(port) {
      // A port that is in neither the address nor its scheme comes from another setting.
      if (!address.scheme && !at.text?.includes(`${address.host}:`)) return [];
      const hostAndPort = new RegExp(String.raw`${hostIn(address.host).source}(:\d+)?`);
      return [
        replaceStep(process, `Dial port ${port} of ${code(address.host)}.`, at, hostAndPort, `${address.host}:${port}`),
      ];
    },
    rename({ dialable: [dialable], covered: [covered] }) {
      if (!serverName?.text) return redial(dialable);
      return covered
        ? [
            replaceStep(
              process,
              `Set ${code(serverName.name)} to ${code(covered)}.`,
              serverName,
              valueIn(serverName),
              covered,
            ),
          ]
        : [];
    },
    verify: (anchor) => [
      ...(anchor && !skip?.builtIn ? trust(anchor) : []),
      ...(skip ? [verifyStep(process, skip, dialling.program)] : []),
    ],
    protocol(mismatch) {
      if (mismatch !== 'plaintext-to-tls' || address.scheme !== 'http') return [];
      return [replaceStep(process, 'Dial the port with TLS.', at, /http:\/\//, 'https://')];
    },
  };
}

/** An address alone may be unused, or be dialled under settings in a file that cannot be read. */
function weightOf(
  process: Process,
  dialling: Dialling,
  { possible }: RuntimeEvidence,
): { gravity: Severity; listedIf: Caveats['listedIf'] } {
  const { certainty, transport, skip, ca, trustStore, certificate, at, program } = dialling;
  // Every variable of a shared ConfigMap reaches the process, whether it has a use for it or not.
  const isInherited = at.stored !== undefined && !process.container.env?.some(({ name }) => name === at.name);
  const doubtful = isInherited ? 'info' : 'warning';
  if (transport === 'plaintext')
    return { gravity: certainty === 'stated' ? 'critical' : doubtful, listedIf: 'misdirected' };
  // A program that is not known may never read a file that it mounts.
  const worst = at.place.key !== undefined && !program ? 'warning' : 'critical';
  if (certainty === 'stated')
    return { gravity: worst, listedIf: (skip ?? ca ?? trustStore ?? certificate) ? undefined : 'known' };
  if (skip) return { gravity: 'warning', listedIf: undefined };
  if (certainty === 'likely') return { gravity: 'warning', listedIf: 'known' };
  if (hasOwnRoots(process, possible)) return { gravity: isInherited ? 'warning' : worst, listedIf: 'known' };
  return { gravity: doubtful, listedIf: 'answered' };
}

function assumptionsOf(
  { program, certainty, at, ca, caReplaces }: Dialling,
  ignored: Setting[],
  mayUseRequests = false,
): string[] {
  const overriding = at.place.key === undefined ? 'no file of its own' : 'nothing in its code';
  return [
    ...(ignored.length > 0 && !ca
      ? [`The program does not load ${listOf(ignored.map(({ name }) => name))} itself: its TLS stack ignores that.`]
      : []),
    ...(mayUseRequests && !ca
      ? ['The program does not use requests, which reads only REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE.']
      : []),
    ...(program ? [] : [`The program dials ${at.name}, and ${overriding} overrides the TLS settings in its pod.`]),
    ...(ca && certainty === 'likely' ? [`${ca.name} is the CA for ${at.name}.`] : []),
    ...(ca && !caReplaces ? [`${ca.name} adds to the public roots, and does not replace them.`] : []),
  ];
}

function refusals(process: Process, { refuses }: Dialling): Client['faults'] {
  if (!refuses) return undefined;
  const { setting, why, error } = refuses;
  const fix = [removeStep(process, `Take out ${code(setting.name)}.`, setting)];
  return [
    {
      fatal: true,
      symptom: message(error),
      fault: { type: 'bad-setting', place: setting.place, problem: `${setting.name} cannot be set: ${why}`, fix },
    },
  ];
}

export function clientOf(container: Process, read: Dialling): Client {
  const process = read.command === undefined ? container : { ...container, command: read.command };
  const runtimes = runtimesFor(process, read);
  const dialling = { ...read, skip: skipOf(process, read, runtimes.possible[0]) };
  const { at, address, program, grpc, transport } = dialling;
  const { ref } = process.source;
  const { gravity, listedIf } = weightOf(process, dialling, runtimes);
  const tls =
    transport === 'plaintext'
      ? { ...PLAINTEXT, stack: RUNTIMES[runtimes.possible[0]].stack }
      : tlsOf(process, read, runtimes);
  const ignored = transport === 'plaintext' ? [] : ignoredVariables(process, runtimes);
  const assumptions = assumptionsOf(dialling, ignored, runtimes.mayUseRequests);
  if (tls.trust.assumes) assumptions.push(tls.trust.assumes);
  return {
    type: 'client',
    declaredAt: at.place.ref === ref ? at.place : process.place,
    key: `${process.container.name} ${program ?? at.name.replace(/\[\d+\]/g, '')} ${hostPort(address.host, address.port)}`,
    role: 'Workload',
    caller: { label: program ?? describeRef(ref) },
    target: hostTarget(process, at.place, address.host, address.port),
    speaks: grpc ? 'grpc' : undefined,
    preamble: read.prefersLibpq || read.runtime === 'libpq' ? 'postgres' : preambleOf(address),
    tls,
    impact: { gravity, consequence: `${describeRef(ref)} cannot reach ${address.host}.` },
    caveats: { listedIf, assumptions },
    faults: refusals(process, dialling),
    remedies: remediesOf(process, dialling, runtimes),
  };
}
