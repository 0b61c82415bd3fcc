import type { Release } from '../chart/release.ts';
import type { FathomError } from '../model/errors.ts';
import type { Place } from '../model/source.ts';
import type { Config } from './config.ts';

/** What a chart, a helmfile or a fleet comes down to. */
export interface Releases {
  readonly kind: 'chart' | 'helmfile' | 'layout' | 'argocd';
  /** In the order of output. */
  readonly releases: readonly Release[];
  /** Declared, but switched off. */
  readonly inactive: readonly InactiveRelease[];
  /** Releases that could not be put together. The others are still answered for. */
  readonly failures: readonly ReleaseFailure[];
}

export interface Target extends Releases {
  /** What `fathom.yaml` says, or its defaults. */
  readonly config: Config;
}

export type ReleaseIdentity = Pick<Release, 'id' | 'name' | 'namespace' | 'cluster' | 'app' | 'environment'>;

export interface InactiveRelease extends ReleaseIdentity {
  /** Such as `installed: false`. */
  readonly reason: string;
  /** The line that decided it. */
  readonly place: Place | undefined;
}

export interface ReleaseFailure extends ReleaseIdentity {
  readonly error: FathomError;
}
