// Where a container's own spec gives a JVM the password of its trust store.
import type * as z from 'zod';
import { fields, list, scalar, text } from '@/lib/inventory/fields';

export const keyRef = fields({ name: text, key: text });
export const container = fields({
  command: list(scalar),
  args: list(scalar),
  env: list(fields({ name: text, value: scalar, valueFrom: fields({ secretKeyRef: keyRef }) })),
});

type Container = z.output<typeof container>;

/** A password as it is written out, or the key of a Secret that holds it. */
export interface NamedPassword {
  password?: string;
  passwordSecretRef?: z.output<typeof keyRef>;
}

export interface JvmOption extends NamedPassword {
  /** Below the pod spec: `containers[0].env[2].value`. */
  field: string;
}

const OPTION = '-Djavax.net.ssl.trustStorePassword=';

/** The kubelet fills in `$(VAR)` from the variables that are `visible`. */
function passwordIn(written: string, visible: Container['env'] = []): NamedPassword {
  const [before = '', rest = '', ...repeats] = written.split(OPTION);
  // In quotes, a space does not end the password.
  if (repeats.length > 0 || /["']$/.test(before)) return {};
  const [password = ''] = rest.split(/\s/, 1);
  const [, name] = /^\$\((\w+)\)$/.exec(password) ?? [];
  const variable = name === undefined ? undefined : visible.findLast((one) => one.name === name);
  return variable ? { password: variable.value, passwordSecretRef: variable.valueFrom?.secretKeyRef } : { password };
}

export function jvmOptionsOf({ command = [], args = [], env = [] }: Container, position: number): JvmOption[] {
  const at = (field: string, named: NamedPassword): JvmOption => ({
    field: `containers[${position}].${field}`,
    ...named,
  });
  const inWords = (name: string, words: string[]): JvmOption[] =>
    words.flatMap((word, index) => {
      if (!word.includes(OPTION)) return [];
      const mayHoldSpace = word.startsWith(OPTION) && /\s/.test(word);
      return at(`${name}[${index}]`, mayHoldSpace ? {} : passwordIn(word, env));
    });
  return [
    ...inWords('command', command),
    ...inWords('args', args),
    ...env.flatMap(({ value }, index) =>
      value?.includes(OPTION) ? at(`env[${index}].value`, passwordIn(value, env.slice(0, index))) : [],
    ),
  ];
}
