import { test } from 'vitest';
import { caseNames, readRecording, recordCase } from '../support/cases.ts';

test.concurrent.for(caseNames())('the recording of %s is what the real programs print', async (name, { expect }) => {
  expect(readRecording(name)).toEqual(await recordCase(name));
});
