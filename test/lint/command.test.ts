import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fathom, folderWith } from '../support/cli.ts';
import { chartYaml } from '../support/releases.ts';

const FILES = {
  'chart/Chart.yaml': chartYaml('demo'),
  'chart/values.yaml': 'size: 1\nzone: a\nmode: b\n',
  'chart/templates/t.yaml': 'size: {{ .Values.size }}\nzone: {{ .Values.zone }}\n',
  'base.yaml': 'size: 2\n',
  'my, prod.yaml': '# Production\nsize: 2 # as in base\nzone: a\n"mo%de": 3\n',
};
const lintIn = (folder, ...args) => fathom(folder, ['lint', 'chart', '-f', 'base.yaml,"my, prod.yaml"', ...args]);

test('a finding has an excerpt, the consequence and the fix', () => {
  const { status, stdout } = lintIn(folderWith(FILES));
  expect(status).toBe(1);
  expect(stdout).toContain(`warning[unknown-key]: no template reads mo%de
  my, prod.yaml:4:1
  4 │ "mo%de": 3
    │ ^^^^^^^
  Setting it changes nothing.
  Did you mean mode?

2 warnings in 1 release.
`);
});

test('--fail-on and fathom.yaml decide the exit status', () => {
  expect(lintIn(folderWith(FILES), '--fail-on', 'error').status).toBe(0);
  expect(
    lintIn(folderWith({ ...FILES, 'fathom.yaml': 'rules: {unknown-key: error}' }), '--fail-on', 'error').status,
  ).toBe(1);
  expect(lintIn(folderWith({ ...FILES, 'fathom.yaml': 'rules: {unknown-keys: error}' }))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean unknown-key?'),
  });
});

test('GitHub annotations and SARIF are escaped', () => {
  const folder = folderWith(FILES);
  expect(lintIn(folder, '-o', 'github').stdout).toContain(
    '::warning file=my%2C prod.yaml,line=4,col=1,title=unknown-key::no template reads mo%25de.',
  );
  expect(JSON.parse(lintIn(folder, '-o', 'sarif').stdout).runs[0].results[1]).toMatchObject({
    ruleId: 'unknown-key',
    locations: [{ physicalLocation: { artifactLocation: { uri: 'my%2C%20prod.yaml' }, region: { startLine: 4 } } }],
  });
});

test('--fix removes the repeat, and leaves the pin, the typo and the comments', () => {
  const folder = folderWith(FILES);
  expect(lintIn(folder, '--fix')).toMatchObject({
    stderr: 'Removed 1 repeated value from my, prod.yaml: size\n',
    stdout: expect.stringContaining('1 warning in'),
  });
  expect(readFileSync(join(folder, 'my, prod.yaml'), 'utf8')).toBe('# Production\n# as in base\nzone: a\n"mo%de": 3\n');
});
