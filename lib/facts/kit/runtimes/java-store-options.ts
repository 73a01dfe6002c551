// Whether a JVM's type and password load its trust store (loadKeyStore in sun.security.ssl.TrustStoreManager).
import { broken, found, unknown, type Resolved, type Unresolved } from '@/lib/inventory/stored/references';
import { describeStored, type Stored } from '@/lib/inventory/stored/value';
import { passwordKey } from '@/lib/inventory/workloads/password-key';
import type { Process } from '@/lib/inventory/workloads/process';
import { environmentOf, type Setting } from '@/lib/inventory/workloads/settings';
import type { FixStep } from '@/lib/model/finding';
import type { Place } from '@/lib/model/ref';
import type { KeystoreFormat } from '@/lib/pki/content';
import { code } from '@/lib/text/words';
import { byHand, replaceStep, valueIn } from '../process/edits';

export const TYPE = 'javax.net.ssl.trustStoreType';
export const PASSWORD = 'javax.net.ssl.trustStorePassword';
export const NO_ANCHORS = { type: 'unloadable', what: 'roots', why: 'no-anchors' } as const;

/**
 * What each type loads. JKS and the default, PKCS12, stand in for each other under `keystore.type.compat`, which is on
 * (sun.security.util.KeyStoreDelegator). The last three are common slips, and no type of the JDK.
 */
const FORMATS = new Map<string, KeystoreFormat[]>([
  ['PKCS12', ['PKCS12', 'JKS']],
  ['JKS', ['JKS', 'PKCS12']],
  ['JCEKS', ['JCEKS', 'JKS']],
  ['PEM', []],
  ['P12', []],
  ['PFX', []],
]);

const formatsOf = (type: Setting | undefined): KeystoreFormat[] | undefined =>
  FORMATS.get(type ? (type.text?.toUpperCase() ?? '') : 'PKCS12');

const refused = (place: Place, problem: string, step: FixStep): Unresolved =>
  broken({ type: 'bad-setting', place, problem, fix: [step], symptom: { type: 'unloadable', what: 'roots' } });

const unreadOptions = (stored: Stored, needs: string): Unresolved =>
  unknown(
    `${describeStored(stored)} needs ${needs}, and not all of the JVM's options could be read.`,
    "Let trustmap read the container's envFrom sources.",
  );

/** Any other type may come from a provider that the image adds. `store` is absent for the image's own. */
export function doubtAboutType(type: Setting | undefined, store: Resolved<Stored> | undefined): Unresolved | undefined {
  const formats = formatsOf(type);
  if (formats && (store || formats.includes('PKCS12'))) return undefined;
  return unknown(
    `${TYPE} is not known to be JKS or PKCS12, so what Java loads depends on the image.`,
    "Declare the client's CA with the trustmap.io/connections annotation.",
  );
}

export function withType(process: Process, stored: Stored, type: Setting | undefined): Resolved<Stored> {
  const format = stored.value.type === 'material' ? stored.value.format : undefined;
  if (!format || formatsOf(type)?.includes(format)) return found(stored);
  if (!type && environmentOf(process).incomplete) return unreadOptions(stored, 'its type named');
  const problem = `${TYPE} does not fit the trust store: it is ${type?.text ?? 'not set'}, and ${describeStored(stored)} is a ${format} store`;
  const text = `Give the JVM ${code(`-D${TYPE}=${format}`)}.`;
  return type
    ? refused(type.place, problem, replaceStep(process, text, type, valueIn(type), format))
    : refused(process.place, problem, { text });
}

/** Undefined when the two could not be compared. */
export const passwordFits = ({ value }: Stored, { place }: Setting): boolean | undefined =>
  value.type === 'material' ? value.passwordFits?.[passwordKey(place)] : undefined;

/** Without a password, Java checks no checksum and skips encrypted certificates (engineLoad in JavaKeyStore and PKCS12KeyStore). */
export function withPassword(process: Process, stored: Stored, password: Setting | undefined): Resolved<Stored> {
  const { value, place, key } = stored;
  if (password && passwordFits(stored, password) === false) {
    const text = `Set ${code(PASSWORD)} to the store's password, which ${code('keytool -list')} accepts.`;
    const problem = `${PASSWORD} is not the trust store's password: it does not open ${describeStored(stored)}`;
    const orNone =
      value.type === 'material' && !value.needsPassword ? ' Or leave it out: this store loads without.' : '';
    return refused(password.place, problem, byHand(text + orNone, password.place));
  }
  if (value.type !== 'material' || !value.needsPassword || password) return found(stored);
  if (environmentOf(process).incomplete) return unreadOptions(stored, 'a password');
  const text = `Add ${code(`-D${PASSWORD}`)} to the JVM's options, with the value from a Secret. Java takes an empty password for none, so a store with that one must be made again with another.`;
  return broken({
    type: 'unusable',
    place,
    cause: `has a PKCS#12 store with a password in ${code(key)}, which gives Java no CA unless ${PASSWORD} is set`,
    fix: [{ text }],
    symptom: NO_ANCHORS,
  });
}
