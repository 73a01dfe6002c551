import { addClusterIssuer, managedCertificate, syncApplication } from '../delivery';
import type { Story } from '../site';

const namespace = 'tools';

const TOOLS = [
  { name: 'grafana', image: 'grafana/grafana:12.0.2', daysLeft: 52.3 },
  { name: 'backstage', image: 'registry.example.com/tools/backstage:1.40.2', daysLeft: 39.8 },
  { name: 'sso', image: 'quay.io/keycloak/keycloak:26.3.1', daysLeft: 66.5 },
  { name: 'wiki', image: 'ghcr.io/requarks/wiki:2.5.307', daysLeft: 82.2 },
  { name: 'flags', image: 'unleashorg/unleash-server:7.0.10', daysLeft: 47.1 },
  { name: 'oncall', image: 'registry.example.com/tools/oncall:2.4.0', daysLeft: 73.7 },
];

/** Every leaf is fresh and every Certificate is Ready, yet all of them stop working when their CA expires. */
export const internalTools: Story = async (site) => {
  const { services } = site.organisation;
  const objects = [];
  for (const { name, image, daysLeft } of TOOLS) {
    const hosts = [`${name}.corp.example.com`];
    objects.push(
      ...site.website(namespace, name, hosts, image),
      ...(await managedCertificate(site, services, { namespace, name, hosts, daysLeft })),
    );
  }
  site.addNamespace(namespace);
  addClusterIssuer(site, services);
  syncApplication(site, { namespace, name: 'tools', ageInDays: 341 }, objects);
};
