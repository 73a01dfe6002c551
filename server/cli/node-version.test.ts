import { expect, test } from 'vitest';
import { isSupportedNode } from './node-version';

test('supports the versions of engines.node', () => {
  const versions = ['18.20.4', '20.18.3', '20.19.0', '21.7.3', '22.11.0', '22.12.0', '24.0.0'];
  expect(versions.filter(isSupportedNode)).toEqual(['20.19.0', '22.12.0', '24.0.0']);
});
