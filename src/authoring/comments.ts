import { lineOf, lineStarts, lineText, type Source } from '../model/source.ts';

/** What a helm-docs comment says of a key. Missing parts are empty. */
export interface KeyComment {
  readonly description: string;
  readonly type: string;
  readonly default: string;
  readonly section: string;
  readonly notationType: string;
}

const COMMENT = /^\s*#/;
/** `# -- text`, or the older `# a.key -- text`. */
const OPENING = /^\s*#\s*(.*)\s+--\s*(.*)$/;
const TAG = /^\s*#(?: @(default|section) -- |\s+@(notationType)\s+--\s+)(.*)$/;

function readComment([opening, ...rest]: readonly string[]): KeyComment & { key: string } {
  const [, key = '', text = ''] = OPENING.exec(opening!) ?? [];
  const [, type = '', untyped] = /^\((.+?)\)\s*(.*)$/.exec(text) ?? [];
  const comment = { key, type, description: untyped ?? text, default: '', section: '', notationType: '' };
  let separator = ' ';
  for (const line of rest.filter((candidate) => COMMENT.test(candidate))) {
    const [, tag, notation, value = ''] = TAG.exec(line) ?? [];
    if (tag ?? notation) comment[(tag ?? notation) as 'default' | 'section' | 'notationType'] = value;
    else if (separator === ' ' && /^\s*#\s+@raw/.test(line)) separator = '\n';
    else comment.description += separator + line.replace(/^\s*#\s?/, '');
  }
  return comment;
}

const lastOpening = (lines: readonly string[]) => lines.findLastIndex((line) => line.startsWith('# --'));

/** The comment written above a key. Of several, the last counts. */
export function ownComment(lines: readonly string[]): KeyComment | undefined {
  const start = lastOpening(lines);
  const comment = start < 0 ? undefined : readComment(lines.slice(start));
  return comment?.key === '' ? comment : undefined;
}

/** Comments that name their key, wherever they stand. */
export function namedComments(source: Source): Map<string, KeyComment> {
  const comments = new Map<string, KeyComment>();
  let block: string[] = [];
  for (const line of lineStarts(source).map((_, i) => lineText(source, i + 1))) {
    if (block.length > 0 ? COMMENT.test(line) : OPENING.exec(line)?.[1]) block.push(line);
    else if (block.length > 0) {
      const comment = readComment(block.slice(Math.max(lastOpening(block), 0)));
      comments.set(comment.key, comment);
      block = [];
    }
  }
  comments.delete('');
  return comments;
}

/**
 * The comment lines that belong to the entry at `offset`, trimmed; `previousEnd` is where the entry before it ends.
 * As in go-yaml, a block that follows that entry or is indented deeper, and ends in a blank line, is its footnote.
 */
export function linesAbove(source: Source, offset: number, previousEnd: number): string[] {
  const line = lineOf({ source, offset });
  const earliest = previousEnd > 0 ? lineOf({ source, offset: previousEnd - 1 }) + 1 : 1;
  let first = line;
  while (first > earliest && /^\s*(?:#|$)/.test(lineText(source, first - 1))) first--;
  const lines = Array.from({ length: line - first }, (_, i) => lineText(source, first + i));
  const indent = lineText(source, line).search(/\S/);
  const isDeeper = (text = '') => text.search(/\S/) > indent;
  const isItem = lineText(source, line)[indent] === '-';
  const endsFootnote = (text: string, i: number) =>
    text.trim() === ''
      ? isDeeper(lines[i - 1]) || lines.findIndex((other) => other.trim() === '') === i
      : isItem && isDeeper(text);
  const footnote = previousEnd === 0 ? 0 : lines.findLastIndex(endsFootnote) + 1;
  return lines
    .slice(footnote)
    .filter((text) => COMMENT.test(text))
    .map((text) => text.trimStart());
}
