// Plants a private key and a password in every place where people leave them, and looks for them in all that is kept.
import { describe, expect, it } from 'vitest';
import { isRecord } from '@/lib/collections';
import { catalog } from '@/lib/integrations';
import { intake } from '@/lib/inventory/intake';
import { readManifests } from '@/lib/inventory/manifests/read-manifests';
import { writeSnapshot } from '@/lib/snapshot/write';
import { authority, leaf, newKey } from './certificates';
import { NOW } from './clock';
import { desiredOf, wrote } from './desired';
import * as kube from './objects';
import { instance } from './recording';
import { clusterOf, scan } from './scan';

const PASSWORD = 'planted0password';
const ca = authority('Corp Root');
const planted = leaf(ca, ['shop.example.com', 'policy.guard.svc'], { key: newKey('rsa') });
const KEY = planted.keyPem;
const KEY_DER = planted.key.privateKey.export({ type: 'pkcs8', format: 'der' });
const LOGIN_URL = `https://app:${PASSWORD}@api.example.com/v1?token=${PASSWORD}`;
const MESSAGE = `x509: certificate signed by unknown authority: Get "${LOGIN_URL}" with key ${KEY}`;

/** Base64 of some bytes, at each of the three offsets that they can have in a longer text. */
const encodings = (bytes: Buffer) => [0, 1, 2].map((offset) => kube.base64(bytes.subarray(offset)).slice(0, -4));

/** From the private half: the start of a key is its public modulus. */
const privateLines = KEY.split('\n').slice(8, -3);
const NEEDLES = [
  ...[PASSWORD, ...privateLines].flatMap((text) => [text, ...encodings(Buffer.from(text))]),
  KEY_DER.subarray(400, 420).toString('hex'),
];

/** All text in a value, with bytes in each form that they could take. */
function textIn(value: unknown): string {
  if (value instanceof Uint8Array)
    return `${Buffer.from(value).toString('hex')} ${Buffer.from(value).toString('latin1')}`;
  return isRecord(value) || Array.isArray(value) ? Object.entries(value).flat().map(textIn).join(' ') : String(value);
}

const leaksIn = (value: unknown) => {
  const text = textIn(value);
  return NEEDLES.filter((needle) => text.includes(needle));
};

const tlsSecret = kube.tlsSecret('shop', 'shop-tls', [planted]);
const secretWith = (files: Record<string, string | Uint8Array>) =>
  kube.ingressHost({ secret: kube.secret('shop', 'shop-tls', { 'tls.key': KEY, ...files }) });
const serverWith = (server: kube.ServerOptions) => kube.admissionWebhook({ server });
const scripted = (script: string) => serverWith({ command: ['sh', '-c'], args: [script] });
const failing = { conditions: [{ type: 'Available', status: 'False', reason: 'Failed', message: MESSAGE }] };
const everyAnnotation = (text: string) =>
  Object.fromEntries([...catalog.annotations.keys(), 'note'].map((name) => [name, text]));
const target = { namespace: 'guard', name: 'policy' };

const SECRET_SETTINGS = Object.entries({
  url: LOGIN_URL,
  password: PASSWORD,
  ssl_key_password: PASSWORD,
  tls_key: PASSWORD,
  ca_file: `/c/ca.crt:${PASSWORD}`,
  host: `app:${PASSWORD}@db`,
  server_name: `app:${PASSWORD}`,
  port: PASSWORD,
  insecure: PASSWORD,
  dsn: `app:${PASSWORD}@tcp(db)/app`,
  jdbc_url: `jdbc:postgresql://db/app?password=${PASSWORD}&sslpassword=${PASSWORD}`,
  cert_file: `\${FILE:-${PASSWORD}}`,
  client_key_data: kube.base64(KEY),
  key_pem: KEY,
  [KEY_DER.subarray(400, 420).toString('hex')]: 'https://api.example.com',
});
const written = (line: (key: string, quoted: string, bare: string) => string) =>
  SECRET_SETTINGS.map(([key, value]) => line(key, JSON.stringify(value), value.replaceAll('\n', '\\n'))).join('\n');
