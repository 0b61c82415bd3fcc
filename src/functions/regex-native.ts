/**
 * Runs the common RE2 patterns as JavaScript RegExps, which need no library and are much faster. A pattern qualifies
 * only if both engines give it the same meaning, and only for texts so short that backtracking stays bounded.
 */

/** A bit for each ASCII character, one for all other characters, and one for the end of the pattern. */
type CharSet = bigint;

type Node =
  | { readonly kind: 'chars'; readonly first: CharSet; readonly canBeEmpty: boolean }
  | {
      readonly kind: 'sequence' | 'choice';
      readonly first: CharSet;
      readonly canBeEmpty: boolean;
      readonly parts: Node[];
    }
  | { readonly kind: 'option' | 'loop'; readonly first: CharSet; readonly canBeEmpty: boolean; readonly body: Node };

export interface NativeRegex {
  readonly regex: RegExp;
  readonly longestText: number;
}

const MOST_STEPS = 2e7;
const LONGEST_PATTERN = 500;
const END: CharSet = 1n << 129n;
const ANY: CharSet = END - 1n;
const ASSERTION: Node = { kind: 'chars', first: 0n, canBeEmpty: true };
const ASSERTIONS: Readonly<Record<string, string>> = { '^': '^', $: '$', '\\A': '^', '\\z': '$', '\\b': '\\b' };
const CLASSES: Readonly<Record<string, string>> = { d: '09', w: '09AZ__az', s: '\t\n\f\r  ' };
const CONTROLS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v' };
const LITERAL = String.raw`\\[nrtfv!-/:-@[-\x60{-~]`;
const CLASS_CHAR = String.raw`${LITERAL}|[^\\[\]]`;
const CLASS_ITEM = new RegExp(String.raw`\\([dwsDWS])(?!-[^\]])|(${CLASS_CHAR})(?:-(${CLASS_CHAR})|(?!-[^\]]))`, 'y');
const SINGLE = new RegExp(String.raw`\\([dwsDWS])|(${LITERAL}|[^\\[{*+?])`, 'y');

class Unsupported extends Error {}

const codeOf = (written: string): number => ((written[1] && CONTROLS[written[1]]) ?? written.at(-1)!).charCodeAt(0);
const charRange = (from: number, to: number): CharSet => (2n << BigInt(to)) - (1n << BigInt(from));

function namedClass(letter: string): CharSet {
  const bounds = CLASSES[letter.toLowerCase()]!;
  let set = 0n;
  for (let i = 0; i < bounds.length; i += 2) set |= charRange(bounds.charCodeAt(i), bounds.charCodeAt(i + 1));
  return letter < 'a' ? ANY ^ set : set;
}

function classSource(set: CharSet): string {
  const isNegated = set >> 128n !== 0n;
  const bits = [...(isNegated ? ANY ^ set : set).toString(2)].reverse().join('');
  const ranges = Array.from(bits.matchAll(/1+/g), ({ index, 0: run }) =>
    [index, index + run.length - 1].map((code) => `\\u{${code.toString(16)}}`).join('-'),
  );
  return `[${isNegated ? '^' : ''}${ranges.join('')}]`;
}

class Translator {
  source = '';
  offset = 0;
  private captures = 0;
  private readonly pattern: string;

  constructor(pattern: string) {
    this.pattern = pattern;
  }

  choice(): Node {
    const parts = [this.sequence()];
    while (this.copy(/\|/y)) parts.push(this.sequence());
    if (parts.length === 1) return parts[0]!;
    const first = parts.reduce((set, part) => set | part.first, 0n);
    return { kind: 'choice', parts, first, canBeEmpty: parts.some((part) => part.canBeEmpty) };
  }

  private sequence(): Node {
    const parts: Node[] = [];
    while (!'|)'.includes(this.pattern.charAt(this.offset))) parts.push(this.repetition());
    const first = parts.reduceRight((following, part) => entry(part, following), 0n);
    return { kind: 'sequence', parts, first, canBeEmpty: parts.every((part) => part.canBeEmpty) };
  }

