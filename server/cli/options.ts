// Every setting. A line here gives a flag, its help, a TRUSTMAP_* variable, a config key and a typed field.
import { SEVERITIES, type Severity } from '@/lib/model/finding';
import { RENEWAL_MODES } from '@/lib/model/renewal';
import { DEFAULT_POLICY, type Acceptance } from '@/lib/policy';
import { FORMATS, type FormatName } from '@/lib/report/formats';
import { DEFAULT_PORT } from '@/lib/report/reopen';
import { artifactFolder, chartRule, desiredInput, gitUrl, repositoryPath, serverUrl } from './desired-values';
import { defaulted, optional, repeated, toggle, type Option, type OptionTable, type SettingsOf } from './option';
import {
  clusterPath,
  days,
  domainName,
  hostName,
  labelKey,
  moment,
  namespaceName,
  network,
  objectName,
  oneOf,
  onOrOff,
  path,
  perCluster,
  port,
  servedFile,
  timeSpan,
  token,
  word,
} from './values';

const formats = Object.keys(FORMATS) as FormatName[];

/** A GitOps repository in place of a cluster. */
const REPOSITORY_OPTIONS = {
  repo: optional(path, {
    value: 'DIR',
    help: 'Render the Flux or Argo CD repository that is cloned here, with no cluster',
  }),
  root: repeated(repositoryPath, {
    value: '[CLUSTER=]PATH',
    help: 'The folder or file of the repository that a cluster starts from, in place of those that are found',
  }),
  exclude: repeated(word, {
    value: 'PATTERN',
    help: 'Leave out the roots and the Applications or Kustomizations of these paths, written as in .gitignore',
  }),
  artifact: repeated(artifactFolder, {
    value: 'NAME=FOLDER',
    help: 'The folder of the repository that a Flux OCIRepository, Bucket or ExternalArtifact is made of',
  }),
  git: repeated(gitUrl, { value: 'URL', help: 'Another Git repository that may be fetched, where objects name it' }),
} satisfies OptionTable;

/** What to read. */
export const SOURCE_OPTIONS = {
  kubeconfig: optional(path, { value: 'FILE', help: 'The kubeconfig, in place of $KUBECONFIG or ~/.kube/config' }),
  context: repeated(word, { value: 'NAME', help: 'A context to read, in place of the current one' }),
  inCluster: optional(word, {
    value: 'NAME',
    help: "Read the pod's own cluster under this name, beside any --context",
  }),
  namespace: repeated(namespaceName, {
    short: 'n',
    value: 'NAME',
    help: 'Read only this namespace; with --from, a single one is also given to objects that name none',
  }),
  as: optional(word, { value: 'USER', help: 'The user to impersonate' }),
  from: repeated(clusterPath, {
    short: 'f',
    value: '[CLUSTER=]PATH',
    help: 'Read a file, a folder, a snapshot or - (standard input) in place of a live cluster',
  }),
  desired: repeated(desiredInput, {
    value: '[CLUSTER=]SOURCE',
    help: 'Compare with a file, a folder, a chart, - (standard input) or a Git URL with #REF:PATH',
  }),
  charts: repeated(chartRule, {
    value: 'URL[=MIRROR]',
    help: "Fetch and render the charts under this URL, or '*' for all; a MIRROR, a URL or a folder, is read in its place",
  }),
  argocdUrl: optional(serverUrl, {
    value: '[CLUSTER=]URL',
    help: 'Compare with what this Argo CD server has rendered',
  }),
  argocdTokenFile: optional(path, {
    value: 'FILE',
    help: 'The token for --argocd-url, in place of $ARGOCD_AUTH_TOKEN',
  }),
  ...REPOSITORY_OPTIONS,
  demo: toggle(false, 'Read the built-in demo clusters'),
} satisfies OptionTable;

