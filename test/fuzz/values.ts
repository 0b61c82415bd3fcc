/** Generated data that leans on the encoders' edge cases. */
import type { Random } from './random.ts';

export type Data = null | boolean | number | string | Data[] | { [key: string]: Data };

export const TYPED_WORDS =
  `y N yes No ON off true False tRue ~ null NULL nUll << = 0 -0 +1 007 08 0x1F 0X_f -0x10 0o17 0O7 0b101 -0b11
  0b-1 0o-7 1_000 _1 1_ 1. .5 -.5 +.5 .1_0 ._1 1.0 1.60 -0.0 1e3 1E+3 1e 1e999 1e-999 .e1 .5e1_0 1_0.5 0x1p4 .inf -.Inf +.INF .nan .NaN
  -.nan inf 12:30 12:30:45 1:61 -1:2.5 2031-04-05 2031-4-5 2031-02-29 2032-02-29 2031-13-01 2031-04-05T06:07:08Z 2031-04-05T06:07:08
  2031-04-05t6:7:8.5+02:00 2031-04-05T24:00:00Z 9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616
  -9223372036854775808 -9223372036854775809 +9223372036854775808 3.14159265358979 1234567.5 16777217.0 1e21 1e39 0.00001 1.2.3 - + .`.split(
    /\s+/,
  );

const WORDS = ['a', 'b', 'name', 'Key', 'lorem', 'ipsum-dolor', 'x/y.z', 'http://h:80/p#f', 'é', '日本語', 'a_b'];
const PUNCTUATION = [...'-?:,[]{}#&*!|>\'"%@`\\<=~', ': ', ' #', '- ', '---', '...', "''"];
const WHITESPACE = [' ', ' ', '  ', '\n', '\n', '\n\n', '\n ', ' \n', '\t'];
const RARE = [...'\r\0\x1b\x7f\x85\x9f\xa0\u2028\u2029\ufeff\ufffd\uffff😀'];
const NUMBERS = [
  0,
  1,
  -1,
  1.5,
  8080,
  1e6,
  5e6,
  1234567.5,
  1e-4,
  1e-5,
  1e-7,
  2 ** 53,
  2 ** 63,
  -(2 ** 63),
  1e19,
  2 ** 64,
  1e20,
  1e21,
];

function piece(random: Random): string {
  if (random.chance(0.03)) return random.pick(RARE);
  return random.pick(random.pick([WORDS, WORDS, PUNCTUATION, WHITESPACE, TYPED_WORDS]));
}

export function generateString(random: Random): string {
  if (random.chance(0.2)) return random.pick(TYPED_WORDS);
  if (random.chance(0.75)) return random.many(0, 5, () => piece(random)).join('');
  const oddness = random.pick([0, 0.03, 0.2]);
  return random.many(10, 50, () => (random.chance(oddness) ? piece(random) : random.pick(WORDS))).join(' ');
}

export function generateData(random: Random, depth = 3): Data {
  const child = () => generateData(random, depth - 1);
  if (depth > 0 && random.chance(0.2)) return random.many(0, 3, child);
  if (depth > 0 && random.chance(0.5)) {
    // go-yaml's order is not transitive for longer mixes of digits and letters, so Helm itself varies there.
    const sortable = () =>
      random.pick(['a', 'B', '_', 'é', '']) + random.pick(['', '0', '00', '01', '1', '9', '10', '100', '-', 'z']);
    if (random.chance(0.3)) return Object.fromEntries(random.many(0, 5, () => [sortable(), child()]));
    return Object.fromEntries(random.many(0, 2, () => [generateString(random), child()]));
  }
  if (random.chance(0.75)) return generateString(random);
  if (random.chance(0.3)) return random.pick([null, true, false]);
  return random.chance(0.7) ? random.pick(NUMBERS) : (random.next() - 0.5) * 10 ** random.int(-9, 24);
}
