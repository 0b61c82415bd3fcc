import type { Spans } from './trace.ts';

/** A text that positions point into. */
export interface Source {
  /** As shown to users: relative to the working folder, or `name@version/values.yaml` inside a fetched chart. */
  readonly name: string;
  readonly text: string;
  /** The absolute path, where the text is that of a file that the user can edit. */
  readonly path?: string;
  /** For text that was computed, such as a rendered `.gotmpl` file: where each part of it came from. */
  readonly spans?: Spans;
  /** The text was decrypted, so none of its values may be shown. */
  readonly isSecret?: boolean;
}

export interface Place {
  readonly source: Source;
  readonly offset: number;
  readonly length?: number;
}

/** Both count from 1; columns count characters. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const lineStartsOf = new WeakMap<object, number[]>();

export function lineStarts(source: { readonly text: string }): readonly number[] {
  let starts = lineStartsOf.get(source);
  if (!starts) {
    const { text } = source;
    starts = [text.startsWith('\ufeff') ? 1 : 0];
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
    lineStartsOf.set(source, starts);
  }
  return starts;
}

export function lineOf({ source, offset }: Place): number {
  const starts = lineStarts(source);
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return low + 1;
}

export function positionOf(place: Place): Position {
  const line = lineOf(place);
  const before = place.source.text.slice(lineStarts(place.source)[line - 1], place.offset);
  return { line, column: [...before].length + 1 };
}

/** A line without its line break. */
export function lineText(source: Source, line: number): string {
  const starts = lineStarts(source);
  return source.text.slice(starts[line - 1] ?? source.text.length, starts[line]).replace(/\r?\n$/, '');
}
