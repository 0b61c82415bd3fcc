import { expect, test } from 'vitest';
import { findHelmFunctions } from '../functions/function-names.ts';
import { families, MAJORS, readRecording, record } from '../functions/probes.ts';

test.each(families)('both Helms still give the recorded %s', (family) => {
  expect(record(family)).toEqual(readRecording(family));
});

test.runIf(process.platform === 'linux' && process.arch === 'x64').each(MAJORS)(
  'Helm %s defines the recorded functions',
  (major) => {
    expect(findHelmFunctions(major)).toEqual(readRecording('function-names')[major]);
  },
);
