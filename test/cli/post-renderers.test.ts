import { expect, test } from 'vitest';
import { fathom, folderWith } from '../support/cli.ts';
import { postRendererProject } from '../support/post-renderers.ts';
import { chartYaml } from '../support/releases.ts';

const PROGRAM = '--helm-version 3 --post-renderer bin/patch.sh';

function run(line) {
  const { cwd } = postRendererProject({
    'helmfile.yaml': 'releases: [{name: a, chart: ./chart, postRenderer: patch}]\n',
  });
  return fathom(cwd, line.split(' '), { env: { HELM_BIN: 'no-such-helm' } });
}

test("Helm 3's program gets the manifests and the CRDs, and no hook", () => {
  const { stdout, status } = run(`template chart ${PROGRAM} --allow-exec --include-crds --post-renderer-args a,b`);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^---\n# Source: shop\/crds\/crd.yaml\n.*\n.*\n.*\n {2}name: green/);
  expect(stdout).toMatch(
    /name: "1 a,b in fath"}\n---\n# Source: shop\/templates\/hooks.yaml\n.*\n.*\n.*\n {2}name: blue/,
  );
});

test.for([
  [`template chart ${PROGRAM}`, 'Add --allow-exec to run it'],
  [`template chart ${PROGRAM} --allow-exec --output-dir out`, 'Helm 3 writes the manifests without the post-renderer'],
  [`template chart ${PROGRAM} --allow-exec --post-renderer-args fail`, 'bin/patch.sh ended with status 3'],
  ['template chart --post-renderer bin/patch.sh --allow-exec', 'Add --helm-version 3 to run a program.'],
  ['template helmfile.yaml --allow-exec', 'only Helm 4 can run the plugin patch: cannot run no-such-helm'],
  ['template chart --app a --post-renderer patch --allow-exec', 'works only on a chart or a helmfile'],
  ...['blame', 'why colour', 'lint', 'validate', 'ui --out page.html'].flatMap((command) => [
    [`${command} chart ${PROGRAM} --allow-exec`, 'no value can be followed through the post-renderer bin/patch.sh'],
    [`${command} helmfile.yaml --allow-exec`, 'helmfile.yaml:1'],
  ]),
  [`diff chart --with ${PROGRAM} --allow-exec`, 'Add --before-post-renderer'],
])('%s stops', ([line, message]) => {
  const { status, stdout, stderr } = run(line);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('correct-horse');
});

test.for(['template', 'blame'])('%s --before-post-renderer runs nothing', (command) => {
  expect(run(`${command} chart ${PROGRAM} --before-post-renderer`)).toEqual(run(`${command} chart --helm-version 3`));
  expect(run(`${command} helmfile.yaml --before-post-renderer`).stdout).toContain('name: blue');
});

test('a state value is not called unread where its release stops at a post-renderer', () => {
  const folder = folderWith({
    'chart/Chart.yaml': chartYaml('demo'),
    'size.yaml.gotmpl': 'size: {{ .Values.count }}',
    'helmfile.yaml': `environments: {default: {values: [{count: 1}]}}
---
releases: [{name: app, chart: ./chart, postRenderer: edit, values: [size.yaml.gotmpl]}]`,
  });
  expect(fathom(folder, ['why', 'count'])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('The release fails to load. It would read the value at size.yaml.gotmpl:1'),
  });
});
