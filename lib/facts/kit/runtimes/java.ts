// The stores that a JVM's system properties name.
import { isNonEmpty } from '@/lib/collections';
import { andThen, broken, found, unknown, valueOf, type Resolved } from '@/lib/inventory/stored/references';
import type { Stored } from '@/lib/inventory/stored/value';
import { filesOf } from '@/lib/inventory/workloads/files';
import type { Process } from '@/lib/inventory/workloads/process';
import { commandsOf, environmentOf, flagsIn, type Setting } from '@/lib/inventory/workloads/settings';
import { STACKS } from '@/lib/stacks';
import { shellCommand } from '@/lib/text/shell';
import { code } from '@/lib/text/words';
import type { ClientTls } from '../../client';
import { commandStep } from '../../kubectl';
import { fileNamedBy } from '../process/named-files';
import { doubtAboutType, NO_ANCHORS, PASSWORD, passwordFits, TYPE, withPassword, withType } from './java-store-options';
import { unconfigured, type Runtime } from './runtime';
import { unlocked } from './stores';

/** The JVM reads these before its command line, and `_JAVA_OPTIONS` after it. The last value of a property wins. */
const READ_FIRST = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS'];
export const READ_LAST = '_JAVA_OPTIONS';
export const JVM_VARIABLES = [...READ_FIRST, READ_LAST];

const CACERTS = /\/(lib\/security\/(jsse)?cacerts|java\/cacerts)$/;

function propertyIn(variable: Setting | undefined, name: string): Setting | undefined {
  const option = variable?.text?.split(' ').findLast((word) => word.startsWith(`-D${name}=`));
  return variable && option ? { name, text: option.slice(`-D${name}=`.length), place: variable.place } : undefined;
}

/** The words after `-jar FILE` go to the application, and set no property. */
const jvmFlagsOf = (process: Process): Setting[] =>
  commandsOf(process).flatMap((words) => {
    const jar = words.findIndex(({ written }) => written === '-jar');
    // The launcher goes on reading options until it has the file's name.
    const file = jar < 0 ? -1 : words.findIndex(({ written }, index) => index > jar && !written.startsWith('-'));
    return flagsIn(file < 0 ? words : words.slice(0, file));
  });

/** Where the `java` command itself is in view, it shows which variables are passed on. */
function isPassedOn(process: Process, { name }: Setting): boolean {
  const launches = commandsOf(process).filter((words) => words.some(({ written }) => /(^|\/)java$/.test(written)));
  const mentions = [`$${name}`, `\${${name}}`, `$(${name})`];
  return launches.length === 0 || launches.flat().some(({ written }) => mentions.includes(written));
}

/** Start scripts put any other variable of options, such as JAVA_OPTS, on the command line. */
function propertyOf(process: Process, name: string): Setting | undefined {
  const { variables } = environmentOf(process);
  const scripted = [...variables.values()].filter(
    (variable) => !JVM_VARIABLES.includes(variable.name) && isPassedOn(process, variable),
  );
  const flag = jvmFlagsOf(process).findLast((one) => one.name === `D${name}`);
  return [
    ...[...READ_FIRST.map((first) => variables.get(first)), ...scripted].map((variable) => propertyIn(variable, name)),
    flag && { ...flag, name },
    propertyIn(variables.get(READ_LAST), name),
  ].findLast(Boolean);
}

function asKeystore(stored: Stored): Resolved<Stored> {
  const { value, place, key } = stored;
  if (value.type !== 'material' || value.inKeystore || value.defect === 'damaged-keystore') return found(stored);
  if (value.defect === 'keystore') return unlocked(stored);
  const convert = shellCommand([
    'keytool',
    '-importcert',
    '-noprompt',
    '-storetype',
    'JKS',
    '-storepass',
    'changeit',
    '-file',
    key,
    '-keystore',
    'truststore.jks',
  ]);
  const fix = [
    commandStep('Import each CA into a keystore, mount that, and name it in place of the PEM file.', convert),
  ];
  return broken({
    type: 'unusable',
    place,
    cause: `has no JKS or PKCS#12 store in ${code(key)}, and Java reads nothing else as its trust store`,
    fix,
  });
}

export const trustStoreNamedBy = (process: Process, setting: Setting): Resolved<Stored> =>
  andThen(fileNamedBy(process, setting), asKeystore);

export function trustStoreOf(process: Process): Resolved<Stored> | undefined {
  const property = propertyOf(process, 'javax.net.ssl.trustStore');
  if (property) return fileNamedBy(process, property);
  const [, mounted] = [...filesOf(process)].find(([path]) => CACERTS.test(path)) ?? [];
  return mounted && found(mounted);
}

function withAnchors(stored: Stored): Resolved<Stored> {
  const { value, place, key } = stored;
  if (value.type !== 'material' || value.defect || STACKS.java.load(value).length > 0) return found(stored);
  const text = `Import each CA with ${code('keytool -importcert')}. Java passes over a CA that ${code('openssl pkcs12 -export')} stored without marking it as trusted.`;
  return broken({
    type: 'unusable',
    place,
    cause: `has a keystore in ${code(key)} with no entry that Java trusts`,
    fix: [{ text }],
    symptom: NO_ANCHORS,
  });
}

/** Java takes an empty password for none. Intake leaves an empty one out of a variable, and empties any other. */
function passwordOf(process: Process): Setting | undefined {
  const password = propertyOf(process, PASSWORD);
  const isEmptyFlag =
    password?.text === '' && jvmFlagsOf(process).some(({ name, text }) => name === `D${PASSWORD}` && text === '');
  return isEmptyFlag ? undefined : password;
}

/** A trust store replaces the JDK's cacerts. One that is not there is passed over in silence (sun.security.ssl.TrustStoreManager). */
export const javaRoots: Runtime['roots'] = (process, image) => {
  const store = trustStoreOf(process);
  const type = propertyOf(process, TYPE);
  const doubt = store?.state === 'broken' ? undefined : doubtAboutType(type, store);
  if (doubt) return { bundles: [doubt] };
  const password = passwordOf(process);
  const stored = valueOf(store);
  const isAssumed = password && (!stored || passwordFits(stored, password) === undefined);
  const assumes = isAssumed ? `${PASSWORD} is the trust store's password: the two could not be compared.` : undefined;
  if (!store) return { bundles: [], besides: unconfigured(process, image), assumes };
  if (store.state === 'broken') return { bundles: [store], besides: 'public' };
  const typed = andThen(andThen(store, asKeystore), (one) => withType(process, one, type));
  const opened = andThen(typed, (one) => withPassword(process, one, password));
  return { bundles: [andThen(opened, withAnchors)], assumes };
};

/** The first key entry of the keystore that a setting names. */
export function keyEntryOf(process: Process, setting: Setting): ClientTls['identity'] {
  const store = valueOf(fileNamedBy(process, setting));
  const [chain = []] = store?.value.type === 'material' ? (store.value.entries?.chains ?? []) : [];
  return store && isNonEmpty(chain)
    ? found({ certificate: store, key: store, chain })
    : unknown(
        `No key entry could be read from the keystore that ${setting.name} names.`,
        "Mount the keystore from a Secret, with the store's password beside it or in a variable of the container.",
      );
}

/** The default context presents `javax.net.ssl.keyStore` to a server that asks. */
export function javaIdentity(process: Process, named: ClientTls['identity']): ClientTls['identity'] {
  const property = named ? undefined : propertyOf(process, 'javax.net.ssl.keyStore');
  const entry = property && keyEntryOf(process, property);
  return entry?.state === 'found' ? entry : named;
}
