import { isStrayByte } from './bytes.ts';

const NEEDS_CARE = /[^ !#-[\]-~]/;
const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
  '\\': '\\\\',
};

let printable: RegExp | undefined;

/** Go's `unicode.IsPrint`, for one character. */
export function isPrintable(char: string): boolean {
  if (char < '\x80') return char >= ' ' && char <= '~';
  printable ??= /[\p{L}\p{M}\p{N}\p{P}\p{S}]/u;
  return printable.test(char);
}

export const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');

function escapeChar(char: string, mark: string, asciiOnly: boolean): string {
  if (char === mark) return `\\${char}`;
  const short = SHORT_ESCAPES[char];
  if (short) return short;
  const code = char.codePointAt(0)!;
  if (isStrayByte(code)) return `\\x${hex(code & 0xff, 2)}`;
  if (isPrintable(char) && !(asciiOnly && code > 0x7f)) return char;
  if (code < 0x80) return `\\x${hex(code, 2)}`;
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

/** Go's `strconv.Quote`, or `QuoteToASCII`. */
export function goQuote(text: string, asciiOnly = false): string {
  if (!NEEDS_CARE.test(text)) return `"${text}"`;
  return `"${text.replace(/[^ !#-[\]-~]/gu, (char) => escapeChar(char, '"', asciiOnly))}"`;
}

/** Go's `strconv.QuoteRune`. */
export const quoteRune = (char: string, asciiOnly = false): string => `'${escapeChar(char, "'", asciiOnly)}'`;
