import { posix } from 'node:path';
import type { Chart, Dependency } from '../../chart/chart.ts';
import { satisfies } from '../../chart/dependency-graph.ts';
import type { Host } from '../../host/host.ts';
import { once } from '../../host/remote/session.ts';
import { compareBytes } from '../../model/bytes.ts';
import type { TargetOptions } from '../options.ts';
import type { ChartReference } from '../resolve-chart.ts';
import { archiveNameOf, Dependencies, inOrder, isInFolder } from './dependencies.ts';
import { Repositories } from './repositories.ts';

const isArchive = (subchart: Chart): boolean => subchart.folder === undefined;

/** The chart as it would be after `helm dependency build`, with nothing written to its folder. */
export async function fillDependencies(
  chart: Chart,
  { repositories: own, replacesOutdated }: ChartReference,
  options: TargetOptions,
  host: Host,
): Promise<Chart> {
  const { metadata, subcharts } = chart;
  const isPresent = ({ name }: Dependency) => subcharts.some((subchart) => subchart.metadata.name === name);
  const isComplete = metadata.dependencies!.every(isPresent);
  if (isComplete && !(replacesOutdated && subcharts.some(isArchive))) return chart;

  const repositories = new Repositories(options, host, own);
  return once(
    repositories.session,
    ['filled', chart.folder, own, options.plainHttp, options.insecureSkipTlsVerify],
    async () => {
      const dependencies = new Dependencies(chart.folder!, metadata, repositories);
      const wanted = dependencies.locked({ mayBeOutdated: options.dependencyUpdate });
      // By their names in charts/, which give the order.
      const contents = new Map<string, Chart>();
      const keep = (subchart: Chart) => contents.set(posix.basename(subchart.displayName), subchart);
      for (const subchart of subcharts) if (!isArchive(subchart)) keep(subchart);
      const fill = async (dependency: Dependency) => {
        const present = subcharts.find((subchart) => stillServes(subchart, dependency));
        if (present) return keep(present);
        const obtained = (await dependencies.obtain(dependency)).chart;
        return contents.set(archiveNameOf(obtained), obtained);
      };
      await inOrder(wanted.map(fill));
      return {
        ...chart,
        subcharts: [...contents].sort(([a], [b]) => compareBytes(a, b)).map(([, subchart]) => subchart),
      };
    },
  );
}

/** An archive of a `file://` dependency may be older than its folder, whatever its version says. */
function stillServes(subchart: Chart, dependency: Dependency): boolean {
  const { name, version } = subchart.metadata;
  if (name !== dependency.name || (isInFolder(dependency) && isArchive(subchart))) return false;
  return dependency.repository === '' || satisfies(version, dependency.version);
}
