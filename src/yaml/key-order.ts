/** go-yaml sorts keys "naturally": runs of digits by their value, and letters after everything else. */

const LETTER = /\p{L}/u;
const DIGIT = /\p{Nd}/u;
const DIGIT_RUN = /\p{Nd}*/uy;
const ZERO = 48;

const isLetter = (code: number): boolean =>
  code < 128 ? (code | 32) >= 97 && (code | 32) <= 122 : LETTER.test(String.fromCodePoint(code));

const isDigit = (code: number): boolean =>
  code < 128 ? code >= ZERO && code <= ZERO + 9 : DIGIT.test(String.fromCodePoint(code));

function digitsAt(text: string, offset: number): string[] {
  DIGIT_RUN.lastIndex = offset;
  return [...DIGIT_RUN.exec(text)![0]];
}

/** Long runs overflow, as Go's int64 does. */
const numberOf = (digits: readonly string[], lead: bigint): bigint =>
  digits.reduce((sum, digit) => BigInt.asIntN(64, sum * 10n + BigInt(digit.codePointAt(0)! - ZERO)), lead);

function compareNumbers(a: string, b: string, offset: number): number {
  let shared = offset;
  while (a.charCodeAt(shared - 1) === ZERO) shared--;
  // A zero counts only where it is not a leading one.
  const isZeroInside = (a[offset] === '0' || b[offset] === '0') && shared > 0 && isDigit(a.charCodeAt(shared - 1));
  const lead = isZeroInside ? 1n : 0n;
  const [x, y] = [digitsAt(a, offset), digitsAt(b, offset)];
  return Number(numberOf(x, lead) - numberOf(y, lead)) || x.length - y.length;
}

function compareKeys(a: string, b: string, isLetterFirstAfterDigit: boolean): number {
  const length = Math.min(a.length, b.length);
  for (let offset = 0; offset < length; offset++) {
    const x = a.codePointAt(offset)!;
    const y = b.codePointAt(offset)!;
    if (x === y) continue;
    const isFirstLetter = isLetter(x);
    if (isFirstLetter === isLetter(y)) return (isFirstLetter ? 0 : compareNumbers(a, b, offset)) || x - y;
    const isReversed = isLetterFirstAfterDigit && offset > 0 && isDigit(a.charCodeAt(offset - 1));
    return isFirstLetter === isReversed ? -1 : 1;
  }
  return a.length - b.length;
}

export const compareKeysV2 = (a: string, b: string): number => compareKeys(a, b, false);
export const compareKeysV3 = (a: string, b: string): number => compareKeys(a, b, true);
