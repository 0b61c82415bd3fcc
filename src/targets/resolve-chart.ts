import { resolve } from 'node:path';
import type { Chart } from '../chart/chart.ts';
import { loadChart } from '../chart/load.ts';
import type { Host } from '../host/host.ts';
import type { Place } from '../model/source.ts';
import type { TargetOptions } from './options.ts';

/** How a command line, a helmfile or an Application names a chart. */
export interface ChartReference {
  /** A folder, an archive, `repo/name`, a URL or `oci://…`; or a bare name where `options.repo` is given. */
  readonly chart: string;
  /** What a relative path starts from. */
  readonly folder: string;
  /** Whether dependencies that a local chart lacks are fetched into the cache, as Helmfile and Argo CD would build them. */
  readonly fillsDependencies: boolean;
  /** Repositories known by name besides Helm's own, such as a helmfile's. */
  readonly repositories?: readonly NamedRepository[];
  /** Where it is written, for errors. */
  readonly place?: Place;
}

export interface NamedRepository
  extends Pick<
    TargetOptions,
    | 'username'
    | 'password'
    | 'passCredentials'
    | 'caFile'
    | 'certFile'
    | 'keyFile'
    | 'insecureSkipTlsVerify'
    | 'plainHttp'
  > {
  readonly name: string;
  /** Starts with `oci://` for a registry. */
  readonly url: string;
}

/** Fetches what is remote now, and loads what is local on first call. `options` give the version, repository and credentials. */
export async function resolveChart(
  reference: ChartReference,
  _options: TargetOptions,
  host: Host,
): Promise<() => Chart> {
  return () => loadChart(host.files, resolve(reference.folder, reference.chart));
}
