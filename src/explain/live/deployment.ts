import type { Release } from '../../chart/release.ts';
import { type Cluster, clusterOpener, type Discovery } from '../../host/cluster/cluster.ts';
import type { ConnectionOptions } from '../../host/cluster/connection.ts';
import { notInstalled, readHistory } from '../../host/cluster/history.ts';
import { clusterWorld } from '../../host/cluster/lookup.ts';
import type { Host } from '../../host/host.ts';
import { FathomError } from '../../model/errors.ts';
import { remembered } from '../../model/memo.ts';
import type { World } from '../../model/world.ts';
import type { TargetOptions } from '../../targets/options.ts';
import type { Target } from '../../targets/target.ts';
import { type Installed, installedOf } from './history.ts';
import { type ReuseOptions, withReusedValues } from './reuse.ts';

export interface LiveOptions extends TargetOptions, ConnectionOptions, ReuseOptions {
  readonly world: World;
  readonly install?: boolean;
}

/** A release as the next install or upgrade would render it. */
export interface Deployment {
  readonly release: Release;
  readonly world: World;
  readonly cluster: Cluster;
  readonly installed: Installed | undefined;
}

export const isStoredByHelm = ({ kind }: Target): boolean => kind === 'chart' || kind === 'helmfile';

const apiVersionsOf = ({ resources }: Discovery): string[] => [
  ...new Set([...resources].flatMap(([name, list = []]) => [name, ...list.map(({ kind }) => `${name}/${kind}`)])),
];

/** Finds each release of a target in its cluster. */
export async function deploymentsOf(target: Target, options: LiveOptions, host: Host): Promise<Deployment[]> {
  const open = clusterOpener(options, host);
  const worlds = new Map<Cluster, World>();
  const deploy = async (declared: Release): Promise<Deployment> => {
    const { name, destination } = declared;
    const cluster = await open(destination?.kubeContext);
    const discovery = await cluster.discover();
    const world = remembered(worlds, cluster, () => clusterWorld(options.world, cluster, discovery));
    const settings = {
      ...declared.settings,
      cluster: { ...discovery.version, apiVersions: apiVersionsOf(discovery) },
    };
    // Argo CD runs `helm template`, which looks nothing up and never upgrades.
    if (!isStoredByHelm(target))
      return { release: { ...declared, settings }, world: options.world, cluster, installed: undefined };

    const namespace = (destination ?? options).namespace || cluster.namespace;
    const installed = installedOf(await readHistory(cluster, namespace, name));
    const upgrade = { isUpgrade: installed !== undefined, revision: (installed?.last.version ?? 0) + 1 };
    const release = { ...declared, namespace, settings: { ...settings, ...upgrade } };
    // Helmfile passes --reset-values unless it is told to reuse them.
    const reuseValues = !options.resetValues && (options.reuseValues || destination?.reusesValues);
    const reuse = destination ? { reuseValues, resetValues: !reuseValues } : options;
    return { release: installed ? withReusedValues(release, installed, reuse) : release, world, cluster, installed };
  };
  return Promise.all(target.releases.map(deploy));
}

/** The same, for a comparison with what Helm has stored. A chart's release must be there, unless `--install` is given. */
export async function upgradesOf(target: Target, options: LiveOptions, host: Host): Promise<Deployment[]> {
  if (!isStoredByHelm(target)) {
    throw new FathomError(
      'Argo CD stores no Helm release, so there is nothing in the cluster to compare these apps with',
      {
        hint: 'Use `fathom diff --base REV` with the revision that is synced, or `argocd app diff`.',
      },
    );
  }
  if (target.kind === 'chart' && options.name === undefined && !options.nameTemplate) {
    throw new FathomError("the release's name is missing", { hint: 'Give it before the chart: NAME CHART.' });
  }
  const deployments = await deploymentsOf(target, options, host);
  const [first] = deployments;
  if (target.kind === 'chart' && first && !first.installed && !options.install) {
    const { namespace, name } = first.release;
    throw await notInstalled(first.cluster, namespace, name, 'For a first install, add --install.');
  }
  return deployments;
}
