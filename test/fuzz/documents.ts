/** Generated YAML texts, valid and nearly valid. */
import type { Random } from './random.ts';
import { TYPED_WORDS } from './values.ts';

const KEYS = ['a', 'b', 'c', 'long.key/x', 'two words', '"q"', "'s'", 'é'];
const HEAD_KEYS = [
  'apiVersion',
  'kind',
  'Kind',
  'metadata',
  'metadata',
  'name',
  'annotations',
  'labels',
  'spec',
  '"name"',
];
const PLAIN = ['word', 'two words', 'a:b', 'a#b', 'http://h/p?q', '-x', '?x', ':x', 'x,y', 'é😀', 'a - b', 'x]'];
const ESCAPES = String.raw`\n \t \" \\ \x41 \u00e9 \U0001F600 \' \/ \0 \N \_ \L \ud800 \xZ \q`.split(' ');
const TAGS =
  '!!str !!int !!float !!bool !!null !!binary !!timestamp !!map !!merge ! !x !e!x !<tag:yaml.org,2002:int> !a%C3%A9'.split(
    ' ',
  );
const OPENINGS = [
  '---\n',
  '--- ',
  '# c\n',
  '\n',
  '\ufeff',
  '%YAML 1.1\n---\n',
  '%YAML 1.2\n---\n',
  '%TAG !e! tag:yaml.org,2002:\n---\n',
];
const ENDINGS = ['\n...\n', '\n---\nz: 1\n', '\n--- "', '\n# c', '\n\n', '\n  '];
const NOISE = [
  ...' \n\t-?:,[]{}#&*!|>\'"%@\\.a1',
  ' ',
  '\n',
  '  ',
  ': ',
  '- ',
  '? ',
  ' #',
  '\n  ',
  '\n---\n',
  '{}',
  '[]',
  '{{ x }}',
];
const RARE_NOISE = ['\r', '\r\n', '\x85', '\u2028', '\ufeff', '\x01', '\x7f', '\udcff', '\udcc3', '\ud83d\ude00'];

class DocumentWriter {
  private readonly random: Random;
  private readonly keys: readonly string[];
  /** How often to use what hand-written manifests rarely have. */
  private readonly oddness: number;

  constructor(random: Random, keys: readonly string[], oddness: number) {
    this.random = random;
    this.keys = keys;
    this.oddness = oddness;
  }

  block(indent: number, depth: number, isList: boolean): string {
    const { random } = this;
    const margin = `\n${' '.repeat(indent)}`;
    const entry = () => {
      if (isList) return `-${this.value(indent, depth, true)}`;
      if (this.isOdd()) return `?${this.value(indent, 0, true)}${margin}:${this.value(indent, depth, true)}`;
      return `${this.key()}:${this.value(indent, depth, false)}`;
    };
    const gap = () => (random.chance(0.1) ? random.pick(['\n', ' # c', '\n# c', `${margin}  # c`, ' ', '\n   ']) : '');
    return random.many(1, 3, () => entry() + gap()).join(margin);
  }

  flow(indent: number, depth: number): string {
    const { random } = this;
    if (depth === 0 || random.chance(0.3)) return this.properties() + this.scalar(indent);
    const isMap = random.chance(0.5);
    const entry = () => (random.chance(isMap ? 0.9 : 0.1) ? `${this.key()}: ` : '') + this.flow(indent, depth - 1);
    const entries = random.many(0, 3, entry).join(random.pick([', ', ',', ' , ', `,\n${' '.repeat(indent)}`]));
    return isMap ? `{${entries}}` : `[${entries}]`;
  }

  private isOdd(): boolean {
    return this.random.chance(this.oddness);
  }

  private key(): string {
    if (this.isOdd()) return this.random.pick(['<<', '<<', '*a ', '&b k', this.random.pick(TYPED_WORDS)]);
    return this.random.pick(this.keys);
  }

  private properties(): string {
    const anchor = this.isOdd() || this.isOdd() ? this.random.pick(['&a ', '&a ', '&b ']) : '';
    return anchor + (this.isOdd() ? `${this.random.pick(TAGS)} ` : '');
  }

  private value(indent: number, depth: number, isCompact: boolean): string {
    const { random } = this;
    if (depth > 0 && random.chance(0.5)) {
      const isList = random.chance(0.3);
      if (isCompact && random.chance(0.7)) return ` ${this.block(indent + 2, depth - 1, isList)}`;
      const inner = indent + random.pick(isList && !isCompact ? [0, 2] : [1, 2, 4]);
      return ` ${this.properties()}\n${' '.repeat(inner)}${this.block(inner, depth - 1, isList)}`;
    }
    if (random.chance(0.05)) return '';
    const before = random.chance(0.05) ? `\n${' '.repeat(indent + 2)}` : ' ';
    if (random.chance(0.15)) return before + this.blockScalar(indent);
    return before + this.flow(indent, random.chance(0.15) ? 2 : 0);
  }