const CONFIG_FILES = {
  'app.yaml': `tokens:\n  ${PASSWORD}: {url: "https://a"}\ntls:\n${written((key, quoted) => `  ${key}: ${quoted}`)}`,
  'app.json': JSON.stringify({ tls: Object.fromEntries(SECRET_SETTINGS) }),
  'app.toml': `[tls]\n${written((key, quoted) => `${key} = ${quoted}`)}`,
  'app.ini': `[tls]\n${written((key, _, bare) => `${key} = ${bare}`)}`,
  'app.properties': written((key, _, bare) => `ssl.${key}=${bare}`),
  'app.hcl': `tls {\n${written((key, quoted) => `${key} = ${quoted}`)}\n}`,
  'app.env': written((key, quoted) => `export ${key}=${quoted}`),
  'app.conf': written((key, _, bare) => `${key} ${bare}`),
};

const HIDING_PLACES: Record<string, unknown[]> = {
  ...Object.fromEntries(
    Object.entries(CONFIG_FILES).map(([name, text]) => [
      `the file ${name}, also without its extension and cut short`,
      [
        kube.secret('shop', 'app', { [name]: text, value: text, [`cut-${name}`]: `${text}\n["${PASSWORD}` }),
        kube.deployment('shop', 'web', { mounts: { '/conf': kube.fromSecret('app') } }),
      ],
    ]),
  ),
  ...Object.fromEntries(
    [
      `--cert /c/tls.crt:${PASSWORD}`,
      `-E /c/tls.crt:${PASSWORD}`,
      `--cert=/c/client:${PASSWORD}`,
      `--proxy-cert client.p12:${PASSWORD}`,
    ].map((flag) => [`curl ${flag}`, scripted(`curl ${flag} https://api.example.com`)]),
  ),
  ...Object.fromEntries(
    [
      `- target: app:${PASSWORD}@queue:443`,
      `- app:${PASSWORD}@queue`,
      `- ${PASSWORD}: x`,
      `target: [app:${PASSWORD}`,
      `- {target: "queue:443", clientCertificate: "/c/tls.crt:${PASSWORD}"}`,
      `- {target: "queue:443", serverName: "app:${PASSWORD}"}`,
    ].map((text) => [
      `the declaration ${text}`,
      [kube.deployment('shop', 'web', { metadata: { annotations: { 'trustmap.io/connections': text } } })],
    ]),
  ),
  'a login without a scheme in any annotation': [
    kube.deployment('shop', 'web', { metadata: { annotations: everyAnnotation(`app:${PASSWORD}@queue:443`) } }),
  ],
  'tls.key': kube.ingressHost({ secret: tlsSecret }),
  'tls.crt, after the certificate': secretWith({ 'tls.crt': planted.pem + KEY }),
  'tls.crt, alone': secretWith({ 'tls.crt': KEY }),
  'tls.crt, encoded twice': secretWith({ 'tls.crt': kube.base64(planted.pem + KEY) }),
  'tls.crt, without line breaks': secretWith({ 'tls.crt': (planted.pem + KEY).replaceAll('\n', ' ') }),
  'tls.crt, out of order': secretWith({ 'tls.crt': ca.pem + KEY + planted.pem }),
  'tls.crt, labelled as a certificate': secretWith({ 'tls.crt': KEY.replaceAll('PRIVATE KEY', 'CERTIFICATE') }),
  'tls.crt, as DER after a certificate': secretWith({ 'tls.crt': Buffer.concat([planted.der, KEY_DER]) }),
  'tls.key, cut short': secretWith({ 'tls.crt': planted.pem, 'tls.key': KEY.slice(0, -200) }),
  stringData: [kube.object('v1', 'Secret', 'shop', 'app', { stringData: { key: KEY, url: LOGIN_URL } })],
  'Secret values under usual names': [
    kube.secret(
      'shop',
      'app',
      Object.fromEntries(
        ['password', 'token', 'key', 'secret', 'auth', 'client-secret', 'webhook-secret', 'API_KEY', 'ca.crt'].map(
          (name) => [name, PASSWORD],
        ),
      ),
    ),
  ],
  'a pull secret': [
    kube.pullSecret('shop', 'login', `https://app:${PASSWORD}@registry.example.com`, `app:${PASSWORD}`),
  ],
  'a ConfigMap': [
    kube.configMap('shop', 'app', { 'tls.key': KEY, 'app.yaml': `password: ${PASSWORD}`, url: LOGIN_URL }),
  ],
  binaryData: [kube.configMap('shop', 'app', {}, { binaryData: { 'key.der': kube.base64(KEY_DER) } })],
  caBundle: kube.admissionWebhook({ ca, bundle: ca.pem + KEY }),
  'the URL of a webhook': kube.admissionWebhook({ webhook: { target: LOGIN_URL } }),
  'the path of a webhook': kube.admissionWebhook({ webhook: { target: `https://api.example.com/admit/${PASSWORD}` } }),
  'a Route': [
    kube.object('route.openshift.io/v1', 'Route', 'shop', 'shop', {
      spec: { host: 'shop.example.com', tls: { termination: 'edge', certificate: planted.pem + KEY, key: KEY } },
    }),
  ],
  'environment variables': serverWith({
    env: { TLS_KEY: KEY, ENCODED: kube.base64(KEY), DB_PASSWORD: PASSWORD, API_URL: LOGIN_URL },
  }),
  arguments: serverWith({ args: [`--key=${KEY}`, '--password', PASSWORD, PASSWORD, `-p${PASSWORD}`, LOGIN_URL, KEY] }),
  'the first argument, after a flag that ends the command': serverWith({
    command: ['redis-cli', '-a'],
    args: [PASSWORD],
  }),
  'a script': scripted(
    `export PGPASSWORD=${PASSWORD}; curl -k -u app:${PASSWORD} -H "X-Key: ${PASSWORD}" '${LOGIN_URL}'`,
  ),
  "libpq's keywords": serverWith({
    args: [`host=db password='${PASSWORD} host=${PASSWORD}' sslmode=require sslpassword=${PASSWORD}`],
    env: { DB: `host=db password=${PASSWORD} sslkey=${PASSWORD} dbname=app` },
  }),
  'a list of options': serverWith({
    args: [`--remote=url=${LOGIN_URL},tls-password=${PASSWORD},tls-key=${PASSWORD},name=${PASSWORD}`],
    env: { JAVA_OPTS: `-Dapi.url=${LOGIN_URL} -Djavax.net.ssl.trustStorePassword=${PASSWORD}` },
  }),
  'a here-document': scripted(`cat > /tmp/login <<EOF\n${PASSWORD}\n${KEY}EOF`),
  "a command inside kubectl's": scripted(
    [
      `kubectl create secret generic db --from-literal=password=$(echo -n ${PASSWORD} | base64)`,
      `kubectl create secret generic db --from-literal=password=\`echo -n ${PASSWORD} \``,
      `kubectl exec db -- echo -n ${PASSWORD}`,
      `kubectl exec db login -n ${PASSWORD}`,
    ].join('\n'),
  ),
  "the words before a Secret's name": scripted(
    [
      `kubectl create secret generic --from-literal ${PASSWORD} db`,
      `kubectl patch secret --token ${PASSWORD} db`,
      String.raw`kubectl patch secret -p "{\"phrase\": \"my ${PASSWORD} here\"}" db`,
    ].join('\n'),
  ),
  'a token that is given as the user': [
    ...scripted(`kubectl create secret docker-registry pull --docker-username=${PASSWORD}`),
    kube.secret('app', 'login', { username: PASSWORD, GIT_USER_NAME: PASSWORD }),
  ],
  'a quoted text of several lines': scripted(`echo "user\n${PASSWORD}\n${KEY}" > /tmp/login`),
  'last-applied-configuration': kube.ingressHost({ secret: kube.withLastApplied(tlsSecret) }),
  'last-applied-configuration of a workload': [
    kube.withLastApplied(kube.deployment('shop', 'api', { env: { DB_PASSWORD: PASSWORD } })),
  ],
  'a Helm release': [
    kube.ofHelmRelease(kube.tlsSecret('shop', 'shop-tls', [leaf(ca, ['old.example.com'])]), 'shop', 'shop'),
    kube.helmRelease('shop', 'shop', [tlsSecret, kube.secret('shop', 'app', { password: PASSWORD })]),
  ],
  annotations: kube.ingressHost({ secret: tlsSecret, metadata: { annotations: everyAnnotation(MESSAGE) } }),
  'annotations of a pod template': serverWith({ podAnnotations: everyAnnotation(MESSAGE) }),
  'annotations outside metadata': [
    { ...kube.ingress('shop', 'shop', 'shop.example.com', null), annotations: everyAnnotation(MESSAGE) },
  ],
  labels: serverWith({ metadata: { labels: { key: KEY } }, podLabels: { url: LOGIN_URL } }),
  conditions: [
    ...serverWith({ status: failing }),
    kube.apiService('v1.policy.example.com', target, { status: failing }),
  ],
  'an Event': [
    ...kube.admissionWebhook(),
    kube.event(tlsSecret, 'Failed', `failed calling webhook "policy.example.com": ${MESSAGE}`, kube.daysFromNow(0)),
  ],
  "a patch in Fleet's status": [
    tlsSecret,
    kube.object('fleet.cattle.io/v1alpha1', 'BundleDeployment', 'fleet-local', 'shop', {
      status: {
        modifiedStatus: [
          {
            apiVersion: 'v1',
            kind: 'Secret',
            namespace: 'shop',
            name: 'shop-tls',
            patch: JSON.stringify({ data: tlsSecret.data }),
          },
        ],
      },
    }),
  ],
  "Helm values in Argo CD's Application": [
    kube.object('argoproj.io/v1alpha1', 'Application', 'argocd', 'shop', {
      spec: {
        source: {
          repoURL: LOGIN_URL,
          helm: {
            values: `password: ${PASSWORD}`,
            valuesObject: { key: KEY },
            parameters: [{ name: 'db.password', value: PASSWORD }],
          },
        },
      },
    }),
  ],
  'last-applied-configuration that differs from its object': kube.ingressHost({
    secret: kube.withLastApplied(kube.tlsSecret('shop', 'shop-tls', [leaf(ca, ['old.example.com'])]), tlsSecret),
  }),
  'a Helm release whose manifest is broken': [
    kube.helmRelease('shop', 'shop', [{ ...tlsSecret, data: { 'tls.key': KEY } }]),
  ],
  managedFields: serverWith({
    metadata: {
      managedFields: [
        wrote('kubectl', kube.daysFromNow(0), ['f:spec', `k:{"name":"${PASSWORD}"}`], [`v:"${PASSWORD}"`]),
      ],
    },
  }),
  "Flux's values, substitutions and URL": [
    kube.object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop', 'shop', { spec: { values: { key: KEY } } }),
    kube.object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'shop', 'shop', {
      spec: { postBuild: { substitute: { DB: PASSWORD } }, patches: [{ patch: KEY }] },
    }),
    kube.object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'shop', 'shop', { spec: { url: LOGIN_URL } }),
  ],
  "Fleet's values and compare patches": [
    kube.object('fleet.cattle.io/v1alpha1', 'BundleDeployment', 'fleet-local', 'shop', {
      spec: {
        options: {
          helm: { values: { key: KEY } },
          diff: { comparePatches: [{ operations: [{ op: 'add', path: '/data', value: PASSWORD }] }] },
        },
      },
    }),
  ],
  'argocd-cm': [
    kube.configMap('argocd', 'argocd-cm', {
      'resource.customizations': `Secret:\n  token: ${PASSWORD}`,
      'dex.config': `clientSecret: ${PASSWORD}`,
    }),
  ],
  'data that is not base64': [kube.object('v1', 'Secret', 'shop', 'shop-tls', { data: { 'tls.key': KEY } })],
  'a field of the wrong type': [kube.object('v1', 'Secret', 'shop', 'shop-tls', { data: KEY })],
};