/** How to judge it. */
export const JUDGING_OPTIONS = {
  trust: repeated(path, { value: 'FILE', help: "Your organisation's root certificates, which outside callers trust" }),
  served: repeated(servedFile, {
    value: 'HOST:PORT=FILE',
    help: 'The chain that an endpoint presents, as PEM or the output of openssl s_client -showcerts',
  }),
  probe: toggle(false, 'Do a TLS handshake with every endpoint, and judge what it really presents'),
  probeAllow: repeated(network, {
    value: 'CIDR',
    help: 'Let --probe dial these loopback, link-local or metadata addresses',
  }),
  clusterDomain: repeated(perCluster(domainName), {
    value: '[CLUSTER=]DOMAIN',
    help: 'The cluster domain, in place of the one that is discovered',
  }),
  podDns: repeated(perCluster(onOrOff), {
    value: '[CLUSTER=]on|off',
    help: 'Whether cluster DNS serves pod records, in place of what is discovered',
  }),
  ownerLabel: repeated(labelKey, {
    value: 'KEY',
    help: 'A label or annotation that names the team of an object, of what manages it or of its namespace',
  }),
  at: optional(moment, { value: 'TIME', help: 'Judge at another time: 2027-03-01, 2027-03-01T14:00Z or +30d' }),
  policy: optional(path, { value: 'FILE', help: 'Allowed issuers, keys and lifetimes, as a YAML or JSON list' }),
  expiryWarningDays: defaulted(days, String(DEFAULT_POLICY.expiry.warningDays), {
    value: 'DAYS',
    help: 'How long before an expiry to warn',
  }),
  expiryCriticalDays: defaulted(days, String(DEFAULT_POLICY.expiry.criticalDays), {
    value: 'DAYS',
    help: 'How long before an expiry it becomes critical',
  }),
} satisfies OptionTable;

const failOn = (fallback: Severity): Option<Severity | 'never'> =>
  defaulted(oneOf([...SEVERITIES, 'never'] as const), fallback, {
    value: 'SEVERITY',
    help: 'Exit with 1 on a finding at least this bad: critical, warning, info or never',
  });

export const SCAN_OPTIONS = {
  owner: repeated(word, {
    value: 'TEAM',
    help: "Only what is this team's or hurts it, by --owner-label; '(none)' for what has no owner",
  }),
  output: defaulted(oneOf(formats), 'table', { short: 'o', value: 'FORMAT', help: `One of ${formats.join(', ')}` }),
  failOn: failOn('critical'),
  failOnGaps: toggle(false, 'Also exit with 1 when something could not be read'),
  failOnUnrendered: toggle(false, 'Also exit with 1 when an Application, a release or the like was not rendered'),
  failOnUnseen: toggle(false, 'Also exit with 1 on a gap, an unknown connection or a blind spot'),
  baseline: optional(path, {
    value: 'FILE',
    help: 'The JSON of an earlier scan: fail only on findings that are new or worse',
  }),
} satisfies OptionTable;

export const GATE_SOURCE_OPTIONS = {
  ...REPOSITORY_OPTIONS,
  repo: { ...REPOSITORY_OPTIONS.repo, help: 'The clone, in place of the current folder' },
  charts: SOURCE_OPTIONS.charts,
} satisfies OptionTable;

export const GATE_OPTIONS = {
  owner: SCAN_OPTIONS.owner,
  output: { ...SCAN_OPTIONS.output, help: 'One of table, json, markdown, sarif' },
  // A break is only a warning where its client is of little weight, and it must not be merged either.
  failOn: failOn('warning'),
  failOnGaps: SCAN_OPTIONS.failOnGaps,
  failOnUnrendered: SCAN_OPTIONS.failOnUnrendered,
} satisfies OptionTable;

export const EXPLAIN_OPTIONS = {
  output: { ...SCAN_OPTIONS.output, help: 'One of table, json' },
} satisfies OptionTable;

export const ROTATION_OPTIONS = {
  output: { ...SCAN_OPTIONS.output, help: 'One of table, json, markdown' },
  to: optional(word, {
    value: 'FILE',
    help: 'The new CA, with any CA above it or cross-certificate; or the SHA-256 of one that the clusters hold',
  }),
} satisfies OptionTable;

