import { describe, expect, it, vi } from 'vitest';
import { evaluate } from '@/lib/evaluate';
import { catalog } from '@/lib/integrations';
import type { Catalog } from '@/lib/inventory/catalog';
import { intake } from '@/lib/inventory/intake';
import { writeSnapshot } from '@/lib/snapshot/write';
import type { ClusterSource } from '@/server/sources/source';
import { queueCa } from '@/test/clients';
import { NOW } from '@/test/clock';
import { jksOf } from '@/test/jks';
import * as kube from '@/test/objects';
import { dialling } from '@/test/queue-worker';
import { applyFix, clusterOf, connectionOf, findingOf } from '@/test/scan';
import { withKeystores } from '.';

const [RIGHT, WRONG] = ['changeit', 'canary-wrong'];
const STORE = '-Djavax.net.ssl.trustStore=/store/trust';
const [PASSWORD, TYPE] = ['-Djavax.net.ssl.trustStorePassword=', '-Djavax.net.ssl.trustStoreType='];
const JKS = jksOf([queueCa]);
const JCEKS = Buffer.from(JKS).fill(0xce, 0, 4);

const options = (more: string): kube.WorkloadOptions => ({ env: { JAVA_TOOL_OPTIONS: `${STORE} ${more}` } });
const flags = (...more: string[]): kube.WorkloadOptions => ({ command: ['java', STORE, ...more, '-jar', 'app.jar'] });
const fromSecret: kube.WorkloadOptions = {
  ...flags(`${PASSWORD}$(PW)`),
  env: { PW: { secretKeyRef: { name: 'java', key: 'password' } } },
};

const objectsWith = (worker: kube.WorkloadOptions, store = JKS, password = RIGHT): kube.DemoObject[] => [
  ...dialling({ image: 'eclipse-temurin:17', mounts: { '/store': kube.fromSecret('store') }, ...worker }),
  kube.secret('bus', 'store', { trust: store }),
  kube.secret('bus', 'java', { password }),
];

/** A source that, like a watch, tells of a change only if the object is another after intake. */
async function watching(objects: kube.DemoObject[]) {
  const cluster = clusterOf(objects);
  let [reading, tell] = [catalog, (): void => {}];
  const put = (object: kube.DemoObject): void => {
    const { kind, metadata } = object;
    const live = { ...object, metadata: { ...metadata, uid: `${kind}/${metadata.name}` } };
    if (cluster.accept(intake(live, reading))) tell();
  };
  const open = async (noticing: Catalog): Promise<ClusterSource[]> => {
    reading = noticing;
    const read = async () => (objects.forEach(put), [cluster]);
    return [{ read, follow: (onChange: () => void) => (tell = onChange) } as unknown as ClusterSource];
  };
  const [source] = await withKeystores(catalog, open);
  const { signal } = new AbortController();
  const inventory = await source!.read(() => {}, signal);
  const onChange = vi.fn();
  source!.follow?.(onChange, signal);
  const posture = () => evaluate({ inventory, at: NOW });
  async function change(next: kube.DemoObject[], kind: string, name: string): Promise<void> {
    onChange.mockClear();
    put(next.find((one) => one.kind === kind && one.metadata.name === name)!);
    await vi.waitFor(() => expect(onChange).toHaveBeenCalled(), { interval: 1 });
  }
  return { inventory, posture, change, connection: () => connectionOf(posture(), 'Deployment', 'worker') };
}

// Where it is not `unknown`, the verdict is that of OpenJDK 17.
it.each<[string, string, kube.DemoObject[]]>([
  ['trusted', 'the right password', objectsWith(options(PASSWORD + RIGHT))],
  ['fails', 'a wrong password', objectsWith(options(PASSWORD + WRONG))],
  ['fails', 'a wrong password as a flag', objectsWith(flags(PASSWORD + WRONG))],
  ['trusted', 'an empty password', objectsWith(flags(PASSWORD))],
  ['trusted', 'the right password from a Secret', objectsWith(fromSecret)],
  ['fails', 'a wrong password from a Secret', objectsWith(fromSecret, JKS, WRONG)],
  [
    'trusted',
    'a wrong one that is overridden',
    objectsWith({ ...options(PASSWORD + WRONG), ...flags(PASSWORD + RIGHT) }),
  ],
  ['trusted', 'a JKS as PKCS12', objectsWith(options(`${TYPE}pkcs12`))],
  ['trusted', 'a JKS as JCEKS', objectsWith(flags(`${TYPE}JCEKS`))],
  ['fails', 'a JKS as PEM', objectsWith(options(`${TYPE}PEM`))],
  ['fails', 'a JCEKS with no type', objectsWith(flags(), JCEKS)],
  ['fails', 'a JCEKS as JKS', objectsWith(options(`${TYPE}JKS`), JCEKS)],
  ['unknown', "another provider's type", objectsWith(options(`${TYPE}BCFKS`))],
])('%s: %s', async (verdict, _, objects) => {
  const connection = (await watching(objects)).connection();
  expect(connection.verdict).toBe(verdict);
  expect(connection.assumptions.join()).not.toContain('could not be compared');
});

it.each([
  ['a variable of the shell', options(`${PASSWORD}\${PW}`)],
  ['an argument with a space', flags(`${PASSWORD}two words`)],
  ['a quoted option', options(`"${PASSWORD}two words"`)],
])('says that it takes %s for the right password', async (_, worker) => {
  const { verdict, assumptions } = (await watching(objectsWith(worker))).connection();
  expect([verdict, assumptions.join()]).toEqual(['trusted', expect.stringContaining('could not be compared')]);
});

it('names the wrong password and keeps nothing of it', async () => {
  const { posture, inventory } = await watching(objectsWith(options(PASSWORD + WRONG)));
  expect(findingOf(posture(), 'invalid-setting')).toMatchObject({
    severity: 'critical',
    title: expect.stringContaining("trustStorePassword is not the trust store's password"),
  });
  const snapshot = writeSnapshot({ evaluation: { inventory, at: NOW }, gaps: [] }, 'test');
  expect(snapshot).toContain('passwordFits');
  expect(JSON.stringify(posture()) + snapshot).not.toContain(WRONG);
});

it('mends a wrong type', async () => {
  const objects = objectsWith(flags(`${TYPE}JKS`), JCEKS);
  const fixed = applyFix(objects, findingOf((await watching(objects)).posture(), 'invalid-setting'));
  expect((await watching(fixed)).connection().verdict).toBe('trusted');
});

describe('under a watch, which sees no difference between two passwords', () => {
  it.each([
    ['Deployment', 'worker', (password: string) => objectsWith(options(PASSWORD + password))],
    ['Secret', 'java', (password: string) => objectsWith(fromSecret, JKS, password)],
  ])('follows the %s from wrong to right', async (kind, name, make) => {
    const { change, connection } = await watching(make(WRONG));
    await change(make(RIGHT), kind, name);
    expect(connection().verdict).toBe('trusted');
  });

  it('follows a workload from right to wrong', async () => {
    const { change, connection } = await watching(objectsWith(options(PASSWORD + RIGHT)));
    await change(objectsWith(options(PASSWORD + WRONG)), 'Deployment', 'worker');
    expect(connection().verdict).toBe('fails');
  });
});
