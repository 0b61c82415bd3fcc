import { expect, test } from 'vitest';
import { fathom, folderWith } from '../support/cli.ts';
import { chartYaml } from '../support/releases.ts';

const COUNT = 5000;
const ENTRIES = Array.from({ length: COUNT }, (_, i) => [`k${i}`, `😀${i}`]);
const ONE_LINE = JSON.stringify({ m: Object.fromEntries(ENTRIES) });
const FILES = {
  'c/Chart.yaml': chartYaml('c'),
  'c/templates/a.yaml':
    'kind: Secret\nmetadata: {name: a}\ndata:{{ range $k, $v := .Values.m }}\n  {{ $k }}: {{ b64enc $v }}{{ end }}',
  'user.json': ONE_LINE,
};
const ask = (...command) =>
  JSON.parse(fathom(folderWith(FILES), [...command, 'c', '-f', 'user.json', '-o', 'json']).stdout).releases[0];

test('why masks every entry of a large Secret', () =>
  expect(ask('why', 'm').reaches.filter(({ text }) => text.endsWith(': <secret>'))).toHaveLength(COUNT));

test('blame counts columns in characters on a long line of JSON', () => {
  const column = [...ONE_LINE.slice(0, ONE_LINE.indexOf('"k4999"'))].length + 1;
  expect(ask('blame').lines.find(({ text }) => text.includes('k4999')).from).toMatchObject([{ line: 1, column }]);
});