  private repetition(): Node {
    const ownCaptures = this.captures + (/^\([^?]/.test(this.pattern.slice(this.offset)) ? 1 : 0);
    const body = this.atom();
    // RE2 limits the product of nested counts, so only single characters may have one here.
    const match = this.copy(
      body.kind === 'chars' ? /([*+?]|\{(0|[1-9]\d{0,2})(,|,[1-9]\d{0,2})?\})\??/y : /([*+?])\??/y,
    );
    if (!match) return body;
    const [, operator, fewest, most] = match;
    const kind = operator === '?' ? 'option' : 'loop';
    // JavaScript rejects an empty turn of a loop, and forgets inner captures at each turn.
    if (body.canBeEmpty || (kind === 'loop' && this.captures > ownCaptures)) throw new Unsupported();
    if (Number(most?.slice(1) || Infinity) < Number(fewest)) throw new Unsupported();
    const canBeEmpty = operator === '?' || operator === '*' || fewest === '0';
    return { kind, body, first: body.first, canBeEmpty };
  }

  private atom(): Node {
    const assertion = this.read(/[$^]|\\[Azb]/y);
    if (assertion) {
      this.source += ASSERTIONS[assertion[0]];
      return ASSERTION;
    }
    const opening = this.copy(/\((\?:)?/y);
    if (!opening) {
      const first = this.chars();
      this.source += classSource(first);
      return { kind: 'chars', first, canBeEmpty: false };
    }
    if (!opening[1]) this.captures++;
    const group = this.choice();
    if (!this.copy(/\)/y)) throw new Unsupported();
    return group;
  }

  private chars(): CharSet {
    if (this.read(/\./y)) return ANY ^ charRange(10, 10);
    const opening = this.read(/\[(\^)?/y);
    if (!opening) return this.item(SINGLE);
    let set = this.item(CLASS_ITEM);
    while (!this.read(/\]/y)) set |= this.item(CLASS_ITEM);
    return opening[1] ? ANY ^ set : set;
  }

  private item(syntax: RegExp): CharSet {
    const [, letter, from, to = from] = this.read(syntax) ?? [];
    if (letter) return namedClass(letter);
    if (!from || codeOf(to!) < codeOf(from)) throw new Unsupported();
    return charRange(codeOf(from), codeOf(to!));
  }

  private read(syntax: RegExp): RegExpExecArray | null {
    syntax.lastIndex = this.offset;
    const match = syntax.exec(this.pattern);
    if (match) this.offset = syntax.lastIndex;
    return match;
  }

  private copy(syntax: RegExp): RegExpExecArray | null {
    const match = this.read(syntax);
    if (match) this.source += match[0];
    return match;
  }
}

/** The characters that can come first when `node` is followed by `following`. */
const entry = (node: Node, following: CharSet): CharSet => node.first | (node.canBeEmpty ? following : 0n);

/** At most how many paths a text of `length` can take through `node`. A choice that the next character settles is free. */
function countPaths(node: Node, following: CharSet, length: number): number {
  let paths = 1;
  switch (node.kind) {
    case 'chars':
      return 1;
    case 'sequence':
      for (const part of node.parts.toReversed()) {
        paths *= countPaths(part, following, length);
        following = entry(part, following);
      }
      return paths;
    case 'choice': {
      const entries = node.parts.map((part) => entry(part, following));
      const counts = node.parts.map((part) => countPaths(part, following, length));
      const overlaps = entries.some((set, i) => entries.some((other, j) => j < i && set & other));
      return overlaps ? counts.reduce((a, b) => a + b) : Math.max(...counts);
    }
    case 'option':
      return countPaths(node.body, following, length) + (node.first & following ? 1 : 0);
    case 'loop':
      return countPaths(node.body, node.first | following, length) ** length * (node.first & following ? length : 1);
  }
}

export function compileNative(pattern: string): NativeRegex | undefined {
  if (pattern.length > LONGEST_PATTERN || /[^\0-\x7f]/.test(pattern)) return undefined;
  const translator = new Translator(pattern);
  let root: Node;
  try {
    root = translator.choice();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
  if (translator.offset < pattern.length) return undefined;
  const isAnchored = root.kind === 'sequence' && pattern.startsWith('^');
  const rescans = !isAnchored && /[*+{]/.test(pattern);
  let longestText = 2 ** 20;
  while (longestText >= 2 && countPaths(root, END, longestText) * longestText ** (rescans ? 2 : 1) > MOST_STEPS) {
    longestText /= 2;
  }
  return { regex: new RegExp(translator.source, 'gu'), longestText };
}
