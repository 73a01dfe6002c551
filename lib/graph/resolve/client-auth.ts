import { fileAt } from '@/lib/workloads/files';
import type { Process } from '@/lib/workloads/process';
import { flagsOf } from '@/lib/workloads/settings';
import type { Serving } from '../serving';

/** etcd's name for it, with which etcd demands a certificate of every client. */
const ETCD_FLAG = 'trusted-ca-file';
const CLIENT_CA_FLAG = /^(tls[-_.])?client[-_.]?ca([-_.]?(file|path))?$/i;

/** The pool that a server's flags name for its clients. Most servers also let in a client without a certificate. */
export function flaggedClientAuth(process: Process): Serving['clientAuth'] {
  const flags = flagsOf(process);
  const isEtcd = flags.some(({ name }) => name === 'listen-client-urls');
  // A program with a client certificate of its own may mean the CA that it verifies its server with.
  if (!isEtcd && flags.some(({ name }) => /^(tls[-_.])?client[-_.]?(cert|key)/i.test(name))) return undefined;
  const flag = flags.find(({ name }) => (isEtcd ? name === ETCD_FLAG : CLIENT_CA_FLAG.test(name)));
  const bundle = flag?.text === undefined ? undefined : fileAt(process, flag.text, flag.place);
  return bundle?.state === 'found' ? { trust: { bundles: [bundle] }, required: isEtcd } : undefined;
}
