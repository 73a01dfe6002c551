import type { Integration } from '@/lib/facts/integration';
import { citing } from '@/lib/facts/kit/cite';
import { ownerIn, rotatedBy, unrenewed, type Renewing } from '@/lib/facts/renewing';
import { secretMaker } from '@/lib/inventory/kinds/secret-makers';
import { describeRef } from '@/lib/model/ref';

const TITLE = 'Sealed Secrets';
const source = citing('bitnami-labs/sealed-secrets', '86671a8851be1e6c2dfef4e12e2d7c19ed24ac94');

const renewing: Renewing = (held) => {
  if (held.object.metadata.labels?.['sealedsecrets.bitnami.com/sealed-secrets-key'] !== undefined) {
    const reason = `It is a sealing key. ${TITLE} adds a new one from time to time, and keeps this one to decrypt with.`;
    return { ...rotatedBy(TITLE, 'order'), reason };
  }
  const orderedBy = ownerIn(held, /^bitnami\.com$/);
  if (orderedBy?.kind !== 'SealedSecret') return undefined;
  return {
    ...unrenewed('order', `${describeRef(orderedBy)} only decrypts it, so a new one has to be sealed.`),
    orderedBy,
  };
};

export const sealedSecrets: Integration = {
  title: TITLE,
  assumes: [
    {
      that: 'A SealedSecret owns the Secret that it decrypts to, unless it is annotated not to.',
      reference: source('pkg/apis/sealedsecrets/v1alpha1/sealedsecret_expansion.go'),
    },
    {
      that: 'The controller adds a sealing key every 30 days, which is the default of `--key-renew-period`.',
      reference: source('cmd/controller/main.go'),
    },
  ],
  readsForOwners: [secretMaker('bitnami.com', 'SealedSecret', ['v1alpha1'])],
  renewing,
};