export const INVENTORY_OPTIONS = {
  output: defaulted(oneOf(['table', 'json', 'csv']), 'table', {
    ...SCAN_OPTIONS.output,
    help: 'One of table, json, csv',
  }),
  owner: { ...SCAN_OPTIONS.owner, help: "Only this team's, by --owner-label; '(none)' for what has no owner" },
  renewed: repeated(oneOf(RENEWAL_MODES), {
    value: 'HOW',
    help: `Only what is renewed in this way: ${RENEWAL_MODES.join(', ')}`,
  }),
} satisfies OptionTable;

export const SERVE_OPTIONS = {
  port: defaulted(port, DEFAULT_PORT, { value: 'PORT', help: 'The port to listen on; 0 takes a free one' }),
  host: defaulted(word, '127.0.0.1', {
    value: 'ADDRESS',
    help: 'The address to listen on; beyond loopback it needs --auth-token or --behind-proxy',
  }),
  open: toggle(true, 'Do not open a browser'),
  desiredInterval: defaulted(timeSpan, '5m', {
    value: 'TIME',
    help: 'How often to read --desired and --argocd-url again; 0m for only at a rescan',
  }),
  dataDir: optional(path, { value: 'DIR', help: 'Where history and pins are kept, in place of your state folder' }),
  authToken: optional(token, {
    value: 'TOKEN',
    help: 'Ask for this token; set TRUSTMAP_AUTH_TOKEN to keep it out of the process list',
  }),
  behindProxy: toggle(false, 'A proxy in front does the login, and nothing else can reach the port'),
  allowedHost: repeated(hostName, { value: 'NAME', help: 'A host name under which the dashboard is reached' }),
  deployment: optional(objectName, {
    value: 'NAMESPACE/NAME',
    help: 'The Deployment that runs this dashboard, for the port-forward command in a copied finding',
  }),
  metricsPort: optional(port, { value: 'PORT', help: 'A second port, with only /metrics, /healthz and /readyz' }),
  metricsHost: defaulted(word, '127.0.0.1', { value: 'ADDRESS', help: 'The address of --metrics-port' }),
} satisfies OptionTable;

export const REVIEW_OPTIONS = {
  output: { ...SCAN_OPTIONS.output, fallback: 'markdown', help: 'One of markdown, html' },
  since: optional(moment, {
    value: 'TIME',
    help: 'The start of the span, such as -2h; a day before its end by default',
  }),
  until: optional(moment, { value: 'TIME', help: 'The end of the span; now by default' }),
  cluster: optional(word, { value: 'NAME', help: 'Only this cluster of the history' }),
  namespace: { ...SOURCE_OPTIONS.namespace, repeatable: false, help: 'Only what involves this namespace' },
  owner: { ...SCAN_OPTIONS.owner, repeatable: false, help: "Only the findings that were this team's" },
  dataDir: SERVE_OPTIONS.dataDir,
  demo: { ...SOURCE_OPTIONS.demo, help: "Read the demo's history" },
} satisfies OptionTable;

/** Read before the others, and so not among them. */
export const CONFIG_OPTION = optional(path, { value: 'FILE', help: 'A YAML file of settings and accepted findings' });

export const OPTIONS = {
  ...REVIEW_OPTIONS,
  ...SOURCE_OPTIONS,
  ...JUDGING_OPTIONS,
  ...ROTATION_OPTIONS,
  ...INVENTORY_OPTIONS,
  ...SCAN_OPTIONS,
  ...SERVE_OPTIONS,
};

export type Settings = SettingsOf<typeof OPTIONS> & {
  /** Only the config file has these. */
  accepted: Acceptance[];
};

/** Whether a live cluster is read: by default, and beside files only when it is asked for. */
export const readsLiveCluster = ({ demo, repo, from, context, kubeconfig, inCluster }: Settings): boolean =>
  context.length > 0 || (kubeconfig ?? inCluster) !== undefined || (!demo && repo === undefined && from.length === 0);

/** One place where settings can be given. */
export interface Layer {
  textsOf(name: string, option: Option): string[] | undefined;
  /** How an error names the setting. */
  label(name: string): string;
  locate?: (path: string) => string;
}
