// Builders of raw manifests, for the demo and for tests.
export * from './extensions';
export * from './gitops';
export * from './network';
export * from './object';
export * from './storage';
export * from './workloads';
