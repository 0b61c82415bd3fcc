import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from './cli.ts';

const object = (kind, name, more = '') => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${more}`;
const hook = (event) => `  annotations: {helm.sh/hook: ${event}}\n`;

/** Changes a word, adds an object that holds its arguments and its folder, and fails if told to. */
const PROGRAM = `#!/bin/sh
[ "$1" = fail ] && { cat >&2; exit 3; }
echo
sed s/blue/green/
printf -- '---\\nkind: Added\\nmetadata: {name: "%s"}\\n' "$# $* in $(basename "$PWD" | cut -c-4)"
`;

/** A chart with all that a post-renderer treats differently, the program `bin/patch.sh`, and the plugin `patch`. */
export function postRendererProject(files = {}) {
  const cwd = folderWith({
    'bin/patch.sh': PROGRAM,
    'plugins/patch/plugin.yaml': `{apiVersion: v1, name: patch, version: 1.0.0, type: postrenderer/v1, runtime: subprocess,
  runtimeConfig: {platformCommand: [{command: $HELM_PLUGIN_DIR/../../bin/patch.sh}]}}\n`,
    'chart/Chart.yaml':
      'apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: db, version: 1.0.0, alias: _db}]\n',
    'chart/values.yaml': 'colour: blue\npassword: correct-horse-battery\n',
    'chart/crds/crd.yaml': object('CustomResourceDefinition', 'blue'),
    'chart/templates/NOTES.txt': 'blue: {',
    'chart/templates/empty.yaml': '# blue\n',
    'chart/templates/two.yaml': `${object('Zone', '{{ .Values.colour }}', 'list:\n    - "a"   # é\n\n')}---\n${object('Service', 'web')}`,
    'chart/templates/secret.yaml': object('Secret', 'web', 'stringData: {a: {{ .Values.password }} }'),
    'chart/templates/hooks.yaml': `${object('Job', 'blue', hook('pre-install'))}---\n${object('Pod', 'blue', hook('test'))}`,
    'chart/charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n',
    'chart/charts/db/templates/deep/map.yaml': object('ConfigMap', 'blue', 'data:\n  a: |\n    {{ "{{ x }}" }}\n'),
    ...files,
  });
  chmodSync(join(cwd, 'bin/patch.sh'), 0o755);
  return { cwd, env: { HELM_PLUGINS: join(cwd, 'plugins') } };
}
