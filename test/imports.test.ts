import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/cli.ts';

/** Each part may import those before it. */
const PARTS =
  'model yaml gotemplate functions values chart host targets explain authoring lint validate report ui cli index.ts'.split(
    ' ',
  );

const imports = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((path) => {
    const file = path.replaceAll('\\', '/');
    const text = readFileSync(join(ROOT, 'src', path), 'utf8');
    return [...text.matchAll(/(?:from |import\(|lazyPackage<.*>\(\s*)'([^']+)'/g)].map(([, name]) => ({ file, name }));
  });
const rankOf = (file) => PARTS.indexOf(file.split('/')[0]);

test('imports point one way', () => {
  const own = imports.filter(({ name }) => name.startsWith('.') && !name.endsWith('.json'));
  expect(own.length).toBeGreaterThan(1000);
  expect(
    own.filter(({ file, name }) => rankOf(file) < 0 || rankOf(posix.join(file, '..', name)) > rankOf(file)),
  ).toEqual([]);
});

test('only the host and the explorer reach the disk, the network and other programs', () => {
  const outside = imports.filter(({ name }) => /^node:(?:fs|child_process|https?|net|tls|worker_threads)\b/.test(name));
  expect(outside.filter(({ file }) => !/^(?:host|ui)\//.test(file))).toEqual([]);
});
