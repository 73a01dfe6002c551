import { expect, test } from 'vitest';
import { desiredInput, serverUrl } from './desired-values';

const parse = (text: string) => desiredInput(text, (path) => path);

test.each([
  ['prod=deploy', { cluster: 'prod', path: 'deploy' }],
  ['git@git.test:a/b.git#v1:apps/web', { repository: { url: 'git@git.test:a/b.git' }, ref: 'v1', path: 'apps/web' }],
  ['arn:aws:eks/prod=https://git.test/a#:apps', { cluster: 'arn:aws:eks/prod', ref: undefined, path: 'apps' }],
  ['ssh://git@git.test/a', { repository: { url: 'ssh://git@git.test/a', label: 'ssh://git.test/a' } }],
  [
    'https://ci:a=b%2F@git.test/a',
    { cluster: undefined, repository: { url: 'https://git.test/a', login: { username: 'ci', password: 'a=b/' } } },
  ],
])('--desired %s', (text, input) => expect(parse(text)).toMatchObject(input));

test.each([
  'https://ci:sesame#1@git.test/a',
  'https://ci:1#sesame@git.test/a',
  'https://ci:1/sesame@git.test/a',
  'https://ci:sesame@git.test/a#--all',
  'ftp://ci:sesame@git.test/a',
])('%s is refused without being quoted', (text) => expect(() => parse(text)).toThrow(/^expected (?!.*sesame)/));

test('a token is sent only over TLS or loopback', () => {
  expect(serverUrl('hub=https://argo.test/cd/')).toEqual({ cluster: 'hub', url: 'https://argo.test/cd' });
  expect(() => serverUrl('http://argo.test')).toThrow('expected an https URL');
  expect(() => serverUrl('https://me:sesame@argo.test')).toThrow(/^expected a URL without a user or a query$/);
});
