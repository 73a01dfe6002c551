// Secrets are most of a cluster's bytes, and as protobuf neither side has to turn them into base64 and back. The field
// numbers are those of generated.proto in k8s.io/api (core/v1) and k8s.io/apimachinery (meta/v1 and runtime).
import protobuf, { type Long, type Reader } from 'protobufjs/minimal.js';
import { kindKey, type Resource } from '@/lib/inventory/kind';
import { parseJson } from '@/lib/text/json';
import { isoTime, SECOND } from '@/lib/text/time';
import { recalling } from '@/lib/weak-cache';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

const MAGIC = Buffer.from('k8s\0');

type Message = Record<string, unknown>;
type Read<T = unknown> = (reader: Reader) => T;
type Field = (reader: Reader, into: Message) => void;
/** By number. Any other field is skipped. */
type Fields = Partial<Record<number, Field>>;

function readFields(reader: Reader, end: number, fields: Fields): Message {
  const into: Message = {};
  while (reader.pos < end) {
    const tag = reader.uint32();
    const field = fields[tag >>> 3];
    if (field) field(reader, into);
    else reader.skipType(tag & 7);
  }
  if (reader.pos > end) throw new RangeError('A field runs past the end of its message.');
  return into;
}

const message =
  (fields: Fields): Read<Message> =>
  (reader) =>
    readFields(reader, reader.uint32() + reader.pos, fields);

const text: Read<string> = (reader) => reader.string();
const bytes: Read<Uint8Array> = (reader) => reader.bytes();
const flag: Read<boolean> = (reader) => reader.bool();
const integer: Read<number> = (reader) => protobuf.util.LongBits.from(reader.int64() as Long).toNumber();

/** Go writes an empty string or time where its JSON has no field. */
const one =
  (name: string, read: Read = text): Field =>
  (reader, into) => {
    const value = read(reader);
    if (value !== '' && value !== undefined) into[name] = value;
  };

const many =
  (name: string, read: Read): Field =>
  (reader, into) =>
    ((into[name] ??= []) as unknown[]).push(read(reader));

function map(name: string, read: Read, empty: unknown): Field {
  const readEntry = message({ 1: one('key'), 2: one('value', read) });
  return (reader, into) => {
    const { key, value = empty } = readEntry(reader);
    // Intake drops this key from JSON too.
    if (key !== '__proto__') ((into[name] ??= {}) as Message)[String(key)] = value;
  };
}

/** A message that stands for the value of its first field. */
function wrapper<T>(read: Read<T>, convert: (value: T) => unknown): Read {
  const readMessage = message({ 1: one('value', read) });
  return (reader) => {
    const { value } = readMessage(reader);
    return value === undefined ? undefined : convert(value as T);
  };
}

/** An object's times are mostly one, which its neighbours share. */
const time = wrapper(
  integer,
  recalling((seconds: number) => isoTime(seconds * SECOND)),
);

/** Thousands of Secrets have the same few. */
const fieldSet = wrapper(
  text,
  recalling((json) => parseJson(json) ?? {}),
);

const metadata = message({
  1: one('name'),
  3: one('namespace'),
  5: one('uid'),
  6: one('resourceVersion'),
  8: one('creationTimestamp', time),
  9: one('deletionTimestamp', time),
  11: map('labels', text, ''),
  12: map('annotations', text, ''),
  13: many(
    'ownerReferences',
    message({ 1: one('kind'), 3: one('name'), 5: one('apiVersion'), 6: one('controller', flag) }),
  ),
  14: many('finalizers', text),
  17: many(
    'managedFields',
    message({
      1: one('manager'),
      2: one('operation'),
      4: one('time', time),
      7: one('fieldsV1', fieldSet),
      8: one('subresource'),
    }),
  ),
});

const secret = message({
  1: one('metadata', metadata),
  2: map('data', bytes, Buffer.alloc(0)),
  3: one('type'),
  5: one('immutable', flag),
});

const ENVELOPE: Fields = { 1: one('kind', message({ 2: one('name') })), 2: one('body', bytes) };

const BODIES = new Map<unknown, Fields>([
  [
    'SecretList',
    { 1: one('metadata', message({ 2: one('resourceVersion'), 3: one('continue') })), 2: many('items', secret) },
  ],
  ['Status', { 3: one('message'), 5: one('details', message({ 5: one('retryAfterSeconds', integer) })) }],
]);

const readWhole = (whole: Uint8Array, fields: Fields): Message =>
  readFields(protobuf.Reader.create(whole), whole.length, fields);

/** Whether `parseProtobuf` can read a list of this kind. */
export const hasProtobuf = (kind: Resource): boolean => kindKey(kind) === 'Secret';

export const isProtobuf = (answer: Buffer): boolean => MAGIC.equals(answer.subarray(0, MAGIC.length));

/**
 * A list of Secrets or an error, in the shape of its JSON, with the fields that trustmap reads. The values of a Secret
 * are bytes, and no longer base64. Undefined for anything else.
 */
export function parseProtobuf(answer: Buffer): Message | undefined {
  try {
    const envelope = readWhole(answer.subarray(MAGIC.length), ENVELOPE) as { kind?: Message; body?: Uint8Array };
    const kind = envelope.kind?.name;
    const fields = BODIES.get(kind);
    // An empty list has no trace of its items.
    const blank = kind === 'SecretList' ? { kind, items: [] } : { kind };
    return fields && envelope.body && { ...blank, ...readWhole(envelope.body, fields) };
  } catch {
    return undefined;
  }
}
