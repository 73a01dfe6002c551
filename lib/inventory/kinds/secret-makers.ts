// ExternalSecrets and the like. They are read only under `--owner-label`, and only to say whose their Secret is.
import { fields, text } from '../fields';
import { defineKind, type ObjectOf } from '../kind';

const named = fields({ name: text });

/** External Secrets calls the Secret its `target`, and the Vault Secrets Operator its `destination`. */
export const secretMaker = (group: string, kind: string, versions: readonly string[]) =>
  defineKind(
    { group, kind, plural: `${kind.toLowerCase()}s`, versions, namespaced: true, custom: true, onlyForOwners: true },
    { spec: fields({ target: named, destination: named }) },
  );

export type SecretMaker = ReturnType<typeof secretMaker>;

/** The name of the Secret that it writes. */
export const secretMadeBy = ({ spec, metadata }: ObjectOf<SecretMaker>): string =>
  spec?.target?.name || spec?.destination?.name || metadata.name;
