import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { reduceArguments, reduceArgumentsAfter } from './arguments';

const script = (text: string) => reduceArguments(['sh', '-ec', text])[2];

describe('reduceArguments', () => {
  it('keeps the program, its flags, and the values that bear on TLS', () => {
    const words = ['etcdctl', '--endpoints=https://etcd:2379', '--cacert', '/pki/ca.crt', '--insecure-transport=false'];
    expect(reduceArguments(words)).toEqual(words);
  });

  it.each([
    ['app --password=hunter2', 'app --password=…'],
    ['app --token hunter2', 'app --token …'],
    ['app hunter2', 'app …'],
    ['curl -u app:hunter2 https://app:hunter2@api/v1', 'curl -u … https://api'],
    ['mysql -phunter2 -port 3306', 'mysql -p -port 3306'],
    ['mysql -pHunter-2', 'mysql -p'],
    ['mysql -phunter2=', 'mysql -p'],
    ['app -proxy-url=https://proxy:3128', 'app -proxy-url=https://proxy:3128'],
  ])('reduces %s to %s', (line, kept) => {
    expect(reduceArguments(line.split(' ')).join(' ')).toBe(kept);
  });

  it.each([
    ['app --password -s3cret --port 1', 'app --password -… --port 1'],
    ['app --password -secret', 'app --password -…'],
    ['app --password -my-server', 'app --password -…'],
    ['app --token --correct-horse', 'app --token -…'],
    ['app --db-pw -hunter=2', 'app --db-pw -…'],
    ['app --basic-auth -hunter', 'app --basic-auth -…'],
    ['redis-cli -a -hunter', 'redis-cli -a -…'],
    ['app --license -Xk3_a9Qz', 'app --license -…'],
    ['app login -aGVudGVyMg==', 'app … -…'],
    ['app --password hunter=2', 'app --password …'],
    ['app aHVudGVyMg==', 'app …'],
  ])('takes no credential for a name: %s', (line, kept) => {
    expect(reduceArguments(line.split(' ')).join(' ')).toBe(kept);
    expect(script(line)).toBe(kept);
  });

  it.each([
    ['app -password $ECRET', 'app -p …'],
    ['app -passwd ftp://hunter', 'app -p …'],
    ['app -pwd /hunter.key', 'app -p …'],
    ['app -password --correct-horse', 'app -p -…'],
    ['app --API_TOKEN $ECRET/2', 'app -… …'],
    ['mysql -psecret --ssl-ca /pki/ca.crt', 'mysql -p --ssl-ca /pki/ca.crt'],
  ])('knows a credential by its flag even when the flag is not kept: %s', (line, kept) => {
    expect(reduceArguments(line.split(' ')).join(' ')).toBe(kept);
    expect(script(line)).toBe(kept);
  });

  it.each([
    'etcd --client-cert-auth --trusted-ca-file=/pki/ca.crt',
    'app --enable-token --leader-elect',
    'app -enable-auth -default-server-tls-secret=edge/default',
    'psql --password --host db -w -q',
    'curl -s -fsSLk --tlsv1.2 --http2',
    'mongod --auth --tlsCAFile /pki/ca.crt',
    'app -s3-endpoint store:9000 --logLevel',
  ])('keeps the flags of %s', (line) => {
    expect(reduceArguments(line.split(' ')).join(' ')).toBe(line);
  });

  it('does not take the value of -secret for a script, as it would that of -ec', () => {
    expect(reduceArguments(['app', '-secret', 'correct horse'])).toEqual(['app', '-secret', '…']);
    expect(reduceArgumentsAfter(['app', '-secret'], ['hunter2'])).toEqual(['…']);
  });

  it('reads a script command by command, without its comments, quotes and line breaks', () => {
    const text =
      '# password: hunter2\nset -e\nPGPASSWORD="hunter 2" exec curl \\\n  --cacert "/trust/ca.crt" https://api/';
    expect(script(text)).toBe('; set -e ; PGPASSWORD=… exec curl --cacert /trust/ca.crt https://api');
  });

  it('reads a script that stands alone in args', () => {
    expect(reduceArguments(['echo hunter2 | login && curl -k https://api'])).toEqual([
      'echo … ; login ; curl -k https://api',
    ]);
  });

  it.each(['EOF', "'EOF'", '-EOF'])('drops the body of a here-document opened with <<%s', (opening) => {
    const kept = script(`cat <<${opening} >/tmp/login\nhunter2\nEOF\ncurl -k https://api`);
    expect(kept).not.toContain('hunter2');
    expect(kept).toContain('; curl -k https://api');
  });

  it('reads args in the light of the command before them', () => {
    expect(reduceArgumentsAfter(['redis-cli', '-a'], ['hunter2'])).toEqual(['…']);
    expect(reduceArgumentsAfter(['app', '--password'], ['-s3cret'])).toEqual(['-…']);
    expect(reduceArgumentsAfter(['curl', '--cacert'], ['/trust/roots'])).toEqual(['/trust/roots']);
    expect(reduceArgumentsAfter(['tini', '--'], ['etcdctl'])).toEqual(['etcdctl']);
    expect(reduceArgumentsAfter(['sh', '-c'], ['curl -k https://api'])).toEqual(['curl -k https://api']);
  });

  it('keeps the position of every word, whatever the words are', () => {
    const piece = fc.constantFrom(
      'sh',
      '-c',
      '--key',
      '=',
      ' ',
      '\n',
      '"',
      "'",
      '\\',
      ';',
      '<<',
      'x',
      '$(',
      'https://',
    );
    const word = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(fc.array(word), (words) => reduceArguments(words).length === words.length),
      { seed: 1, numRuns: 500 },
    );
  });
});
