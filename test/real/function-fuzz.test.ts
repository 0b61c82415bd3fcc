import { expect, test } from 'vitest';
import { MAJORS, runInFathom, runInHelm } from '../functions/probes.ts';
import { fuzzProbes, fuzzSeed, Random } from '../fuzz/random.ts';
import { generateCall } from '../fuzz/template-calls.ts';
import { generateProgram } from '../fuzz/template-programs.ts';

const GENERATORS = { calls: generateCall, programs: generateProgram };
const RUNS = Object.keys(GENERATORS).flatMap((kind) => MAJORS.map((major) => [kind, major]));

test.each(RUNS)('generated %s give what Helm %s gives, or fail as it does', (kind, major) => {
  const random = new Random(fuzzSeed());
  const probes = Array.from({ length: fuzzProbes(2000) }, () => GENERATORS[kind](random));
  const results = runInHelm(probes, major).map((helm, i) => ({
    probe: probes[i],
    helm,
    fathom: runInFathom(probes[i], major),
  }));
  const succeeded = (outcome) => typeof outcome === 'string';

  expect(results.filter(({ helm, fathom }) => helm !== fathom && (succeeded(helm) || succeeded(fathom)))).toEqual([]);
  expect(results.filter(({ helm }) => succeeded(helm)).length).toBeGreaterThan(probes.length / 3);
});
