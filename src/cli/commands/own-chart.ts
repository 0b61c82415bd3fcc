import { join, resolve } from 'node:path';
import type { Chart } from '../../chart/chart.ts';
import { loadChart } from '../../chart/load.ts';
import type { Release } from '../../chart/release.ts';
import { FathomError } from '../../model/errors.ts';
import { DEFAULT_PROFILE } from '../../model/profile.ts';
import type { Invocation } from '../command.ts';

/** The chart folder that `docs` or `schema` writes into, as a release with nothing but its defaults. */
export function ownChart({ positionals, host: { files } }: Invocation): {
  folder: string;
  chart: Chart;
  release: Release;
} {
  const [name = '.', ...more] = positionals;
  const folder = resolve(files.workingFolder, name);
  if (more.length > 0 || files.kindOf(join(folder, 'Chart.yaml')) !== 'file') {
    throw new FathomError(`expected one folder with a Chart.yaml, but got: ${positionals.join(' ') || '.'}`);
  }
  const chart = loadChart(files, folder);
  const identity = { id: 'release-name', name: 'release-name', namespace: 'default' };
  return {
    folder,
    chart,
    release: { ...identity, chart: () => chart, layers: [], manifests: [], settings: { profile: DEFAULT_PROFILE } },
  };
}
