import { expect, it } from 'vitest';
import { openJq } from '.';

const JSON_TEXT = '{"items":[{"name":"a"},{"name":"b"}]}';

it('gives the paths that an expression selects', () => {
  const jq = openJq();
  expect(jq('.items[] | select(.name == "b") | .caBundle', JSON_TEXT)).toEqual({ paths: [['items', 1, 'caBundle']] });
  expect(jq('.absent[]', JSON_TEXT)).toEqual({ paths: [] });
  expect(jq('.items[ |', JSON_TEXT)).toEqual({ failure: 'it is not valid jq' });
});

it('stops an expression that runs away, and still runs the next', () => {
  const jq = openJq(1500);
  expect(jq('until(false; .)', JSON_TEXT)).toEqual({ failure: 'it did not finish within 1.5 s' });
  expect(jq('.items', JSON_TEXT)).toEqual({ paths: [['items']] });
});
