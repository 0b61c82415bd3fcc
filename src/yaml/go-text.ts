/** Numbers and strings as Go's encoders write them. */

/** `strconv.FormatFloat(value, 'g', -1, 64)`. */
export function formatShortFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6 ? String(value) : value.toExponential().replace(/e([-+])(\d)$/, 'e$10$2');
}

/** The shortest decimal that reads back as the same float32. */
export function roundToFloat32(value: number): number {
  const single = Math.fround(value);
  if (single === 0 || !Number.isFinite(single)) return single;
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  return Number(single.toPrecision(digits));
}

export function formatYamlFloat(value: number): string {
  if (Number.isFinite(value)) return formatShortFloat(value);
  return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
}

const SHORT_ESCAPES = '\x07a\bb\ff\nn\rr\tt\vv""\\\\';

/** `strconv.Quote`, for error messages. */
export function goQuote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const short = SHORT_ESCAPES.indexOf(character);
    if (short >= 0) return `\\${SHORT_ESCAPES[short + 1]}`;
    const code = character.codePointAt(0)!;
    const hex = (width: number) => code.toString(16).padStart(width, '0').slice(-width);
    if (code < 0x80 || !character.isWellFormed()) return `\\x${hex(2)}`;
    return code > 0xffff ? `\\U${hex(8)}` : `\\u${hex(4)}`;
  });
  return `"${escaped}"`;
}
