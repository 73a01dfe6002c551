import type { GeneralName, NameConstraints } from './certificate';
import { Der, explicit, implicit, SEQUENCE } from './der';
import { formatIp, parseIp } from './ip';
import { isDomainConstraint, parseMailbox, uriProblem } from './name-syntax';
import { quote } from './quote';
import { refuse, required } from './refusal';

const TYPES = new Map<number, GeneralName['type']>([
  [implicit(1), 'email'],
  [implicit(2), 'dns'],
  [implicit(6), 'uri'],
  [implicit(7), 'ip'],
]);

const ASN1_NAMES = { email: 'rfc822Name', dns: 'dNSName', uri: 'uniformResourceIdentifier' };
const NOT_ASCII = /[\x80-\xff]/;
const INVALID_CONSTRAINTS = 'invalid NameConstraints extension';

export const addressText = (value: string): string => formatIp(Buffer.from(value, 'latin1'));

/** An address and its mask in CIDR notation. */
export function rangeText(range: string): string {
  const address = addressText(range.slice(0, range.length / 2));
  const mask = Buffer.from(range.slice(range.length / 2), 'latin1');
  const shown = address.includes('.') ? mask.subarray(-4) : mask;
  return `${address}/${shown.reduce((ones, byte) => ones + Math.clz32(~(byte << 24)), 0)}`;
}

/** The names of a subject alternative name extension in stored order, without the types that Go ignores. */
export function* readSans(extension: Der): Generator<GeneralName> {
  const names = required(extension.read(SEQUENCE), 'invalid subject alternative names');
  while (!names.done) {
    const name = required(names.any(), 'invalid subject alternative name');
    const type = TYPES.get(name.tag);
    if (type) yield { type, value: name.text() };
  }
}

/** Why Go refuses a certificate with this SAN. */
export function sanProblem({ type, value }: GeneralName): string | undefined {
  if (type === 'ip') {
    return value.length === 4 || value.length === 16 ? undefined : `cannot parse IP address of length ${value.length}`;
  }
  if (NOT_ASCII.test(value)) return `SAN ${ASN1_NAMES[type]} is malformed`;
  const problem = type === 'uri' ? uriProblem(value) : undefined;
  return problem && `cannot parse URI ${quote(value)}: ${problem}`;
}

function checkRange(range: Buffer): void {
  if (range.length !== 8 && range.length !== 32) refuse(`IP constraint contained value of length ${range.length}`);
  const mask = range.subarray(range.length / 2);
  const bits = Array.from(mask, (byte) => byte.toString(2).padStart(8, '0')).join('');
  if (bits.includes('01')) refuse(`IP constraint contained invalid mask ${mask.toString('hex')}`);
}

function checkConstraint(type: GeneralName['type'], base: Der): void {
  if (type === 'ip') return checkRange(base.content);
  const value = base.text('utf8');
  if (NOT_ASCII.test(base.text())) {
    refuse(`invalid constraint value: x509: ${quote(value)} cannot be encoded as an IA5String`);
  }
  const failure = `failed to parse ${{ dns: 'dnsName', email: 'rfc822Name', uri: 'URI' }[type]} constraint ${quote(value)}`;
  if (type === 'uri' && parseIp(value)) refuse(`${failure}: cannot be IP address`);
  if (!(type === 'email' && value.includes('@') ? parseMailbox(value) : isDomainConstraint(value))) refuse(failure);
}

/** `complete` is false when there is also a type of constraint that Go cannot apply, such as a directory name. */
export function readNameConstraints(extension: Der): { constraints: NameConstraints; complete: boolean } {
  const lists = required(extension.read(SEQUENCE), INVALID_CONSTRAINTS);
  const permitted = lists.read(explicit(0));
  const excluded = lists.read(explicit(1));
  if (!extension.done || !lists.done) refuse(INVALID_CONSTRAINTS);
  if (!permitted?.length && !excluded?.length) refuse('empty name constraints extension');

  let complete = true;
  const readList = (subtrees: Der | undefined): GeneralName[] => {
    const names: GeneralName[] = [];
    while (subtrees && !subtrees.done) {
      const base = required(subtrees.read(SEQUENCE)?.any(), INVALID_CONSTRAINTS);
      const type = TYPES.get(base.tag);
      complete &&= type !== undefined;
      if (!type) continue;
      checkConstraint(type, base);
      names.push({ type, value: base.text() });
    }
    return names;
  };
  const constraints = { permitted: readList(permitted), excluded: readList(excluded) };
  return { constraints, complete };
}
