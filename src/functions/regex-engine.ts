import type { RE2JS } from 're2js';
import { FathomError } from '../model/errors.ts';
import { lazyPackage } from '../model/lazy.ts';
import { cached } from './cache.ts';
import { compileNative } from './regex-native.ts';

export interface Match {
  readonly start: number;
  readonly end: number;
  /** By number or by name. A group that is unknown or took no part is empty. */
  group(reference: number | string): string;
}

/** The first match at or after an offset. */
type Search = (from: number) => Match | undefined;

export class RegexSyntaxError extends FathomError {}

const re2js = lazyPackage<typeof import('re2js')>('re2js');
const nativeOf = cached((pattern) => compileNative(pattern) ?? null);

const programOf = cached((pattern): RE2JS => {
  if (!pattern.isWellFormed()) throw new RegexSyntaxError('error parsing regexp: invalid UTF-8');
  try {
    return re2js().RE2JS.compile(pattern);
  } catch (error) {
    throw error instanceof re2js().RE2JSSyntaxException ? new RegexSyntaxError(error.message) : error;
  }
});

function searchNatively(regex: RegExp, text: string): Search {
  return (from) => {
    regex.lastIndex = from;
    const match = regex.exec(text);
    if (!match) return undefined;
    const group = (reference: number | string) => (typeof reference === 'number' && match[reference]) || '';
    return { start: match.index, end: regex.lastIndex, group };
  };
}

function searchWithRe2(program: RE2JS, text: string): Search {
  // Go reads a stray byte as U+FFFD.
  const matcher = program.matcher(text.toWellFormed());
  const names = new Map(Object.entries(program.namedGroups()));
  return (from) => {
    if (!matcher.find(from)) return undefined;
    const group = (reference: number | string) => {
      const index = typeof reference === 'number' ? reference : (names.get(reference) ?? Infinity);
      return index > program.groupCount() || matcher.start(index) < 0
        ? ''
        : text.slice(matcher.start(index), matcher.end(index));
    };
    return { start: matcher.start(), end: matcher.end(), group };
  };
}

/** Go's successive matches, which leave out an empty one right after another. Read each before taking the next. */
export function* findMatches(pattern: string, text: string): Generator<Match> {
  const native = nativeOf(pattern);
  const search =
    native && text.length <= native.longestText
      ? searchNatively(native.regex, text)
      : searchWithRe2(programOf(pattern), text);
  let previousEnd = -1;
  for (let from = 0; from <= text.length; ) {
    const match = search(from);
    if (!match) return;
    const { start, end } = match;
    if (end !== previousEnd) yield match;
    previousEnd = end;
    from = end > start ? end : end + (text.codePointAt(end)! > 0xffff ? 2 : 1);
  }
}

export const isMatch = (pattern: string, text: string): boolean => !findMatches(pattern, text).next().done;
