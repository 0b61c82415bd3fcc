/** How go-yaml chooses a string's style, and writes it. */
import { ESCAPES } from './read-scalar.ts';
import { isTimestamp, resolvePlain } from './resolve.ts';

export type StringStyle = 'plain' | 'single' | 'double' | 'literal';

/** Where a scalar is being written. */
export interface Layout {
  /** Of its first character. */
  readonly column: number;
  /** Of its further lines. */
  readonly indent: number;
  /** A space to the right of this column becomes a line break. */
  readonly width: number;
}

const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
/** yaml.v3 takes this for a number. */
const SIGNED_OCTAL = /^0o[-+][0-7]{1,21}$/;
/** Characters beyond U+FFFF count as unprintable too. */
const UNPRINTABLE = /[^\t\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| [\n\u2028\u2029]/;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?](?: |$)|---|\.\.\.)|:(?: |$)| #| $|[\u2028\u2029]/;
const NEEDS_ESCAPE = /[^ !#-[\]-~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const LINE = /[^\n\u2028\u2029]+/g;
const BREAK = /[\n\u2028\u2029]/;

export const hasLineBreak = (text: string): boolean => /[\n\r\x85\u2028\u2029]/.test(text);

function readsAsAnotherType(text: string, isV3: boolean): boolean {
  if (resolvePlain(text) !== text || (isV3 && SIGNED_OCTAL.test(text))) return true;
  return text.charCodeAt(0) <= 57 && (BASE_60.test(text) || isTimestamp(text));
}

export function chooseStyle(text: string, isV3: boolean): StringStyle {
  if (UNPRINTABLE.test(text)) return 'double';
  const hasTab = text.includes('\t');
  if (text.includes('\n')) return text.endsWith(' ') || (hasTab && !isV3) ? 'double' : 'literal';
  if (hasTab || readsAsAnotherType(text, isV3)) return 'double';
  if (!NOT_PLAIN.test(text)) return 'plain';
  return /[\u2028\u2029] /.test(text) ? 'double' : 'single';
}

function escapeCharacter(character: string): string {
  const letter = Object.keys(ESCAPES).find((key) => ESCAPES[key] === character);
  if (letter) return `\\${letter}`;
  const hex = character.codePointAt(0)!.toString(16).toUpperCase();
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Breaks one line of written text at spaces. Only double quotes can protect a space that would start a line. */
function foldLine(line: string, style: StringStyle, { column, indent, width }: Layout): string {
  if (column + line.length <= width) return line;
  const quoteLength = style === 'plain' ? 0 : 1;
  let folded = '';
  let start = 0;
  let startColumn = column;
  let at = line.indexOf(' ', Math.max(width - column + 1, quoteLength + 1));
  for (; at >= 0 && at < line.length - 1 - quoteLength; at = line.indexOf(' ', at + 1)) {
    const isBeforeSpace = line[at + 1] === ' ';
    if (startColumn + at - start <= width || line[at - 1] === ' ' || (isBeforeSpace && style !== 'double')) continue;
    folded += `${line.slice(start, at)}\n${' '.repeat(indent)}${isBeforeSpace ? '\\' : ''}`;
    start = at + 1;
    startColumn = isBeforeSpace ? indent + 1 : indent;
  }
  return folded + line.slice(start);
}

function writeSingleQuoted(text: string, layout: Layout): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  if (!BREAK.test(text)) return foldLine(quoted, 'single', layout);
  return quoted.replace(LINE, (line: string, offset: number) => {
    const isLast = offset + line.length === quoted.length;
    if (isLast && line === "'") return line;
    // Each part is folded as if it had both quotes, so that only the true ends are protected.
    const padded = `${offset > 0 ? "'" : ''}${line}${isLast ? '' : "'"}`;
    const part = foldLine(padded, 'single', offset > 0 ? { ...layout, column: layout.indent - 1 } : layout);
    return (offset > 0 ? ' '.repeat(layout.indent) : '') + part.slice(offset > 0 ? 1 : 0, isLast ? undefined : -1);
  });
}

export function writeInline(text: string, style: StringStyle, layout: Layout): string {
  if (style === 'plain') return foldLine(text, style, layout);
  if (style === 'single') return writeSingleQuoted(text, layout);
  // go-yaml takes every character for a byte order mark if the first one is.
  const escaped = text.replace(text.startsWith('\ufeff') ? /./gsu : NEEDS_ESCAPE, escapeCharacter);
  return foldLine(`"${escaped}"`, 'double', layout);
}

/** A `|` scalar. */
export function writeLiteral(text: string, indent: number): string {
  const chomping = !BREAK.test(text.at(-1)!) ? '-' : BREAK.test(text.at(-2) ?? '\n') ? '+' : '';
  const header = `|${BREAK.test(text[0]!) || text[0] === ' ' ? '2' : ''}${chomping}\n`;
  return header + text.replace(LINE, `${' '.repeat(indent)}$&`);
}
