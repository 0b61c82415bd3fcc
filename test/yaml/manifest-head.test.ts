import { expect, test } from 'vitest';
import { outlineHead } from '../../src/yaml/head-outline.ts';
import { parseManifestHead, readManifestHead } from '../../src/yaml/manifest-head.ts';
import { generateManifest, generateSchemaLike, generateYaml } from '../fuzz/documents.ts';
import { fuzzProbes, fuzzSeed, Random } from '../fuzz/random.ts';

function outcome(read, text) {
  try {
    const { apiVersion, kind, name, annotations } = read(text);
    return [apiVersion, kind, name, annotations && Object.fromEntries(annotations)];
  } catch ({ message, offset }) {
    return `${offset} ${message}`;
  }
}

test.each([
  ['# only a comment', ['', '', undefined, undefined]],
  ['apiVersion: v1\nkind: Pod\nmetadata:\n  labels:\n    name: x\n', ['v1', 'Pod', '', undefined]],
  ['metadata:\n  name: a\n  annotations:\n    b: |\n      c\n    d:\nspec: {}', ['', '', 'a', { b: 'c\n', d: '' }]],
  ['{kind: 5, metadata: {name: yes, annotations: {a: 1.10, b: .inf}}}', ['', '5', 'true', { a: '1.1', b: '+Inf' }]],
  ['KIND: A\nMetadata: {Name: b}', ['', 'A', 'b', undefined]],
  ['x: &m {name: a}\nmetadata:\n  <<: *m', ['', '', 'a', undefined]],
  ['just words', '0 json: cannot unmarshal string into Go value of type util.SimpleHead'],
  ['a: 1\nkind: [a]', '11 json: cannot unmarshal array into Go struct field SimpleHead.kind of type string'],
  [
    'metadata: {annotations: {a: {}}}',
    '28 json: cannot unmarshal object into Go struct field .metadata.annotations of type string',
  ],
  ['spec:\n  a: .nan', '0 json: unsupported value: NaN'],
  ['spec:\n  a: b: c', '12 yaml: line 2: mapping values are not allowed in this context'],
])('%j', (text, expected) => expect(outcome(readManifestHead, text)).toEqual(expected));

test('an ordinary manifest is cut down to its head', () => {
  const spec = 'spec:\n  items:\n  - a: "x\n      y"\n    b: [c, "d"] # e\n  - |-\n    f: [\n  - two\n    lines\n';
  expect(outlineHead(`kind: A\n${spec}metadata:\n  labels:\n    a: b\n  name: c`)).toBe(
    'kind: A\nmetadata:\n  labels:\n  name: c',
  );
});

test('evenly indented maps count against the limit on nesting', () => {
  const nested = (depth) => Array.from({ length: depth }, (_, i) => `${'  '.repeat(i)}a:\n`).join('');
  expect(readManifestHead(`${nested(900)}kind: A`).kind).toBe('A');
  expect(() => readManifestHead(`${nested(1010)}kind: A`)).toThrow('levels of nesting');
});

test('millions of empty lines are read', () => {
  expect(readManifestHead(`${'\n'.repeat(10_000_000)}kind: A`).kind).toBe('A');
});

test('large documents that differ are not confused', () => {
  const document = (kind) => `${'a: b\n'.repeat(5000)}kind: ${kind}`;
  expect(['A', 'B', 'A'].map((kind) => readManifestHead(document(kind)).kind)).toEqual(['A', 'B', 'A']);
});

test.each([
  ['manifests and any YAML', (random, i) => (i % 4 ? generateManifest : generateYaml)(random), 20_000],
  ['generated schemas', generateSchemaLike, 5000],
])('of %s, the quick check agrees with the parser on every text that it passes', (_, generate, count) => {
  const random = new Random(fuzzSeed());
  const texts = Array.from({ length: fuzzProbes(count) }, (_, i) => generate(random, i));
  const passed = texts.filter((text) => outlineHead(text) !== undefined);
  expect(passed.length).toBeGreaterThan(texts.length / 10);
  for (const text of passed) {
    expect(outcome(readManifestHead, text), JSON.stringify(text)).toEqual(outcome(parseManifestHead, text));
  }
});

test('a plain head is read as the parser reads it', () => {
  const words = ['web-1', 'y', 'No', 'on-call', 'null', 'NULL', 'nullable', 'e3', '1e3', 'a.b/c', '"q"', 'a # b', ''];
  const others = [
    '',
    '\n  annotations:',
    '\n  annotations:\n    a: b',
    '\n  Name: other',
    '\n  NAME:',
    '\n  labels:\n    a: b',
  ];
  const texts = words.flatMap((word) =>
    others.flatMap((other) => [
      `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${word}${other}\nspec: {}`,
      `kind: ${word}\napiVersion: ${word}\nmetadata:${other}\n  name: a\n`,
    ]),
  );
  const read = (reader) => texts.map((text) => [text, outcome(reader, text)]);
  expect(read(readManifestHead)).toEqual(read(parseManifestHead));
});
