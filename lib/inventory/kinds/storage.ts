import * as z from 'zod';
import { compiled, fields, scalar, text, textMap } from '../fields';
import type { Kind, ObjectOf, ReadContext, ValueSite } from '../kind';
import { readStoredValue } from '../read-value';
import { decodeBase64, isSealed, SEALED, type Value } from '../value';

type Values = Record<string, Value>;
type Site = Omit<ValueSite, 'key'>;

function readValues(
  { kind, metadata, secretType }: Site,
  context: ReadContext,
  encoded: { field: string; values?: Record<string, string | Buffer> },
  plain: Record<string, string> = {},
): Values {
  const read = (key: string, bytes: Buffer): Value =>
    readStoredValue({ kind, metadata, secretType, key }, bytes, context);
  const readText = (key: string, value: string, bytes: Buffer | undefined): Value => {
    if (isSealed(value) && (!bytes || !value.startsWith('$'))) return SEALED;
    if (bytes) return read(key, bytes);
    const message = 'is not base64, so the API server would refuse it';
    throw new z.ZodError([{ code: 'custom', path: [encoded.field, key], message }]);
  };
  const { values = {} } = encoded;
  const data: Values = {};
  for (const key in values) {
    const value = values[key] ?? '';
    data[key] = typeof value === 'string' ? readText(key, value, decodeBase64(value)) : read(key, value);
  }
  for (const key in plain) data[key] = readText(key, plain[key] ?? '', Buffer.from(plain[key] ?? ''));
  return data;
}

/** In base64, or as the bytes that an API server sends in protobuf. */
const encodedValues = z.record(z.string(), z.union([z.custom<Buffer>(Buffer.isBuffer), scalar]));

const secretFields = compiled(fields({ type: text, data: encodedValues, stringData: textMap }));

/** `stringData` is folded into `data`, as the API server does. */
export const Secret: Kind<{ type?: string; data: Values; immutable?: true }> = {
  group: '',
  kind: 'Secret',
  plural: 'secrets',
  versions: ['v1'],
  namespaced: true,
  read(raw, context) {
    const { type, data, stringData } = secretFields(raw);
    const site: Site = { kind: 'Secret', metadata: context.metadata, secretType: type };
    const body = { type, data: readValues(site, context, { field: 'data', values: data }, stringData) };
    return raw.immutable === true ? { ...body, immutable: true } : body;
  },
};
export type Secret = ObjectOf<typeof Secret>;

const configMapFields = compiled(fields({ data: textMap, binaryData: textMap }));

/** `binaryData` is folded into `data`: the two share their keys when mounted. */
export const ConfigMap: Kind<{ data: Values; immutable?: true }> = {
  group: '',
  kind: 'ConfigMap',
  plural: 'configmaps',
  versions: ['v1'],
  namespaced: true,
  read(raw, context) {
    const { data, binaryData } = configMapFields(raw);
    const site: Site = { kind: 'ConfigMap', metadata: context.metadata };
    const body = { data: readValues(site, context, { field: 'binaryData', values: binaryData }, data) };
    return raw.immutable === true ? { ...body, immutable: true } : body;
  },
};
export type ConfigMap = ObjectOf<typeof ConfigMap>;
