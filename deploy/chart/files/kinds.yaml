# Generated from lib/integrations and server/probe by `npm run generate`.
namespaced:
  '': [configmaps, endpoints, events, pods, secrets, serviceaccounts, services]
  'agent.k8s.elastic.co': [agents]
  'apm.k8s.elastic.co': [apmservers]
  'apps': [daemonsets, deployments, statefulsets]
  'argoproj.io': [applications, applicationsets]
  'batch': [cronjobs, jobs]
  'beat.k8s.elastic.co': [beats]
  'cert-manager.io': [certificates, issuers]
  'cluster.x-k8s.io': [clusters]
  'discovery.k8s.io': [endpointslices]
  'elasticsearch.k8s.elastic.co': [elasticsearches]
  'external-secrets.io': [secretstores]
  'fleet.cattle.io': [bundledeployments]
  'fluxcd.controlplane.io': [resourcesets]
  'gateway.networking.k8s.io':
    [backendtlspolicies, gateways, grpcroutes, httproutes, listenersets, referencegrants, tlsroutes]
  'helm.toolkit.fluxcd.io': [helmreleases]
  'install.armadaproject.io': [executors]
  'k8s.nginx.org': [globalconfigurations, policies, transportservers, virtualserverroutes, virtualservers]
  'kafka.strimzi.io': [kafkabridges, kafkaconnects, kafkamirrormaker2s, kafkas, kafkausers]
  'kibana.k8s.elastic.co': [kibanas]
  'kustomize.toolkit.fluxcd.io': [kustomizations]
  'monitoring.coreos.com':
    [
      alertmanagerconfigs,
      alertmanagers,
      podmonitors,
      probes,
      prometheusagents,
      prometheuses,
      scrapeconfigs,
      servicemonitors,
    ]
  'networking.gke.io': [managedcertificates]
  'networking.istio.io': [destinationrules, gateways, serviceentries, virtualservices]
  'networking.k8s.io': [ingresses]
  'opentelemetry.io': [opentelemetrycollectors]
  'postgresql.cnpg.io': [clusters, poolers]
  'px.dev': [viziers]
  'route.openshift.io': [routes]
  'security.istio.io': [peerauthentications]
  'source.toolkit.fluxcd.io': [buckets, gitrepositories, helmcharts, helmrepositories, ocirepositories]
  'traefik.containo.us': [ingressroutes, ingressroutetcps, serverstransports, tlsoptions, tlsstores, traefikservices]
  'traefik.io':
    [ingressroutes, ingressroutetcps, serverstransports, serverstransporttcps, tlsoptions, tlsstores, traefikservices]
clusterScoped:
  '': [namespaces, nodes]
  'admissionregistration.k8s.io': [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  'apiextensions.k8s.io': [customresourcedefinitions]
  'apiregistration.k8s.io': [apiservices]
  'cert-manager.io': [clusterissuers]
  'external-secrets.io': [clustersecretstores]
  'gateway.networking.k8s.io': [gatewayclasses]
  'networking.k8s.io': [ingressclasses]
  'trust.cert-manager.io': [bundles]
forOwners:
  'bitnami.com': [sealedsecrets]
  'external-secrets.io': [externalsecrets]
  'secrets.hashicorp.com': [vaultdynamicsecrets, vaultpkisecrets, vaultstaticsecrets]
portForward:
  apiGroups: ['']
  resources: [pods/portforward]
  verbs: [get, create]
