import { type Cursor, HASH, isBlank, isBreak, SPACE, TAB } from './cursor.ts';
import { scalarNode } from './new-nodes.ts';
import type { ScalarNode } from './nodes.ts';

const BLOCK_PLAIN_STOP = /[\n\r\x85\u2028\u2029]|:(?![^ \t\n\r\x85\u2028\u2029])|[ \t](?=#)/g;
const FLOW_PLAIN_STOP = /[\n\r\x85\u2028\u2029,?[\]{}]|:(?![^ \t\n\r\x85\u2028\u2029])|[ \t](?=#)/g;
const SINGLE_QUOTED_RUN = /[^'\n\r\x85\u2028\u2029]*/y;
const DOUBLE_QUOTED_RUN = /[^"\\\n\r\x85\u2028\u2029]*/y;
const SPACES = / */y;
const BLOCK_HEADER = /[+-]\d?|\d[+-]?/y;
const HEX_WIDTHS: Readonly<Record<string, number>> = { x: 2, u: 4, U: 8 };

/** The letter after a backslash, and the character that it stands for. */
export const ESCAPES: Readonly<Record<string, string>> = {
  '0': '\0',
  a: '\x07',
  b: '\b',
  t: '\t',
  n: '\n',
  v: '\v',
  f: '\f',
  r: '\r',
  e: '\x1b',
  '"': '"',
  '\\': '\\',
  N: '\x85',
  _: '\xa0',
  L: '\u2028',
  P: '\u2029',
};

/** One line break reads as a space, and the first of several is dropped. */
const fold = (breaks: string): string => (breaks[0] === '\n' ? breaks.slice(1) || ' ' : breaks);

function endWithoutBlanks(text: string, start: number, end: number): number {
  let trimmed = end;
  while (trimmed > start && isBlank(text.charCodeAt(trimmed - 1))) trimmed--;
  return trimmed;
}

/** Moves to the next text, and gives the line breaks on the way. No tab may stand left of `leastColumn`. */
function takeBreaks(cursor: Cursor, leastColumn: number): string {
  let breaks = '';
  for (let next = cursor.takeBreak(); next; next = cursor.takeBreak()) {
    breaks += next;
    cursor.skip(SPACES);
    if (cursor.code() !== TAB) continue;
    if (cursor.offset - cursor.lineStart < leastColumn) {
      throw cursor.tokenError('found a tab character that violates indentation');
    }
    cursor.skipBlanks();
  }
  return breaks;
}

/** Leaves the cursor at whatever follows, which may be on a later line. */
export function readPlain(cursor: Cursor, parentIndent: number, isInFlow: boolean): ScalarNode {
  const { text, offset: start } = cursor;
  const stop = isInFlow ? FLOW_PLAIN_STOP : BLOCK_PLAIN_STOP;
  let value = '';
  let joint = '';
  let end = start;
  for (;;) {
    const from = cursor.offset;
    stop.lastIndex = from;
    cursor.offset = stop.test(text) ? stop.lastIndex - 1 : text.length;
    if (cursor.offset === from) break;
    end = endWithoutBlanks(text, from, cursor.offset);
    value += joint + text.slice(from, end);
    const code = cursor.code();
    if (!isBreak(code)) {
      if (isBlank(code)) cursor.offset++;
      break;
    }
    const breaks = takeBreaks(cursor, parentIndent + 1);
    if (!isInFlow && cursor.offset - cursor.lineStart <= parentIndent) break;
    if (cursor.code() === HASH || cursor.isAtDocumentMarker()) break;
    joint = fold(breaks);
  }
  return scalarNode('plain', value, start, end);
}

function takeEscape(cursor: Cursor): string {
  const letter = cursor.text[cursor.offset + 1] ?? '';
  const width = HEX_WIDTHS[letter];
  if (width === undefined) {
    const character = letter === ' ' || letter === '\t' || letter === "'" ? letter : ESCAPES[letter];
    if (character === undefined) throw cursor.tokenError('found unknown escape character');
    cursor.offset += 2;
    return character;
  }
  const digits = cursor.text.slice(cursor.offset + 2, cursor.offset + 2 + width);
  if (digits.length < width || /[^\da-f]/i.test(digits)) {
    throw cursor.tokenError('did not find expected hexdecimal number');
  }
  const code = Number.parseInt(digits, 16);
  if ((code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff) {
    throw cursor.tokenError('found invalid Unicode character escape code');
  }
  cursor.offset += 2 + width;
  return String.fromCodePoint(code);
}

export function readQuoted(cursor: Cursor): ScalarNode {
  const { text, offset: start } = cursor;
  const quote = text[cursor.offset++];
  const isSingle = quote === "'";
  let value = '';
  for (;;) {
    if (cursor.isAtDocumentMarker()) throw cursor.tokenError('found unexpected document indicator');
    const run = cursor.take(isSingle ? SINGLE_QUOTED_RUN : DOUBLE_QUOTED_RUN);
    const next = text[cursor.offset];
    if (next === quote) {
      value += run;
      cursor.offset++;
      if (!isSingle || text[cursor.offset] !== quote) break;
      value += text[cursor.offset++];
    } else if (next === undefined) {
      throw cursor.tokenError('found unexpected end of stream', start);
    } else if (next !== '\\') {
      value += run.slice(0, endWithoutBlanks(run, 0, run.length)) + fold(takeBreaks(cursor, 0));
    } else if (isBreak(cursor.code(cursor.offset + 1))) {
      cursor.offset++;
      value += run + takeBreaks(cursor, 0).slice(1);
    } else {
      value += run + takeEscape(cursor);
    }
  }
  return scalarNode(isSingle ? 'single' : 'double', value, start, cursor.offset);
}

/** Moves over one line's indentation, but no further than `indent`. */
function skipIndentation(cursor: Cursor, indent: number): number {
  if (cursor.code() === SPACE) cursor.skip(SPACES);
  const column = Math.min(cursor.offset - cursor.lineStart, indent);
  cursor.offset = cursor.lineStart + column;
  if (column < indent && cursor.code() === TAB) {
    throw cursor.tokenError('found a tab character where an indentation space is expected');
  }
  return column;
}

/** A `|` or `>` scalar. */
export function readBlockScalar(cursor: Cursor, parentIndent: number): ScalarNode {
  const start = cursor.offset;
  const isFolded = cursor.text[cursor.offset++] === '>';
  const header = cursor.take(BLOCK_HEADER);
  if (header.includes('0')) throw cursor.tokenError('found an indentation indicator equal to 0');
  let end = cursor.offset;
  cursor.finishLine();

  const step = Number(header.replace(/[+-]/, ''));
  let indent = step ? Math.max(parentIndent, 0) + step : Number.POSITIVE_INFINITY;
  let deepest = Math.max(parentIndent + 1, 1);
  let value = '';
  let lastBreak = '';
  let emptyLines = '';
  let wasIndented = false;
  while (cursor.code() !== -1) {
    const column = skipIndentation(cursor, indent);
    deepest = Math.max(deepest, column);
    const emptyLine = cursor.takeBreak();
    emptyLines += emptyLine;
    if (emptyLine) continue;
    if (indent === Number.POSITIVE_INFINITY) indent = deepest;
    if (column < indent || cursor.code() === -1) break;
    const isIndented = isBlank(cursor.code());
    const breaks = lastBreak + emptyLines;
    value += isFolded && lastBreak && !wasIndented && !isIndented ? fold(breaks) : breaks;
    value += cursor.takeRestOfLine();
    end = cursor.offset;
    lastBreak = cursor.takeBreak();
    emptyLines = '';
    wasIndented = isIndented;
  }
  if (!header.includes('-')) value += header.includes('+') ? lastBreak + emptyLines : lastBreak;
  return scalarNode(isFolded ? 'folded' : 'literal', value, start, end);
}
