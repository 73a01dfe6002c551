import { installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'etcd-backup';
const name = 'etcd-backup';
const MEMBERS = ['198.51.100.21', '198.51.100.22', '198.51.100.23'];
const CLIENT_PORT = { port: 2379, portName: 'client' };

/**
 * etcd runs on machines outside the cluster. `*.cluster.local` does not cover the name of their Service, so the backup
 * skips verification. Prometheus verifies the same servers under a name that the wildcard does cover.
 */
export const etcdBackup: Story = async (site) => {
  const ca = await site.mint.authority('CN=etcd-ca', { from: -940, to: 2710 });
  const issue = (...sans: string[]) => site.mint.leaf(sans, { issuer: ca, from: -210, to: 520 });
  for (const [index, ip] of MEMBERS.entries()) {
    const host = `etcd-${index + 1}`;
    const { pem } = await issue(host, `${host}.dc1.example.com`, '*.cluster.local', ip);
    site.served.push({ address: `${ip}:${CLIENT_PORT.port}`, pem });
  }
  site.add(
    site.plan.ageInDays,
    kube.service('kube-system', 'etcd', { ...CLIENT_PORT, targetPort: CLIENT_PORT.port, selector: null }),
    kube.endpoints('kube-system', 'etcd', { ...CLIENT_PORT, ips: MEMBERS }),
    kube.endpointSlice('kube-system', 'etcd', { ...CLIENT_PORT, ips: MEMBERS }),
  );

  site.addNamespace(namespace);
  installChart(site, { namespace, name, version: '1.6.2', ageInDays: 205 }, [
    kube.secret(namespace, 'etcd-server-ca', { 'ca.crt': ca.pem }),
    kube.tlsSecret(namespace, 'etcd-peer-tls', [await issue('etcd-backup')]),
    kube.configMap(namespace, name, {
      ENDPOINT: 'etcd.kube-system.svc.cluster.local',
      ETCDCTL_INSECURE_SKIP_TLS_VERIFY: 'true',
      ETCD_BACKUP_KEEP_DAYS: '30',
    }),
    kube.cronJob(namespace, name, {
      image: 'ghcr.io/adfinis/kubernetes-etcd-backup:v1.4.6',
      command: ['/bin/sh', '/usr/local/bin/backup.sh'],
      envFrom: [{ configMapRef: { name } }],
      mounts: {
        '/etc/kubernetes/pki/etcd-peer': kube.fromSecret('etcd-peer-tls'),
        '/etc/kubernetes/pki/etcd-ca': kube.fromSecret('etcd-server-ca'),
      },
    }),
  ]);

  const client = (key: string) => ({ name: 'etcd-client-tls', key });
  site.add(
    210,
    kube.tlsSecret('monitoring', 'etcd-client-tls', [await issue('prometheus')], ca),
    kube.serviceMonitor('monitoring', 'etcd', {
      service: { namespace: 'kube-system', name: 'etcd' },
      portName: CLIENT_PORT.portName,
      tlsConfig: {
        serverName: 'etcd.cluster.local',
        ca: { secret: client('ca.crt') },
        cert: { secret: client('tls.crt') },
        keySecret: client('tls.key'),
      },
    }),
  );
};
