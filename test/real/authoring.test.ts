import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMENT_CASES, chartWith } from '../authoring/comment-cases.ts';
import { SCHEMA_CASES } from '../authoring/schema-cases.ts';
import { fathom, folderWith, ROOT } from '../support/cli.ts';

function copyOf(chart) {
  const folder = folderWith({ 'README.md.gotmpl': '{{ template "chart.valuesTable" . }}' });
  cpSync(join(ROOT, chart), folder, { recursive: true });
  return folder;
}

const helmDocs = (cwd) =>
  `${execFileSync('helm-docs', ['--dry-run'], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim()}\n`;

test("the recorded table, and the example's, are helm-docs'", () => {
  expect(helmDocs(copyOf('test/authoring/chart'))).toBe(
    readFileSync(join(ROOT, 'test/authoring/recorded/table.md'), 'utf8'),
  );
  const shop = copyOf('examples/shop/chart');
  expect(fathom(shop, ['docs', '--print']).stdout).toBe(helmDocs(shop));
});

test.each(['helm', 'helm3'])('%s reads a strict schema as we do', (helm) => {
  const cwd = copyOf('test/authoring/chart');
  expect(fathom(cwd, ['schema', '--strict']).status).toBe(0);
  const isAccepted = (setting) => spawnSync(helm, ['template', '.', '--set-json', setting], { cwd }).status === 0;
  expect(SCHEMA_CASES.map(([setting]) => [setting, isAccepted(setting)])).toEqual(
    SCHEMA_CASES.map(([setting, verdict]) => [setting, verdict === 'accepted']),
  );
});

test.each(COMMENT_CASES)('helm-docs describes the b of %j as %j', (values, description) => {
  expect(helmDocs(folderWith(chartWith(values)))).toContain(`b | int | \`1\` | ${description} |`);
});
