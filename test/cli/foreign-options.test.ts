import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fathom, ROOT } from '../support/cli.ts';

test.each([
  ['shop/chart -e prod', '-e selects only in a helmfile'],
  ['shop/chart --state-values-set a=b', '--state-values-set sets values only in a helmfile'],
  ['fleet --state-values-file a.yaml', '--state-values-file sets values only in a helmfile'],
  ['fleet --version 1.0.0', "Change the source's `targetRevision`"],
  ['helmfile --version 1.0.0', "Change the release's `version`"],
])('template %s is refused, since the flag would do nothing', (words, message) => {
  const { status, stdout, stderr } = fathom(join(ROOT, 'examples'), ['template', ...words.split(' ')]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
});
