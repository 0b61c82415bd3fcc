import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/helmfiles.ts';

const ENVIRONMENTS = 'dev: {values: [dev.yaml]}, prod: {values: [prod.yaml]}';

const helmfileWith = (fields, environments = ENVIRONMENTS) =>
  project({
    'helmfile.yaml.gotmpl': `environments: {${environments}}\n---\nreleases:\n- {name: app, chart: ./chart, ${fields}}\n`,
    'dev.yaml': 'size: 1\n',
    'prod.yaml': 'size: 2\nsise: 3\n',
    'size.gotmpl': 'size: {{ .Values.size }}\n',
    'base.yaml': 'zone: a\n',
    'again.yaml': 'zone: a\nmore: b\n',
  });

test.for(['values: [size: {{ .Values.size }}]', 'values: [size.gotmpl]'])(
  'with %s and no default environment, each declared one is linted',
  (fields) => {
    const { run, json } = helmfileWith(fields);
    expect(run('lint')).toMatchObject({
      status: 1,
      stderr: 'note: the default environment does not load, so these are linted: dev, prod\n',
    });
    expect(json('lint').findings).toMatchObject([{ file: 'prod.yaml', line: 2 }]);
    expect(run('lint -e default').status).toBe(2);
  },
);

test('a declared environment that does not load fails, and hides no finding of the others', () => {
  const { run } = helmfileWith('values: [size: {{ .Values.size }}]', `default: {}, ${ENVIRONMENTS}`);
  expect(run('lint')).toEqual({
    status: 2,
    stdout: expect.stringContaining('prod.yaml:2'),
    stderr: expect.stringMatching(/the environment default.*no entry for key "size"/s),
  });
});

test('a repeated value that every environment finds is removed once', () => {
  const { run, folder } = helmfileWith('values: [size.gotmpl, base.yaml, again.yaml]');
  expect(run('lint --fix --all').stderr).toContain('Removed 1 repeated value from again.yaml: zone\n');
  expect(readFileSync(join(folder, 'again.yaml'), 'utf8')).toBe('more: b\n');
});
