import type { Release } from '../../chart/release.ts';
import { type Cluster, clusterOpener } from '../../host/cluster/cluster.ts';
import type { ConnectionOptions } from '../../host/cluster/connection.ts';
import { notInstalled, readHistory } from '../../host/cluster/history.ts';
import { clusterWorld } from '../../host/cluster/lookup.ts';
import type { Host } from '../../host/host.ts';
import { FathomError } from '../../model/errors.ts';
import type { World } from '../../model/world.ts';
import type { TargetOptions } from '../../targets/options.ts';
import { renderSettings } from '../../targets/settings.ts';
import type { InactiveRelease, Target } from '../../targets/target.ts';
import { capabilitiesOf, withOwnCrds } from './capabilities.ts';
import { type Installed, installedOf } from './history.ts';
import { type ReuseOptions, withReusedValues } from './reuse.ts';

export interface LiveOptions extends TargetOptions, ConnectionOptions, ReuseOptions {
  readonly world: World;
  readonly install?: boolean;
  readonly skipCrds?: boolean;
}

/** A release as the next install or upgrade would render it. */
export interface Deployment {
  readonly release: Release;
  readonly world: World;
  readonly cluster: Cluster;
  readonly installed: Installed | undefined;
  /** The line of a helmfile that has it uninstalled. */
  readonly removal?: InactiveRelease;
}

export const isStoredByHelm = ({ kind }: Target): boolean => kind === 'chart' || kind === 'helmfile';

/** Finds each release of a target in its cluster. */
export async function deploymentsOf(target: Target, options: LiveOptions, host: Host): Promise<Deployment[]> {
  const open = clusterOpener(options, host);
  const deploy = async (declared: Release): Promise<Deployment> => {
    const { name, destination } = declared;
    const cluster = await open(destination?.kubeContext);
    const served = await cluster.discover();
    if (!isStoredByHelm(target)) {
      // Argo CD runs `helm template`, which looks nothing up and never upgrades.
      const settings = { ...declared.settings, cluster: capabilitiesOf(served) };
      return { release: { ...declared, settings }, world: options.world, cluster, installed: undefined };
    }

    const namespace = (destination ?? options).namespace || cluster.namespace;
    const installed = installedOf(await readHistory(cluster, namespace, name));
    const discovery = installed || options.skipCrds ? served : withOwnCrds(served, declared);
    const world = clusterWorld(options.world, cluster, discovery);
    const upgrade = { isUpgrade: installed !== undefined, revision: (installed?.last.version ?? 0) + 1 };
    const settings = { ...declared.settings, ...upgrade, cluster: capabilitiesOf(discovery) };
    const release = { ...declared, namespace, settings };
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
  // Helmfile uninstalls a release with `installed: false`, and leaves one that its `condition` switches off.
  const removals = target.inactive.filter(({ reason }) => reason.startsWith('installed:'));
  const emptied = removals.map((off) => ({ ...off, layers: [], manifests: [], settings: renderSettings(options) }));
  const found = await deploymentsOf({ ...target, releases: [...target.releases, ...emptied] }, options, host);
  const deployments = found
    .map((deployment) => ({ ...deployment, removal: removals.find(({ id }) => id === deployment.release.id) }))
    .filter(({ removal, installed }) => !removal || installed);
  const [first] = deployments;
  if (target.kind === 'chart' && first && !first.installed && !options.install) {
    const { namespace, name } = first.release;
    throw await notInstalled(first.cluster, namespace, name, 'For a first install, add --install.');
  }
  return deployments;
}
