/** Generates small charts and flags that lean on the odd corners of merging. Few names are used, so that they meet. */
import type { Random } from './random.ts';

export interface Probe {
  readonly files: Record<string, string>;
  /** Pairs of a flag and its argument. */
  readonly flags: string[];
}

const json = JSON.stringify;
const PLAIN_KEYS = ['a', 'b', 'c'];
const CHART_NAMES = ['db', 'web', 'kit'];
const ALIASES = ['one', 'two'];
const PRINT_VALUES = 'values: {{ toJson .Values }}\n';
const PRINT_ALL = `${PRINT_VALUES}chart: {{ toJson .Chart }}\nsubcharts: {{ keys .Subcharts | sortAlpha | toJson }}\n`;

const chartYaml = (name: string, dependencies?: unknown[]): string =>
  json({ apiVersion: 'v2', name, version: '0.1.0', dependencies });

const objectOf = (random: Random, most: number, keys: readonly string[], make: (key: string) => unknown) =>
  Object.fromEntries(random.many(0, most, () => random.pick(keys)).map((key) => [key, make(key)]));

export function anyValue(random: Random, depth: number): unknown {
  if (depth > 0 && random.chance(0.55)) return objectOf(random, 3, PLAIN_KEYS, () => anyValue(random, depth - 1));
  if (depth > 0 && random.chance(0.15)) return random.many(0, 2, () => anyValue(random, depth - 1));
  return random.chance(0.35) ? null : random.pick([random.int(0, 99), random.int(0, 99), 'x', '', true, false]);
}

const SET_FLAGS = ['--set', '--set', '--set', '--set-string', '--set-json', '--set-literal', '--set-file'];
const SET_VALUES = [
  '1',
  '0',
  '-0',
  '007',
  '+3',
  '1.5',
  'TRUE',
  'false',
  'null',
  '',
  'x y',
  'a\\,b',
  '{1,null,x}',
  '{}',
  'é=',
  '[]',
];
const JSON_VALUES = ['1', '1e3', 'null', '', ' ', '"x"', '[1,{"a":null}]', '{"a":{"b":2}}', '{}', ' true '];
const NOISE = ['[', ']', '.', ',', '=', '\\', '{', '}', ' ', '[0]', '[-1]', '[+1]', 'a'];

function setFlag(random: Random, noise: number): string[] {
  const flag = random.pick(SET_FLAGS);
  if (flag === '--set-json' && random.chance(0.1)) return [flag, json({ a: anyValue(random, 2) })];
  const values = flag === '--set-json' ? JSON_VALUES : flag === '--set-file' ? ['word.txt', '{word.txt}'] : SET_VALUES;
  const step = () =>
    random.pick([...PLAIN_KEYS, 'd', 'e\\.f']) +
    (random.chance(0.3) ? random.many(1, 2, () => `[${random.int(0, 2)}]`).join('') : '');
  let text = random.many(1, 2, () => `${random.many(1, 3, step).join('.')}=${random.pick(values)}`).join(',');
  while (random.chance(noise)) {
    const at = random.int(0, text.length);
    text = text.slice(0, at) + (random.chance(0.4) ? '' : random.pick(NOISE) + text.slice(at + random.int(0, 1)));
  }
  return [flag, text];
}

/** One chart, some files and some flags of the `--set` family, which may be malformed. */
export function layersProbe(random: Random): Probe {
  const values = () => json(objectOf(random, 4, PLAIN_KEYS, () => anyValue(random, 3)));
  const files: Record<string, string> = {
    'chart/Chart.yaml': chartYaml('demo'),
    'chart/values.yaml': values(),
    'chart/templates/out.yaml': PRINT_VALUES,
    'word.txt': 'word\n',
  };
  const fileFlags = random.many(0, 2, (index) => {
    files[`${index}.yaml`] = random.many(1, 2, values).join('\n---\n');
    return ['-f', `${index}.yaml`];
  });
  const noise = random.pick([0, 0.5]);
  return { files, flags: [...random.many(0, 2, () => setFlag(random, noise)), ...fileFlags].flat() };
}

