/**
 * What probing from outside a cluster needs, beyond reading. A WebSocket opens with GET, and from Kubernetes 1.35 the
 * API server asks for `create` as well.
 */
export const PORT_FORWARD_RULE = { apiGroups: [''], resources: ['pods/portforward'], verbs: ['get', 'create'] };
