import { fathom, folderWith } from './cli.ts';

/** Prints its values as they arrive. */
export const DUMP_CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: dump\nversion: 0.1.0\n',
  'chart/templates/dump.yaml':
    'kind: Dump\nmetadata:\n  name: {{ .Release.Name }}\nvalues: {{- toYaml .Values | nindent 2 }}\n',
};

/** A folder with the dump chart and these files, and a way to run commands there without the user's own keys. */
export function project(files: Record<string, string>, env: Record<string, string> = {}) {
  const folder = folderWith({ ...DUMP_CHART, ...files });
  const noKeys = {
    SOPS_AGE_KEY: '',
    SOPS_AGE_KEY_FILE: undefined,
    SOPS_AGE_KEY_CMD: undefined,
    XDG_CONFIG_HOME: folder,
  };
  const run = (line: string, more = {}) => fathom(folder, line.split(' '), { env: { ...noKeys, ...env, ...more } });
  return { folder, run, json: (line: string) => JSON.parse(run(`${line} -o json`).stdout) };
}

/** Every way to ask about a helmfile in which `key` is a state value and `chartKey` a chart value. */
export const questionsAbout = (key: string, chartKey: string): string[] =>
  [
    `why ${key} --state`,
    `why ${chartKey}`,
    `why --field Dump/app:values.${chartKey}`,
    'values --origins',
    'values --state',
    'blame',
    'list',
  ].flatMap((line) => [line, `${line} -o json`]);
