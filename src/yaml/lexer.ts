import { Cursor, HASH, isBreak, SPACE, TAB } from './cursor.ts';
import { scalarNode } from './new-nodes.ts';
import type { ScalarNode, YamlNode } from './nodes.ts';
import { type Directive, readAnchorName, readDirective, readTag, type WrittenTag } from './read-properties.ts';
import { readBlockScalar, readPlain, readQuoted } from './read-scalar.ts';
import { readSimpleValue } from './read-simple-value.ts';

type Indicator = '-' | '?' | ':' | ',' | '[' | ']' | '{' | '}' | '---' | '...';
type TokenKind = Indicator | 'scalar' | 'anchor' | 'alias' | 'tag' | 'directive' | 'eof';
type Block = 'mapping' | 'sequence';

/** What the parser sees next: a token, or something that the layout implies in front of it. */
export type Next = TokenKind | Block | 'dedent';

export interface Token {
  kind: TokenKind;
  start: number;
  readonly lineStart: number;
  end: number;
  content: ScalarNode | string | WrittenTag | Directive | undefined;
  /** For a key that was read in one step with its colon and its value. */
  value: YamlNode | undefined;
  /** How many blocks end in front of this token. */
  dedents: number;
  /** The block that starts at this token. */
  opens: Block | undefined;
  /** Whether a key starts here. A colon later on the line settles `maybe`, and `must` is an error without one. */
  key: 'no' | 'maybe' | 'must' | 'yes';
  /** The parser may not have this token until `key` is settled. */
  isHeld: boolean;
}

