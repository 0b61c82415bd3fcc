import { lineOf, lineStarts, type Source } from '../model/source.ts';
import type { KeyPath } from '../model/value.ts';
import { locateYamlError } from '../yaml/errors.ts';
import type { YamlNode } from '../yaml/nodes.ts';
import { parseFirstDocument } from '../yaml/parse.ts';
import { followAlias } from '../yaml/references.ts';
import { type KeyComment, linesAbove, namedComments, ownComment, type Preceding } from './comments.ts';

/** An entry or list item of values.yaml, with its comment. */
export interface DocumentedKey {
  /** As helm-docs writes it: `labels."example.com/tier"`. */
  readonly name: string;
  readonly path: KeyPath;
  readonly node: YamlNode;
  readonly comment: KeyComment | undefined;
  /** It is marked `@ignored`. */
  readonly isIgnored: boolean;
  readonly children: readonly DocumentedKey[];
}

const NO_COMMENT: KeyComment = { description: '', type: '', default: '', section: '', notationType: '' };

/** A comment that names the key outranks the one above it, part by part. */
function combined(named: KeyComment | undefined, own: KeyComment | undefined): KeyComment | undefined {
  if (!named) return own;
  return {
    ...NO_COMMENT,
    ...own,
    ...Object.fromEntries(Object.entries(named).filter(([part, text]) => text && part !== 'notationType')),
  };
}

interface Entry {
  /** Missing for a list item. */
  readonly key?: YamlNode;
  readonly value: YamlNode;
}

const entriesOf = (node: YamlNode): readonly Entry[] =>
  node.kind === 'mapping' ? node.entries : node.kind === 'sequence' ? node.items.map((value) => ({ value })) : [];

function columnOf({ key, value }: Entry, source: Source): number {
  const { start } = key ?? value;
  const before = source.text.slice(lineStarts(source)[lineOf({ source, offset: start }) - 1], start);
  return key ? before.length : before.lastIndexOf('-');
}

function precedingOf(entry: Entry, source: Source): Preceding {
  const { key, value } = entry;
  const last = 'isFlow' in value && !value.isFlow ? entriesOf(value).at(-1) : undefined;
  if (last) return precedingOf(last, source);
  return {
    end: Math.max(value.end, key?.end ?? 0),
    indent: columnOf(entry, source),
    isBare: value.start === value.end,
  };
}

export function documentedKeys(source: Source | undefined): DocumentedKey[] {
  if (!source) return [];
  const named = namedComments(source);
  const childrenOf = (parent: YamlNode, name: string, path: KeyPath, opening?: Preceding): DocumentedKey[] => {
    const entries = entriesOf(parent);
    return entries.map(({ key, value }, i) => {
      const step = key?.kind === 'scalar' ? key.text : i;
      const label =
        typeof step === 'number'
          ? `${name}[${step}]`
          : `${name && `${name}.`}${/[. ]/.test(step) ? `"${step}"` : step}`;
      const previous = entries[i - 1];
      // The comment above a list item is the item's, not that of its first key.
      const isOnItemLine =
        key !== undefined &&
        i === 0 &&
        typeof path.at(-1) === 'number' &&
        source.text.slice(key.start - 2, key.start) === '- ';
      const lines = isOnItemLine
        ? []
        : linesAbove(source, (key ?? value).start, previous ? precedingOf(previous, source) : opening);
      const node = followAlias(value);
      const afterKey =
        key && node === value ? { end: key.end, indent: columnOf({ key, value }, source), isBare: true } : undefined;
      return {
        name: label,
        path: [...path, step],
        node,
        comment: combined(named.get(label), ownComment(lines)),
        isIgnored: lines.some((line) => line.includes('@ignore')),
        children: childrenOf(node, label, [...path, step], afterKey),
      };
    });
  };
  try {
    const root = parseFirstDocument(source.text);
    return root?.kind === 'mapping' ? childrenOf(root, '', []) : [];
  } catch (error) {
    throw locateYamlError(error, source);
  }
}
