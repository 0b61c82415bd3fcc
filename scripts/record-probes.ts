// Records what the real Helms (`helm` and `helm3` on PATH) make of test/functions/probes.
// Usage: npm run record:probes -- [FAMILY | function-names]...
import { writeFileSync } from 'node:fs';
import { findHelmFunctions } from '../test/functions/function-names.ts';
import { families, MAJORS, record, recordingPath } from '../test/functions/probes.ts';

const wanted = process.argv.slice(2);

for (const name of wanted.length > 0 ? wanted : [...families, 'function-names']) {
  const recording =
    name === 'function-names'
      ? Object.fromEntries(MAJORS.map((major) => [major, findHelmFunctions(major)]))
      : record(name);
  const lines = Object.entries(recording).map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  writeFileSync(recordingPath(name), `{\n${lines.join(',\n')}\n}\n`);
}
