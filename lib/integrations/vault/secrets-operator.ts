import { fetchedBy, ownerIn, type Renewing } from '@/lib/facts/renewing';
import { secretMaker } from '@/lib/inventory/kinds/secret-makers';

const LABEL = 'Vault Secrets Operator';

export const SECRET_MAKERS = ['VaultStaticSecret', 'VaultDynamicSecret', 'VaultPKISecret'].map((kind) =>
  secretMaker('secrets.hashicorp.com', kind, ['v1beta1']),
);

export const renewing: Renewing = (held) => {
  const owner = ownerIn(held, /^secrets\.hashicorp\.com$/);
  if (!owner) return undefined;
  const claim = fetchedBy(LABEL, 'order', owner);
  if (owner.kind !== 'VaultPKISecret') return claim;
  return { ...claim, renewed: 'automatically', reason: `${LABEL} has Vault issue it again before it ends.` };
};
