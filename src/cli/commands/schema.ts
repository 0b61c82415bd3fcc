import { join } from 'node:path';
import { schemaOf } from '../../authoring/schema.ts';
import type { Release } from '../../chart/release.ts';
import { writeFileAtomically, writeTo } from '../../host/write.ts';
import { FathomError } from '../../model/errors.ts';
import type { FileSystem } from '../../model/file-system.ts';
import { displayPath, readSource } from '../../model/read-source.ts';
import { jsonText } from '../../report/text.ts';
import { readValuesFile } from '../../values/read-layer.ts';
import type { ExitStatus, Invocation } from '../command.ts';
import { ownChart } from './own-chart.ts';

/** By chart-testing's convention, the values that the chart's authors test it with. */
function testValues(files: FileSystem, folder: string, { settings }: Release) {
  const entries = files.kindOf(folder) === 'directory' ? files.list(folder) : [];
  return entries
    .filter(({ name, kind }) => kind === 'file' && /\.ya?ml$/.test(name))
    .map(({ name }) => readValuesFile(readSource(files, join(folder, name)), settings.profile));
}

export async function run(invocation: Invocation): Promise<ExitStatus> {
  const { options, host } = invocation;
  const { folder, release } = ownChart(invocation);
  const path = join(folder, 'values.schema.json');
  const name = displayPath(host.files, path);
  if (host.files.kindOf(path) && !options.force && !options.print) {
    throw new FathomError(`${name} is already there`, {
      hint: 'Add --force to replace it, or --print to see the new one.',
    });
  }
  const text = jsonText(
    schemaOf(release, {
      isStrict: options.strict === true,
      examples: testValues(host.files, join(folder, 'ci'), release),
    }),
  );
  if (options.print) writeTo(1, text);
  else {
    writeFileAtomically(path, text);
    host.notify(`Wrote ${name}.`);
  }
  return 0;
}
