import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { compileNative } from '../../src/functions/regex-native.ts';
import { fuzzProbes, fuzzSeed, Random } from '../fuzz/random.ts';

const PIECES =
  String.raw`a a b . \d \s \W \. \- [ab] [^a] [a-] [\w-] [+--] ( ( (?: ) ) ) | * + ? ? {2} {1,} {0,2} { } [ ] - ^ $ \b`.split(
    ' ',
  );

test.each([
  ['[^a-z0-9-]', 1_000_000],
  ['^v?\\d+\\.\\d+$', 1_000_000],
  ['^([0-9]+)(\\.[0-9]+)?(-([0-9A-Za-z\\-]+(\\.[0-9A-Za-z\\-]+)*))?$', 1_000_000],
  ['\\s+$', 4000],
  ['(.*)-(.*)', 200],
])('%s runs natively on up to %i characters', (pattern, length) => {
  expect(compileNative(pattern)?.longestText).toBeGreaterThanOrEqual(length);
});

test.each(['^(a+)+$', '^(a|a)*$', '^(a|ab)*c', 'a*a*a*a*a*b'])(
  '%s could backtrack, so a long text goes to RE2',
  (pattern) => {
    expect(compileNative(pattern)?.longestText ?? 0).toBeLessThan(30);
  },
);

test('a pattern that runs natively matches as it does in RE2', () => {
  const random = new Random(fuzzSeed());
  let compared = 0;
  while (compared < fuzzProbes(3000)) {
    const pattern = random.many(1, 9, () => random.pick(PIECES)).join('');
    const native = compileNative(pattern);
    if (!native) continue;
    const text = random.many(0, 8, () => random.pick([...'aaabb1-. \n\ré😀'])).join('');
    const match = native.regex.exec(text);
    const matcher = RE2JS.compile(pattern).matcher(text);
    const groups = () => Array.from({ length: matcher.groupCount() + 1 }, (_, i) => matcher.group(i) ?? undefined);
    expect(match && [match.index, ...match], pattern).toEqual(matcher.find() ? [matcher.start(), ...groups()] : null);
    compared++;
  }
});