describe('a planted key or password', () => {
  it('is found by this test in a raw manifest', () => {
    expect(leaksIn(tlsSecret)).not.toEqual([]);
    expect(leaksIn([KEY_DER])).not.toEqual([]);
    expect(leaksIn(kube.pullSecret('shop', 'login', LOGIN_URL))).not.toEqual([]);
  });

  it.each(Object.entries(HIDING_PLACES))('in %s reaches no inventory, posture or snapshot', (_, objects) => {
    const cluster = clusterOf(objects);
    expect(leaksIn(cluster.kinds().map((kind) => cluster.list(kind)))).toEqual([]);
    expect(leaksIn(scan(objects, { trust: [ca], listsHoldings: true }))).toEqual([]);
    const saved = writeSnapshot({ evaluation: { inventory: [cluster], at: NOW }, gaps: [] }, '1.0.0');
    expect(leaksIn(JSON.parse(saved))).toEqual([]);
  });

  it('reaches no event, evidence or review, as each hiding place comes and goes under a failing webhook', async () => {
    const trustmap = await instance();
    for (const objects of Object.values(HIDING_PLACES)) {
      trustmap.see([...kube.admissionWebhook({ ca, bundle: '' }), ...objects]);
      trustmap.see(kube.admissionWebhook({ ca }));
    }
    const rows = trustmap.database.all<{ event: string }>('SELECT event FROM events');
    expect(leaksIn(rows.map(({ event }) => JSON.parse(event)))).toEqual([]);
    expect(leaksIn([trustmap.review({}), trustmap.review({}, 'html')])).toEqual([]);
  });

  it.each(Object.entries(HIDING_PLACES))('in %s of the desired state reaches no posture', (_, objects) => {
    const live = [...kube.admissionWebhook({ ca }), ...kube.ingressHost({ chain: [leaf(ca, ['shop.example.com'])] })];
    expect(leaksIn(scan(live, { trust: [ca], desired: desiredOf(objects) }))).toEqual([]);
  });

  const head = 'apiVersion: v1\nkind: Secret\nmetadata: {name: app}\nstringData:\n';
  it.each([
    ['a key that is not indented', `${head}  tls.key: |\n${KEY}`],
    ['an open quote', `${head}  password: "${PASSWORD}\n`],
    ['a password that YAML takes for an alias', `${head}  password: *${PASSWORD}\n`],
    ['a password that YAML takes for a tag', `${head}  password: !${PASSWORD}\n`],
    ['a tab for indentation', `${head}\tpassword: ${PASSWORD}\n  user: app\n`],
    ['JSON without quotes', `{"apiVersion": "v1", "kind": "Secret", "stringData": {"password": ${PASSWORD}}}`],
    ['JSON that is cut short', JSON.stringify(tlsSecret).slice(0, -100)],
    ['a key in place of a manifest', KEY],
  ])('in a file with %s is not quoted by any error', (_, file) => {
    const results = [...readManifests(Buffer.from(file))];
    expect(
      leaksIn(results.map((result) => (result.type === 'manifest' ? intake(result.object, catalog) : result))),
    ).toEqual([]);
  });
});
