import { expect, test } from 'vitest';
import { markup } from './markup';
import { unbroken } from './unbroken';

test('dates and flags are kept whole, and names are left to wrap', () => {
  const text = 'On 2030-01-02T03:04Z give --owner-label=a or -n, to web-2030-01-02 and a--b';
  expect(unbroken(markup`<p>${text}</p>`).match(/(?<=class="whole">)[^<]+/g)).toEqual([
    '2030-01-02',
    '--owner-label',
    '-n',
  ]);
});

test('what takes no element stays as it is', () => {
  const html = markup`<title>2030-01-02</title><style>a { --ink: 0 }</style><svg><title>-n</title><text>-n</text></svg><td data-header="2030-01-02">`;
  expect(unbroken(html)).toBe(html.html);
});
