// A repository holds no Secret in the clear, but objects of which a controller makes one. Each stands for its Secret.
import { isRecord } from '@/lib/collections';
import { secretAskedBy } from '@/lib/inventory/unread-kinds';

interface MadeSecret {
  raw: Record<string, unknown>;
  /** The object that asks for it, where not even its keys are known. */
  promisedBy?: string;
}

const fieldOf = (holder: unknown, name: string): Record<string, unknown> =>
  isRecord(holder) && isRecord(holder[name]) ? holder[name] : {};

/** Only a SealedSecret states all of its keys. The marks that a GitOps tool reads are on the maker itself. */
export function madeSecretOf(maker: unknown, ownerLabels: readonly string[] = []): MadeSecret | undefined {
  const asked = secretAskedBy(maker);
  if (!asked) return undefined;
  const [own, spec] = [fieldOf(maker, 'metadata'), fieldOf(maker, 'spec')];
  const isSealed = isRecord(spec.encryptedData);
  const template = fieldOf(isSealed ? spec : spec.target, 'template');
  const marks = (name: string): object => ({
    ...(!isSealed && fieldOf(own, name)),
    ...fieldOf(template.metadata, name),
  });
  // The maker is not kept, so its team goes with the Secret, behind any that the template names.
  const stated = Object.entries({ ...fieldOf(own, 'annotations'), ...fieldOf(own, 'labels') });
  const teams = Object.fromEntries(stated.filter(([key]) => ownerLabels.includes(key)));
  const sealed = Object.keys({ ...fieldOf(spec, 'encryptedData'), ...(isSealed && fieldOf(template, 'data')) });
  return {
    raw: {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: {
        name: asked.name,
        namespace: own.namespace,
        labels: marks('labels'),
        annotations: { ...teams, ...marks('annotations') },
      },
      type: template.type,
      data: Object.fromEntries(sealed.map((key) => [key, 'ENC[]'])),
    },
    promisedBy: isSealed ? undefined : asked.maker,
  };
}
