import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../support/helmfiles.ts';

function newKey() {
  const secret = execFileSync('age-keygen', { encoding: 'utf8', stdio: 'pipe' });
  return { secret, recipient: /age1\w+/.exec(secret)[0] };
}

const [KEY, OTHER] = [newKey(), newKey()];
const PLAIN = {
  yaml: `# A comment.
text: "hidden: \\"text\\" \\u2028 é 😀"
word: yes
lines: |
  one
  two
numbers: [1, -2, 0.5, 2.0, 1e21, "007"]
flags: {on: true, off: false}
day: 2024-03-01
nothing: null
empty: ""
list:
  # A comment in a list.
  - name: a
  - [nested, {}]
# open
port: 80
open_unencrypted: {text: plain, count: 3, ratio: 1.50, flag: true, day: 2024-03-01, word: no}
---
second: document
`,
  json: '{"text": "hidden", "numbers": [1, 0.5, 12345678], "flags": {"on": true}, "nothing": null, "open_unencrypted": {"n": 2.5}}',
};

function encrypted(format, flags = [], recipients = ['--age', KEY.recipient], variables = {}) {
  const name = `secret.${format}`;
  const { folder, run } = project({ [name]: PLAIN[format] }, { SOPS_AGE_KEY: KEY.secret });
  const sops = (args, key = KEY) =>
    spawnSync('sops', args, {
      cwd: folder,
      encoding: 'utf8',
      env: { ...process.env, SOPS_AGE_KEY: key.secret, XDG_CONFIG_HOME: folder, ...variables },
    });
  expect(sops(['encrypt', '--in-place', ...recipients, ...flags, name]).stderr).toBe('');
  const path = join(folder, name);
  return {
    folder,
    run,
    ours: (env = {}) => run(`template chart -f secrets://${name}`, env),
    theirs: (key = KEY) => sops(['decrypt', name], key),
    change: (edit) => writeFileSync(path, edit(readFileSync(path, 'utf8'))),
  };
}

function expectSameAsSops({ folder, run, ours, theirs }, env = {}) {
  const { status, stdout } = theirs();
  expect(status).toBe(0);
  writeFileSync(join(folder, 'decrypted'), stdout);
  expect(ours(env)).toEqual({ ...run('template chart -f decrypted'), status: 0 });
}

test.for([
  ['yaml'],
  ['json'],
  ['yaml', '--encrypted-regex', '^(?i)(TEXT|list)$'],
  ['yaml', '--unencrypted-regex', '^(numbers|day)$'],
  ['yaml', '--encrypted-suffix', 's'],
  ['json', '--encrypted-regex', '^text$'],
])('file %# of these settings decrypts as sops does', ([format, ...flags]) =>
  expectSameAsSops(encrypted(format, flags)),
);

test('a wrong key is refused by both', () => {
  const { ours, theirs } = encrypted('yaml');
  expect(theirs(OTHER).status).not.toBe(0);
  expect(ours({ SOPS_AGE_KEY: OTHER.secret })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(new RegExp(`none of your age keys fits it\n.*${KEY.recipient}`)),
  });
});

test.for([
  ['a value in the clear', (text) => text.replace('count: 3', 'count: 4')],
  ['an added key', (text) => `extra: 1\n${text}`],
  ['a removed key', (text) => text.replace(/^word: .*\n/m, '')],
  ['a moved value', (text) => text.replace(/^word: .*/m, `word: ${/^text: (.*)/m.exec(text)[1]}`)],
  ['swapped items', (text) => text.replace(/^(numbers:\n)(.*\n)(.*\n)/m, '$1$3$2')],
  ['another date', (text) => text.replaceAll(/lastmodified: "\d{4}/g, 'lastmodified: "2001')],
])('a file with %s is refused by both', ([, edit]) => {
  const { ours, theirs, change } = encrypted('yaml');
  change(edit);
  expect(theirs().status).not.toBe(0);
  expect(ours()).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('was changed after it was encrypted'),
  });
});

function withConfig(rule) {
  const { folder } = project({ 'sops.yaml': JSON.stringify({ creation_rules: [rule] }), 'in.yaml': PLAIN.yaml });
  const file = encrypted('yaml');
  file.change(() => execFileSync('sops', ['--config', 'sops.yaml', 'encrypt', 'in.yaml'], { cwd: folder }));
  return file;
}

test('with mac_only_encrypted, a value in the clear may change', () => {
  const file = withConfig({ age: KEY.recipient, mac_only_encrypted: true });
  file.change((text) => text.replace('count: 3', 'count: 4'));
  expectSameAsSops(file);
});

test('a comment can leave a value in the clear', () =>
  expectSameAsSops(withConfig({ age: KEY.recipient, unencrypted_comment_regex: 'open' })));

test('keys are found in the default file and in SOPS_AGE_KEY_FILE', () => {
  const file = encrypted('yaml', [], ['--age', `${OTHER.recipient},${KEY.recipient}`]);
  mkdirSync(join(file.folder, 'sops/age'), { recursive: true });
  writeFileSync(join(file.folder, 'sops/age/keys.txt'), newKey().secret + KEY.secret.replaceAll('\n', '\r\n'));
  expectSameAsSops(file, { SOPS_AGE_KEY: '' });
  expectSameAsSops(file, {
    SOPS_AGE_KEY: '',
    XDG_CONFIG_HOME: join(file.folder, 'none'),
    SOPS_AGE_KEY_FILE: 'sops/age/keys.txt',
  });
});

test('what needs more than an age key goes to the sops on PATH', () => {
  const { ours, run } = withConfig({ key_groups: [{ age: [KEY.recipient] }, { age: [OTHER.recipient] }] });
  const both = { SOPS_AGE_KEY: KEY.secret + OTHER.secret };
  expect(ours(both)).toEqual(encrypted('yaml').ours());
  expect(run('values chart -f secrets://secret.yaml --origins', both).stdout).toMatch(
    /^text: <secret> +# secret\.yaml:2$/m,
  );
  expect(ours().stderr).toContain('cannot decrypt secret.yaml: sops ended with status');
  expect(ours({ ...both, PATH: '' }).stderr).toContain('cannot run sops: it is not installed');
});

test.for(['yaml', 'json'])('a %s file for a PGP key goes to sops, and so to gpg', (format) => {
  const keyring = () => {
    const env = { GNUPGHOME: project({}).folder };
    onTestFinished(() => void spawnSync('gpgconf', ['--kill', 'gpg-agent'], { env: { ...process.env, ...env } }));
    return env;
  };
  const own = keyring();
  const gpg = (...args) =>
    execFileSync('gpg', ['--batch', ...args], { encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...own } });
  gpg('--passphrase', '', '--quick-generate-key', 'test@example.com', 'future-default', 'default', 'never');
  const fingerprint = /^fpr:+(\w+)/m.exec(gpg('--list-keys', '--with-colons'))[1];
  const file = encrypted(format, [], ['--pgp', fingerprint], own);

  expectSameAsSops(file, own);
  const { stdout } = file.run(`values chart -f secrets://secret.${format} --origins`, own);
  expect(stdout).toMatch(/^text: <secret> +# secret\.\w+:2$/m);
  expect(stdout).not.toContain('hidden');
  const refused = { status: 2, stdout: '', stderr: expect.stringContaining(`cannot decrypt secret.${format}`) };
  expect(file.ours(keyring())).toEqual(refused);
  file.change((text) => text.replace(/(count: |"n": )[\d.]+/, '$14'));
  expect(file.ours(own)).toEqual({ ...refused, stderr: expect.stringContaining('MAC mismatch') });
});
