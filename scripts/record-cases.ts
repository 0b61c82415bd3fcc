// Records what the real programs on PATH print for test/cases. Arguments narrow it: npm run record:cases -- values/set
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { caseNames, recordCase, recordingPath } from '../test/support/cases.ts';

const prefixes = process.argv.slice(2);
const names = caseNames().filter((name) => prefixes.length === 0 || prefixes.some((start) => name.startsWith(start)));

for (const name of names) {
  mkdirSync(dirname(recordingPath(name)), { recursive: true });
  writeFileSync(recordingPath(name), `${JSON.stringify(await recordCase(name), null, 1)}\n`);
}
console.log(`recorded ${names.length} cases`);
