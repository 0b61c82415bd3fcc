export const MASK = '<secret>';

/** A part of a text to hide, and what stands in for it. */
export interface Cover {
  readonly start: number;
  readonly end: number;
  readonly mask: string;
}

/** The part `start` to `end` of a text with its covers applied. Line breaks and indentation stay, so lines still match. */
export function applyCovers(text: string, covers: readonly Cover[], start = 0, end = text.length): string {
  let masked = '';
  let at = start;
  for (const cover of covers) {
    if (cover.start >= end) break;
    if (cover.end <= at) continue;
    const from = Math.max(cover.start, at);
    const to = Math.min(cover.end, end);
    const hidden = text.slice(from, to).replace(/\S.*/g, () => cover.mask);
    masked += text.slice(at, from) + (from === at && masked.endsWith(hidden) ? '' : hidden);
    at = to;
  }
  return masked + text.slice(at, end);
}