/** The sections of a chart's values that belong to subcharts, with the sections inside each. */
type Sections = Map<string, Sections>;

function valuesWithSections(random: Random, sections: Sections): Record<string, unknown> {
  const plain = (depth: number) => objectOf(random, 3, PLAIN_KEYS, () => anyValue(random, depth));
  const toggle = () => random.pick([true, true, true, false, false, null, 'false']);
  const values = plain(2);
  if (random.chance(0.5)) values.global = random.chance(0.04) ? anyValue(random, 0) : plain(3);
  if (random.chance(0.3)) values.enabled = toggle();
  if (random.chance(0.2)) values.tags = objectOf(random, 2, ['t', 'u'], toggle);
  if (random.chance(0.2)) values.exports = { a: plain(2) };
  for (const [name, inner] of sections) {
    if (random.chance(0.5))
      values[name] = random.chance(0.03) ? anyValue(random, 0) : valuesWithSections(random, inner);
  }
  return values;
}

function dependencyOn(random: Random, name: string, alias: string | undefined) {
  const optional = <T>(probability: number, make: () => T) => (random.chance(probability) ? make() : undefined);
  const anImport = () =>
    random.chance(0.3)
      ? 'a'
      : {
          child: random.pick([...PLAIN_KEYS, 'a.b', 'global']),
          parent: random.pick([...PLAIN_KEYS, 'a.b', '.', 'global']),
        };
  return {
    name,
    alias,
    version: random.chance(0.07) ? '9.9.9' : '0.1.x',
    condition: optional(0.5, () =>
      random
        .many(1, 2, () => random.pick([`${alias ?? name}.enabled`, `${alias ?? name}.enabled`, 'global.a', 'a']))
        .join(','),
    ),
    tags: optional(0.3, () => random.many(1, 2, () => random.pick(['t', 'u']))),
    'import-values': optional(0.35, () => random.many(1, 3, anImport)),
  };
}

function addChart(
  random: Random,
  files: Record<string, string>,
  folder: string,
  name: string,
  depth: number,
): Sections {
  const names = [
    ...new Set(random.many(folder === 'chart' ? 1 : 0, depth > 0 ? 2 : 0, () => random.pick(CHART_NAMES))),
  ];
  const sections: Sections = new Map(
    names.map((child) => [child, addChart(random, files, `${folder}/charts/${child}`, child, depth - 1)]),
  );
  const freeAliases = [...ALIASES];
  // Helm takes unlisted subcharts in random order, so there is at most one.
  const isListed = names.length > 1 || random.chance(0.75);
  const dependencies = names.flatMap((child, index) => {
    const aliases = random.chance(0.35) ? freeAliases.splice(0, random.int(1, 2)) : [];
    for (const alias of aliases) sections.set(alias, sections.get(child)!);
    if (index === 1 && random.chance(0.1)) return [];
    return (aliases.length > 0 ? aliases : [undefined]).map((alias) => dependencyOn(random, child, alias));
  });
  files[`${folder}/Chart.yaml`] = chartYaml(name, isListed ? dependencies : undefined);
  files[`${folder}/values.yaml`] = json(valuesWithSections(random, sections));
  files[`${folder}/templates/out.yaml`] = PRINT_ALL;
  return sections;
}

/** A tree of subcharts with aliases, conditions, tags, imports, globals and nulls. */
export function subchartsProbe(random: Random): Probe {
  const files: Record<string, string> = {};
  const sections = addChart(random, files, 'chart', 'demo', random.int(1, 3));
  files['user.yaml'] = json(random.chance(0.8) ? valuesWithSections(random, sections) : {});
  return { files, flags: ['-f', 'user.yaml'] };
}

