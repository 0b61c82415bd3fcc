import { YamlError } from './errors.ts';

export const TAB = 9;
export const LINE_FEED = 10;
export const SPACE = 32;
export const HASH = 35;

const LINE_BREAK = /\r\n|[\n\r\x85\u2028\u2029]/g;
const REST_OF_LINE = /[^\n\r\x85\u2028\u2029]*/y;
const DOCUMENT_MARKER = /(?:---|\.\.\.)(?![^ \t\n\r\x85\u2028\u2029])/y;

/** YAML 1.1 also breaks lines at NEL and at Unicode's line and paragraph separators. */
export const isBreak = (code: number): boolean =>
  code === LINE_FEED || code === 13 || (code > 127 && (code === 0x85 || code === 0x2028 || code === 0x2029));

export const isBlank = (code: number): boolean => code === SPACE || code === TAB;

/** A position in a text, with the reading steps that every kind of token shares. */
export class Cursor {
  readonly text: string;
  /** Where the stream starts; Go's messages count lines from here. */
  readonly origin: number;
  offset: number;
  lineStart: number;

  constructor(text: string, origin: number) {
    this.text = text;
    this.origin = origin;
    this.offset = text.charCodeAt(origin) === 0xfeff ? origin + 1 : origin;
    this.lineStart = this.offset;
    if (this.code() === 0xfeff) {
      const hint = 'Remove one: with both, Helm drops the first character of other lines too.';
      throw new YamlError('the text starts with two byte order marks', this.offset, { hint });
    }
  }

  /** -1 past the end, since reading out of bounds would slow every later read. */
  code(offset = this.offset): number {
    return offset < this.text.length ? this.text.charCodeAt(offset) : -1;
  }

  isSeparator(offset = this.offset): boolean {
    const code = this.code(offset);
    return code === SPACE || code === TAB || code === -1 || isBreak(code);
  }

  isAtDocumentMarker(): boolean {
    if (this.offset !== this.lineStart) return false;
    DOCUMENT_MARKER.lastIndex = this.offset;
    return DOCUMENT_MARKER.test(this.text);
  }

  /** Moves past a match of a sticky pattern, if there is one. */
  skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }

  take(pattern: RegExp): string {
    const start = this.offset;
    this.skip(pattern);
    return this.text.slice(start, this.offset);
  }

  skipBlanks(): void {
    while (isBlank(this.code())) this.offset++;
  }

  takeRestOfLine(): string {
    return this.take(REST_OF_LINE);
  }

  /** The line break here as it reads inside a scalar, or '' if there is none. */
  takeBreak(): string {
    const code = this.code();
    if (!isBreak(code)) return '';
    this.offset += code === 13 && this.code(this.offset + 1) === LINE_FEED ? 2 : 1;
    this.lineStart = this.offset;
    return code > 0xff ? String.fromCharCode(code) : '\n';
  }

  /** After a header or a directive, only a comment may follow. */
  finishLine(): void {
    this.skipBlanks();
    if (this.code() === HASH) this.skip(REST_OF_LINE);
    if (!this.takeBreak() && this.code() !== -1) throw this.tokenError('did not find expected comment or line break');
  }

  /** Go reports the line that reading has reached, which can be well past the `culprit`. */
  tokenError(problem: string, culprit = this.offset): YamlError {
    const line = this.breaksBefore(this.offset);
    return this.error(problem, culprit, line && line + 1);
  }

  /** For tokens in the wrong order, Go counts lines from 0. */
  grammarError(problem: string, offset: number): YamlError {
    return this.error(problem, offset, this.breaksBefore(offset));
  }

  private error(problem: string, offset: number, line: number): YamlError {
    const hint = this.code(offset) === TAB ? 'This is a tab. YAML is indented with spaces only.' : undefined;
    const message = `yaml: ${line ? `line ${line}: ` : ''}${problem}`;
    return new YamlError(problem, Math.min(offset, this.text.length), { message, hint });
  }

  /** An offset past the end stands for the line that Go imagines after an unfinished last line. */
  private breaksBefore(offset: number): number {
    const written = this.text.slice(this.origin, offset).match(LINE_BREAK)?.length ?? 0;
    return offset > this.text.length ? written + 1 : written;
  }
}
