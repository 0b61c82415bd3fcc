import { join } from 'node:path';
import { type ValuesRow, valuesRows } from '../../authoring/values-table.ts';
import type { Release } from '../../chart/release.ts';
import { Analysis } from '../../explain/analysis.ts';
import { keyReaches } from '../../explain/why.ts';
import { writeFileAtomically, writeTo } from '../../host/write.ts';
import { displayPath, readSource } from '../../model/read-source.ts';
import { valuesTable, withTable } from '../../report/values-table.ts';
import type { ExitStatus, Invocation } from '../command.ts';
import { ownChart } from './own-chart.ts';

function reachesWithDefaults(release: Release) {
  const analysis = new Analysis(release);
  if (analysis.failure)
    throw Object.assign(analysis.failure, { hint: '--reaches needs a chart that renders with its defaults.' });
  return ({ path }: ValuesRow) => keyReaches(analysis, analysis.merged!, path);
}

export async function run(invocation: Invocation): Promise<ExitStatus> {
  const { options, host } = invocation;
  const { folder, chart, release } = ownChart(invocation);
  const table = valuesTable(valuesRows(chart), options.reaches ? reachesWithDefaults(release) : undefined);
  if (options.print) {
    writeTo(1, `${table}\n`);
    return 0;
  }
  const path = join(folder, 'README.md');
  const readme = host.files.kindOf(path)
    ? readSource(host.files, path)
    : { name: displayPath(host.files, path), text: '' };
  const text = withTable(readme, table);
  if (text === readme.text) host.notify(`${readme.name} is up to date.`);
  else if (options.check) {
    host.notify(`${readme.name} is out of date; run fathom docs${options.reaches ? ' --reaches' : ''} to update it.`);
    return 1;
  } else {
    writeFileAtomically(path, text);
    host.notify(`Wrote ${readme.name}.`);
  }
  return 0;
}
