import { installChart } from '../delivery';
import * as kube from '../manifests';
import type { Story } from '../site';

const namespace = 'status';
const name = 'status-page';
const HOST = 'status.example.com';

const owning = (fieldsV1: object) => ({ apiVersion: 'v1', fieldsType: 'FieldsV1', fieldsV1 });

/** Somebody replaced a Secret of a Helm release to add a name. The next upgrade will take it away again. */
export const handEdit: Story = async (site) => {
  const { chain } = site.organisation.edge;
  const secretFor = async (sans: string[], from: number) =>
    kube.tlsSecret(namespace, `${name}-tls`, [
      await site.mint.leaf(sans, { issuer: chain[0], from, to: from + 365 }),
      ...chain,
    ]);
  const released = await secretFor([HOST], -47);
  const edited = kube.withMetadata(await secretFor([HOST, 'status-preview.example.com'], -4.2), {
    managedFields: [
      { manager: 'helm', operation: 'Update', time: site.day(-47), ...owning({ 'f:type': {} }) },
      {
        manager: 'kubectl-edit',
        operation: 'Update',
        time: site.day(-4.2),
        ...owning({ 'f:data': { 'f:tls.crt': {}, 'f:tls.key': {} } }),
      },
    ],
  });

  site.addNamespace(namespace);
  site.add(47, kube.ofHelmRelease(edited, namespace, name));
  installChart(
    site,
    { namespace, name, version: '1.12.0', ageInDays: 47, alsoRendered: [released] },
    site.website(namespace, name, HOST, 'registry.example.com/sre/status-page:1.12.0'),
  );
};
