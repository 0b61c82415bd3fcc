import { expect, test } from 'vitest';
import { MAJORS, runInFathom, runInHelm } from '../functions/probes.ts';
import { fuzzProbes, fuzzSeed, Random } from '../fuzz/random.ts';
import { generateCall } from '../fuzz/template-calls.ts';

test.each(MAJORS)('generated calls give what Helm %s gives, or fail as it does', (major) => {
  const random = new Random(fuzzSeed());
  const probes = Array.from({ length: fuzzProbes(2000) }, () => generateCall(random));
  const results = runInHelm(probes, major).map((helm, i) => ({
    probe: probes[i],
    helm,
    fathom: runInFathom(probes[i], major),
  }));
  const succeeded = (outcome) => typeof outcome === 'string';

  expect(results.filter(({ helm, fathom }) => helm !== fathom && (succeeded(helm) || succeeded(fathom)))).toEqual([]);
  expect(results.filter(({ helm }) => succeeded(helm)).length).toBeGreaterThan(probes.length / 2);
});
