import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fathom } from '../support/cli.ts';
import { postRendererProject } from '../support/post-renderers.ts';

const HELMFILE = `helmDefaults: {postRenderer: ../bin/patch.sh, postRendererArgs: [shared]}
releases:
- {name: a, chart: ../chart}
- {name: b, chart: ../chart, postRendererArgs: [own, "", "-x y"]}
`;

function project(files = {}) {
  const { cwd, env } = postRendererProject(files);
  return {
    cwd,
    real: (program, args) =>
      execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' }),
    ours: (args, more = {}) => fathom(cwd, [...args, '--allow-exec'], { env: { ...env, ...more } }),
  };
}

describe.for([
  ['helm', '4', 'patch'],
  ['helm3', '3', './bin/patch.sh'],
])('as %s', ([helm, version, name]) => {
  test.for([
    '--include-crds',
    '--no-hooks',
    '--skip-tests',
    '-s templates/two.yaml -s charts/_db/templates/deep/map.yaml',
    '--post-renderer-args a,b --post-renderer-args= --post-renderer-args=-c',
  ])('a post-renderer with %s', (flags) => {
    const { real, ours } = project();
    const args = ['template', 'web', 'chart', '--post-renderer', name, ...flags.split(' ')];
    const stdout = real(helm, args);
    expect(stdout).toContain('green');
    expect(ours([...args, '--helm-version', version])).toEqual({ status: 0, stdout, stderr: '' });
  });

  test.for([[[]], [['--post-renderer-args', 'flag']]])("a helmfile's post-renderer with %j", ([flags]) => {
    const { real, ours } = project({ 'apps/helmfile.yaml': HELMFILE });
    const args = ['template', '-f', 'apps/helmfile.yaml', ...flags];
    const stdout = real('helmfile', [...args, '-b', helm, '--skip-deps', '--concurrency=1']);
    expect(ours([...args, '--skip-deps', '--helm-version', version])).toEqual({ status: 0, stdout, stderr: '' });
  });
});

test("a plugin's files under --output-dir are Helm's", () => {
  const { cwd, real, ours } = project();
  const args = ['template', 'chart', '--post-renderer', 'patch', '--include-crds', '--output-dir'];
  const filesIn = (folder) =>
    readdirSync(join(cwd, folder), { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.yaml'))
      .sort()
      .map((path) => [path, readFileSync(join(cwd, folder, path), 'utf8')]);
  real('helm', [...args, 'real']);
  expect(ours([...args, 'ours']).status).toBe(0);
  expect(filesIn('ours')).toEqual(filesIn('real'));
});

test.for([
  ['absent', {}, 'not found'],
  ['patch --post-renderer-args fail', {}, 'plugin "patch" exited with error'],
  ['patch', { HELM_BIN: 'helm3' }, 'only Helm 4 can run the plugin patch: helm3 is Helm 3'],
])('the plugin %s with %j stops with a message', ([words, env, message]) => {
  expect(project().ours(['template', 'chart', '--post-renderer', ...words.split(' ')], env)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
