import type { Host } from '../host/host.ts';
import { FathomError } from '../model/errors.ts';
import { didYouMean } from '../model/spelling.ts';
import { loadChartTarget } from './helm/chart-target.ts';
import type { TargetOptions } from './options.ts';
import type { ReleaseIdentity, Target } from './target.ts';

/** Tells the kind of target from what its path holds, and turns it into releases. */
export async function loadTarget(options: TargetOptions, host: Host): Promise<Target> {
  return narrow(await loadChartTarget(options, host), options.release);
}

function narrow(target: Target, wanted: readonly string[] | undefined): Target {
  if (!wanted?.length) return target;
  const all = [...target.releases, ...target.inactive, ...target.failures];
  for (const name of wanted) {
    if (!all.some((release) => release.name === name || release.id === name)) {
      throw new FathomError(`there is no release "${name}"`, {
        hint:
          didYouMean(
            name,
            all.map((release) => release.name),
          ) ?? '`fathom list` shows the releases.',
      });
    }
  }
  const isWanted = ({ id, name }: ReleaseIdentity) => wanted.includes(name) || wanted.includes(id);
  return {
    ...target,
    releases: target.releases.filter(isWanted),
    inactive: target.inactive.filter(isWanted),
    failures: target.failures.filter(isWanted),
  };
}
