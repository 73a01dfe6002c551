// ExternalSecrets and the like. They are read only under `--owner-label`, and only to say whose their Secret is.
import { fields, text } from '../fields';
import { defineKind, type Kind, type ObjectOf } from '../kind';

export type SecretMaker = Kind<{ spec?: Partial<Record<'target' | 'destination', { name?: string }>> }>;

const named = fields({ name: text });

/** External Secrets calls the Secret its `target`, and the Vault Secrets Operator its `destination`. */
export const secretMaker = (group: string, kind: string, versions: readonly string[]): SecretMaker =>
  defineKind(
    { group, kind, plural: `${kind.toLowerCase()}s`, versions, namespaced: true, custom: true, onlyForOwners: true },
    { spec: fields({ target: named, destination: named }) },
  );

/** The name of the Secret that it writes. */
export const secretMadeBy = ({ spec, metadata }: ObjectOf<SecretMaker>): string =>
  spec?.target?.name || spec?.destination?.name || metadata.name;
