import type { Chart } from '../../chart/chart.ts';
import type { Host } from '../../host/host.ts';
import { fetchChart } from '../../host/remote/fetch-chart.ts';
import type { Repository } from '../../host/remote/session.ts';
import type { TargetOptions } from '../options.ts';
import type { ChartReference } from '../resolve-chart.ts';
import { blaming, Repositories } from './repositories.ts';

const ANY_PRERELEASE = '>0.0.0-0';

/** `a/b` with no repository `a` is more likely a mistyped path, which is for the caller to say. */
export async function findRemoteChart(
  { chart, place, repositories: own }: ChartReference,
  options: TargetOptions,
  host: Host,
): Promise<Chart | { unknownRepositoryHint: string }> {
  const repositories = new Repositories(options, host, own);
  const isTyped = place === undefined && chart === options.target;
  const hasVersion = /^oci:\/\/.*\/[^/]*[:@][^/]*$/.test(chart);
  const range = options.version?.trim() || (options.devel && !hasVersion ? ANY_PRERELEASE : '');
  const from = (source: Repository, name?: string) =>
    blaming(place, async () => (await fetchChart(source, name, range, repositories.session)).chart);

  if (options.repo) return from(repositories.at(options.repo, isTyped), chart);
  if (chart.includes('://')) return from(repositories.at(chart, isTyped));
  const [, repositoryName = '', name] = /^([^/]*)\/(.*)$/s.exec(chart)!;
  const known = name ? repositories.named(repositoryName) : undefined;
  if (!known) return { unknownRepositoryHint: repositories.hintForUnknown(repositoryName) };
  return from(repositories.at(known.url, isTyped, known), name);
}
