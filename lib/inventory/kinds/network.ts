import { fields, flag, integer, list, portOrName, text, textMap } from '../fields';
import { defineKind, type ObjectOf } from '../kind';

export const Namespace = defineKind(
  { group: '', kind: 'Namespace', plural: 'namespaces', versions: ['v1'], namespaced: false },
  {},
);

export const loadBalancerStatus = fields({
  loadBalancer: fields({ ingress: list(fields({ ip: text, hostname: text })) }),
});

export const Service = defineKind(
  { group: '', kind: 'Service', plural: 'services', versions: ['v1'], namespaced: true },
  {
    spec: fields({
      type: text,
      clusterIP: text,
      externalName: text,
      externalIPs: list(text),
      selector: textMap,
      publishNotReadyAddresses: flag,
      ports: list(fields({ name: text, port: integer, targetPort: portOrName, protocol: text, appProtocol: text })),
    }),
    status: loadBalancerStatus,
  },
);
export type Service = ObjectOf<typeof Service>;
export type ServicePort = NonNullable<NonNullable<Service['spec']>['ports']>[number];

const targetRef = fields({ kind: text, name: text });
const endpointPorts = list(fields({ name: text, port: integer }));
const addresses = list(fields({ ip: text, hostname: text, targetRef }));

export const Endpoints = defineKind(
  { group: '', kind: 'Endpoints', plural: 'endpoints', versions: ['v1'], namespaced: true },
  { subsets: list(fields({ addresses, notReadyAddresses: addresses, ports: endpointPorts })) },
);
export type Endpoints = ObjectOf<typeof Endpoints>;

export const EndpointSlice = defineKind(
  { group: 'discovery.k8s.io', kind: 'EndpointSlice', plural: 'endpointslices', versions: ['v1'], namespaced: true },
  {
    endpoints: list(fields({ addresses: list(text), hostname: text, conditions: fields({ ready: flag }), targetRef })),
    ports: endpointPorts,
  },
);
export type EndpointSlice = ObjectOf<typeof EndpointSlice>;