const MAX_KEY_LENGTH = 1024;
/** Bounded, since the regex engine's stack grows with each repeat. */
const EMPTY_LINES = /(?: *(?:#[^\n\r\x85\u2028\u2029]*)?[\n\r\x85\u2028\u2029]){1,10000}/y;
const SPACES = / */y;
const ORDINARY_KEY = /\w[\w./-]{0,200}:(?=[ \n\r])/y;

function newToken(kind: TokenKind, start: number, end: number, lineStart: number): Token {
  return {
    kind,
    start,
    lineStart,
    end,
    content: undefined,
    value: undefined,
    dedents: 0,
    opens: undefined,
    key: 'no',
    isHeld: false,
  };
}

/**
 * Splits YAML into tokens that carry their own layout. It reads ahead exactly as far as go-yaml does, because
 * that decides which error is met first, and whether text after the first document is met at all.
 */
export class Lexer extends Cursor {
  /** Where the last token that the parser took ends. */
  takenEnd = 0;
  private readonly queue: Token[] = [];
  private indent = -1;
  private readonly outerIndents: number[] = [];
  private isInFlow = false;
  private canStartKey = true;
  /** The latest token that could start a key, in the innermost flow collection or outside all of them. */
  private candidate: Token | undefined = undefined;
  private readonly openFlows: { readonly bracket: Token; readonly outerCandidate: Token | undefined }[] = [];

  /** The token that `peek` looked at. */
  get token(): Token {
    return this.queue[0]!;
  }

  peek(): Next {
    if (this.queue.length === 0) this.read();
    const token = this.queue[0]!;
    if (token.dedents > 0) return 'dedent';
    while (token.isHeld && this.canStillBeKey(token)) this.read();
    return token.opens ?? (token.key === 'yes' ? '?' : token.kind);
  }

  /** Moves past what `peek` gave. */
  advance(): Token {
    const token = this.queue[0]!;
    if (token.dedents > 0) token.dedents--;
    else if (token.opens !== undefined) token.opens = undefined;
    else if (token.key === 'yes') token.key = 'no';
    else this.takenEnd = this.queue.shift()!.end;
    return token;
  }

  private read(): void {
    this.skipToToken();
    const { offset, lineStart, isInFlow } = this;
    const token = newToken('scalar', offset, offset, lineStart);
    if (!isInFlow && offset - lineStart < this.indent) this.closeBlocks(token, offset - lineStart);
    this.queue.push(token);
    if (this.canStartKey && !isInFlow && this.skip(ORDINARY_KEY)) this.finishOrdinaryKey(token);
    else {
      token.kind = this.readInto(token, isInFlow);
      token.end = this.offset;
    }
  }

  private skipToToken(): void {
    for (;;) {
      const code = this.code();
      if (code === SPACE || (code === TAB && (this.isInFlow || !this.canStartKey))) this.offset++;
      else if (code === HASH) this.takeRestOfLine();
      else if (isBreak(code)) {
        this.skip(EMPTY_LINES);
        this.lineStart = this.offset;
        this.skip(SPACES);
        if (!this.isInFlow) this.canStartKey = true;
      } else return;
    }
  }

  /** Most lines start with a word and a colon, which needs no reading ahead. */
  private finishOrdinaryKey(token: Token): void {
    const { text, offset } = this;
    if (this.candidate !== undefined) this.dropCandidate();
    token.end = offset - 1;
    token.content = scalarNode('plain', text.slice(token.start, token.end), token.start, token.end);
    token.key = 'yes';
    const column = token.start - token.lineStart;
    if (column > this.indent) this.openBlock(token, 'mapping');
    this.canStartKey = false;
    token.value = readSimpleValue(text, offset, column);
    if (token.value !== undefined) this.offset = token.end = token.value.end;
    else this.queue.push(newToken(':', offset - 1, offset, this.lineStart));
  }

  private readInto(token: Token, isInFlow: boolean): TokenKind {
    const character = this.text[this.offset];
    switch (character) {
      case undefined:
        return this.readEnd(token);
      case '"':
      case "'":
        return this.readNodePart(token, 'scalar', readQuoted);
      case '&':
      case '*':
        return this.readNodePart(token, character === '&' ? 'anchor' : 'alias', readAnchorName);
      case '!':
        return this.readNodePart(token, 'tag', readTag);
      case '[':
      case '{':
        this.offerAsKey(token);
        this.openFlows.push({ bracket: token, outerCandidate: this.candidate });
        this.isInFlow = true;
        this.candidate = undefined;
        return this.takeIndicator(character, true);
      case ']':
      case '}':
        this.leaveFlow();
        return this.takeIndicator(character, false);
      case ',':
        this.dropCandidate();
        return this.takeIndicator(character, true);
      case '-':
      case '.':
        if (this.isAtDocumentMarker()) {
          this.leaveDocument(token);
          return this.takeIndicator(character === '-' ? '---' : '...', false);
        }
        if (character === '.' || !this.isSeparator(this.offset + 1)) break;
        this.startEntry(token, 'sequence', 'block sequence entries');
        this.dropCandidate();
        return this.takeIndicator(character, true);
      case '?':
        if (!isInFlow && !this.isSeparator(this.offset + 1)) break;
        this.startEntry(token, 'mapping', 'mapping keys');
        this.dropCandidate();
        return this.takeIndicator(character, !isInFlow);
      case ':':
        if (!isInFlow && !this.isSeparator(this.offset + 1)) break;
        return this.readColon(token);
      case '|':
      case '>':
        if (isInFlow) throw this.cannotStartToken();
        this.dropCandidate();
        this.canStartKey = true;
        token.content = readBlockScalar(this, this.indent);
        return 'scalar';
      case '%':
        if (this.offset !== this.lineStart) throw this.cannotStartToken();
        this.leaveDocument(token);
        token.content = readDirective(this);
        return 'directive';
      case '@':
      case '`':
      case '\t':
        throw this.cannotStartToken();
    }
    this.offerAsKey(token);
    const scalar = readPlain(this, this.indent, isInFlow);
    token.content = scalar;
    this.canStartKey = this.lineStart > scalar.end;
    return 'scalar';
  }

  private cannotStartToken(): Error {
    return this.tokenError('found character that cannot start any token');
  }

  private takeIndicator(kind: Indicator, canStartKey: boolean): Indicator {
    this.offset += kind.length;
    this.canStartKey = canStartKey;
    return kind;
  }

  private readNodePart(token: Token, kind: TokenKind, read: (cursor: Cursor) => Token['content']): TokenKind {
    this.offerAsKey(token);
    this.canStartKey = false;
    token.content = read(this);
    return kind;
  }

  private readColon(colon: Token): TokenKind {
    const { candidate } = this;
    if (candidate === undefined || !this.canStillBeKey(candidate)) {
      this.startEntry(colon, 'mapping', 'mapping values');
      return this.takeIndicator(':', !this.isInFlow);
    }
    candidate.key = 'yes';
    candidate.isHeld = false;
    this.openBlock(candidate, 'mapping');
    if (!this.queue.includes(candidate)) {
      // The key was let go too early (see `leaveFlow`), so what belongs in front of it lands here.
      this.queue.splice(-1, 0, newToken('?', colon.start, colon.start, colon.lineStart));
      colon.opens = candidate.opens;
    }
    return this.takeIndicator(':', false);
  }

  private readEnd(token: Token): TokenKind {
    if (this.offset !== this.lineStart) this.lineStart = ++this.offset;
    this.leaveDocument(token);
    token.start = this.offset;
    return 'eof';
  }

  private leaveDocument(token: Token): void {
    if (!this.isInFlow) this.closeBlocks(token, -1);
    this.dropCandidate();
    this.canStartKey = false;
  }

  private leaveFlow(): void {
    this.dropCandidate();
    const flow = this.openFlows.pop();
    if (!flow) return;
    this.isInFlow = this.openFlows.length > 0;
    // go-yaml stops waiting for a colon after `{}` or `[]`.
    if (this.candidate === undefined) flow.bracket.isHeld = false;
    this.candidate = flow.outerCandidate;
  }

  private startEntry(token: Token, block: Block, entries: string): void {
    if (!this.isInFlow && !this.canStartKey) throw this.tokenError(`${entries} are not allowed in this context`);
    this.openBlock(token, block);
  }

  private openBlock(token: Token, block: Block): void {
    const column = token.start - token.lineStart;
    if (column <= this.indent || this.isInFlow) return;
    this.outerIndents.push(this.indent);
    this.indent = column;
    token.opens = block;
  }

  private closeBlocks(token: Token, column: number): void {
    for (; this.indent > column; token.dedents++) this.indent = this.outerIndents.pop()!;
  }

  private offerAsKey(token: Token): void {
    if (!this.canStartKey) return;
    this.dropCandidate();
    token.key = !this.isInFlow && token.start - token.lineStart === this.indent ? 'must' : 'maybe';
    token.isHeld = true;
    this.candidate = token;
  }

  private dropCandidate(): void {
    if (this.candidate !== undefined && this.candidate.key !== 'yes') this.ruleOutAsKey(this.candidate);
  }

  private canStillBeKey(token: Token): boolean {
    if (token.key === 'no' || token.key === 'yes') return false;
    if (token.lineStart === this.lineStart && this.offset - token.start <= MAX_KEY_LENGTH) return true;
    this.ruleOutAsKey(token);
    return false;
  }

  private ruleOutAsKey(token: Token): void {
    if (token.key === 'must') throw this.tokenError("could not find expected ':'", token.start);
    token.key = 'no';
    token.isHeld = false;
  }
}
