import { expect, test } from 'vitest';
import { compile } from '../support/compile.ts';

test('inputs and results are inferred, and misuse does not compile', () => {
  expect(compile('test/language')).toEqual({ status: 0, output: '' });
});
