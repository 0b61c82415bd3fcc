import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, ROOT } from '../support/cli.ts';
import { commitAll } from '../support/git.ts';

/** Stands in for GitHub's command: it lists the comment `$EARLIER`, and records what is sent. */
const GH =
  '#!/bin/sh\nif [ "$2" = --paginate ]; then printf %s "$EARLIER"; else { echo "$GH_TOKEN $*"; cat; } >> "$SENT"; fi\n';

test.each([
  ['', 'token api -X POST repos/shop/deploy/issues/7/comments'],
  ['42', 'token api -X PATCH repos/shop/deploy/issues/comments/42'],
])('the GitHub Action, with the earlier comment %j', (earlier, request) => {
  const [tools, repository] = [folderWith({ gh: GH }), folderWith({})];
  chmodSync(join(tools, 'gh'), 0o755);
  cpSync(join(ROOT, 'examples/shop'), repository, { recursive: true });
  writeFileSync(join(commitAll(repository), 'staging.yaml'), 'replicaCount: 3\nreplicas: 4\n');
  const env = {
    ...process.env,
    PATH: tools + delimiter + process.env.PATH,
    EARLIER: earlier,
    SENT: join(tools, 'sent'),
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_REPOSITORY: 'shop/deploy',
    GITHUB_STEP_SUMMARY: join(tools, 'summary'),
    FATHOM_ARGS: 'shop chart\n-f staging.yaml --set config.note=$(false)',
    FATHOM_FAIL_ON: 'warning',
    FATHOM_BASE: 'HEAD',
    FATHOM_PULL_REQUEST: '7',
    FATHOM_TOKEN: 'token',
  };
  const { status, stdout, stderr } = spawnSync('bash', [join(ROOT, 'scripts/action.sh')], {
    cwd: repository,
    env,
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
  expect(stdout).toContain('::warning file=staging.yaml,line=2,col=1,title=unknown-key::');
  expect(readFileSync(env.SENT, 'utf8')).toMatch(
    new RegExp(`^${request} -F body=@-\n<!-- fathom \\w+ -->\n### Fathom: 1 difference.*spec.replicas: 2 → 3`, 's'),
  );
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toContain('`staging.yaml:1` `replicaCount: 2 → 3`');
});