  private scalar(indent: number): string {
    const { random } = this;
    if (this.isOdd()) return random.pick(['*a', '*a', '*b']);
    if (random.chance(0.3)) return random.pick(TYPED_WORDS);
    const quote = random.pick(['', '', '"', "'"]);
    const word = () =>
      quote && random.chance(0.2) ? random.pick(quote === '"' ? ESCAPES : ["''"]) : random.pick(PLAIN);
    const joint = random.pick([' ', '\n', ' \n\n', '\\\n']) + ' '.repeat(indent + 1);
    return quote + random.many(1, random.chance(0.3) ? 3 : 1, word).join(joint) + quote;
  }

  private blockScalar(indent: number): string {
    const { random } = this;
    const header = random.pick(['|', '>']) + random.pick(['', '', '-', '-', '+', '2', '1-', '+2', ' # c']);
    const line = () =>
      ' '.repeat(indent + 2) + random.pick(['text', 'k: v', '# c', ' deeper', '\ttab', '', ' ', 'end ']);
    return [header, ...random.many(0, 4, () => (random.chance(0.15) ? '' : line()))].join('\n');
  }
}

/** A few small edits at random places. */
export function mutate(random: Random, text: string): string {
  const characters = [...text];
  for (let edits = random.int(1, 3); edits > 0; edits--) {
    const insertion = random.chance(0.7) ? [random.pick(random.chance(0.1) ? RARE_NOISE : NOISE)] : [];
    characters.splice(
      random.int(0, characters.length),
      insertion.length ? random.int(0, 1) : random.int(1, 3),
      ...insertion,
    );
  }
  // Two leading byte order marks are refused on purpose.
  return characters.join('').replace(/^\ufeff+/, '\ufeff');
}

export function generateYaml(random: Random): string {
  if (random.chance(0.1)) return random.many(1, 12, () => random.pick(NOISE)).join('');
  const writer = new DocumentWriter(random, KEYS, random.pick([0, 0.03, 0.1]));
  const body = random.chance(0.1) ? writer.flow(0, 3) : writer.block(0, random.int(0, 3), random.chance(0.1));
  const opening = random.chance(0.15) ? random.pick(OPENINGS) : '';
  const whole = opening + body + random.pick(random.chance(0.15) ? ENDINGS : ['', '\n']);
  const text = random.chance(0.05) ? whole.replaceAll('\n', '\r\n') : whole;
  return random.chance(0.5) ? mutate(random, text) : text;
}

/** Mostly ordinary block YAML, with the keys that Helm looks at in a rendered document. */
export function generateManifest(random: Random): string {
  const writer = new DocumentWriter(random, HEAD_KEYS, random.pick([0, 0, 0.02]));
  const opening = random.pick(['', 'spec:\n  ', 'metadata:\n  ', 'metadata:\n  annotations:\n    ']);
  const indent = opening.length - opening.trimEnd().length - 1;
  const text =
    opening + writer.block(Math.max(indent, 0), random.int(0, 2), false) + random.pick(['', '\n', '\nkind: Pod']);
  return random.chance(0.5) ? mutate(random, text) : text;
}

const SCHEMA_KEYS = ['type', 'items', 'x-list.type', 'name', 'annotations', 'kind', 'null', 'nullable'];
const SCHEMA_WORDS = ['string', 'two words', 'null', '1e999', 'a, [b]', 'a: b', 'a:b', 'a # b', '"a"', '{}', '- a'];

function schemaLines(random: Random, indent: string): string[] {
  const word = () => (random.chance(0.9) ? 'text' : random.pick(SCHEMA_WORDS));
  const some = (lead: string) => Array.from({ length: random.int(1, 2) }, () => `${indent}${lead}${word()}`);
  return Array.from({ length: random.int(1, 3) }, () => {
    const key = `${indent}${random.chance(0.9) ? 'type' : random.pick(SCHEMA_KEYS)}:`;
    if (indent.length < 8 && random.chance(0.45)) return [key, ...schemaLines(random, `${indent}  `)];
    return random.pick([
      [`${key} ${word()}`],
      [`${key} ${word()}`, ...some('  ')],
      [key, ...some(random.pick(['- ', '- ', '  - ', '- a: ', '  ']))],
      [`${key} |-`, ...some('  '), '', ...some('   ')],
    ]);
  }).flat();
}

/** Evenly indented maps, as in a CRD, often with one line moved sideways or dropped. */
export function generateSchemaLike(random: Random): string {
  const lines = [random.pick(['spec:', 'metadata:']), ...schemaLines(random, '  '), 'kind: Pod'];
  const at = random.int(1, lines.length - 1);
  const line = lines[at]!;
  lines.splice(at, 1, ...random.pick([[line], [], [` ${line}`], [`  ${line}`], [line.slice(1)], [line.slice(2)]]));
  return random.chance(0.2) ? mutate(random, lines.join('\n')) : lines.join('\n');
}