const DRAFTS = ['draft-04/', 'draft-06/', 'draft-07/', 'draft-07/', 'draft/2019-09/', 'draft/2020-12/', ''];
const FORMAT_SAMPLES: Readonly<Record<string, readonly string[]>> = {
  'date-time': ['2024-02-29T10:00:00Z', '2023-02-29T10:00:00Z', '2024-01-01t23:59:60.5-00:00', '2024-01-01T10:00:60Z'],
  duration: ['P1DT2H', 'PT', 'P2W', '5m'],
  email: ['a@example.com', 'a..b@example.com', '@example.com', 'a@[10.0.0.1]', 'a', '"a b"@example.com'],
  hostname: ['example.com.', 'a_b', '-a', ''],
  ipv4: ['10.0.0.1', '10.0.0.01', '10.0.0.256', '10.0.0'],
  ipv6: ['::1', '1::2::3', '::ffff:1.2.3.4', '1.2.3.4'],
  regex: ['a+', '(?=a)', '('],
  semver: ['1.2.3-a.1+b', '1.2', 'v1.2.3', '1.2.3-01'],
  uri: [
    'https://example.com/a b',
    'example.com',
    'a:b',
    'http://a b',
    'http://a:b',
    '',
    'http://[::1]:80/%zz',
    'http://{{x}}/',
  ],
  'uri-reference': ['a/b', 'a\\b', ':a', '', '1:a'],
  uuid: ['123e4567-e89b-12d3-a456-426614174000', '123'],
};

function anySchema(random: Random, depth: number): unknown {
  if (random.chance(0.08)) return random.chance(0.7);
  const inner = () => anySchema(random, depth - 1);
  const names = () => [...new Set(random.many(0, 2, () => random.pick(PLAIN_KEYS)))];
  const type = () => random.pick(['object', 'object', 'array', 'string', 'integer', 'number', 'null', 'boolean']);
  const flat: Record<string, () => unknown> = {
    type: () => (random.chance(0.7) ? type() : [type(), type()]),
    enum: () => random.many(1, 4, () => anyValue(random, 1)),
    const: () => anyValue(random, 1),
    required: names,
    'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf': () => random.pick([0.1, 2, 50]),
    'minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains': () => random.int(0, 2),
    uniqueItems: () => true,
    pattern: () => random.pick(['^x$', '.', '^$']),
    $ref: () => random.pick(['#/definitions/d', '#/$defs/d', '#/definitions/d', '#']),
    'dependentRequired dependencies': () => objectOf(random, 2, PLAIN_KEYS, names),
  };
  const nested: Record<string, () => unknown> = {
    properties: () => objectOf(random, 3, PLAIN_KEYS, inner),
    'properties patternProperties dependentSchemas dependencies': () => objectOf(random, 2, PLAIN_KEYS, inner),
    'additionalProperties unevaluatedProperties propertyNames not': inner,
    'items additionalItems unevaluatedItems contains': inner,
    'if then else': inner,
    'allOf anyOf oneOf prefixItems': () => random.many(1, 2, inner),
  };
  const keyword = () => {
    const [keywords, make] = random.pick(Object.entries(depth > 0 && random.chance(0.7) ? nested : flat));
    return [random.pick(keywords.split(' ')), make()];
  };
  return Object.fromEntries(random.many(1, 3, keyword));
}

/** Values against a schema of any draft, which may itself be invalid. */
export function schemaProbe(random: Random): Probe {
  const $schema = random.chance(0.8) ? `http://json-schema.org/${random.pick(DRAFTS)}schema#` : undefined;
  const [format, samples] = random.pick(Object.entries(FORMAT_SAMPLES));
  const [schema, value] = random.chance(0.15)
    ? [{ format }, random.pick(samples)]
    : [anySchema(random, 2), anyValue(random, 2)];
  const definitions = { d: anySchema(random, 0) };
  const files = {
    'chart/Chart.yaml': chartYaml('demo'),
    'chart/values.schema.json': json({ $schema, properties: { a: schema }, definitions, $defs: definitions }),
    'user.yaml': json({ a: value }),
  };
  return { files, flags: ['-f', 'user.yaml'] };
}
