/** Reads the revisions that Helm 3 and 4 keep in Secrets or ConfigMaps. */
import { gunzipSync } from 'node:zlib';
import { FathomError } from '../../model/errors.ts';
import { limit } from '../../model/limits.ts';
import { didYouMean } from '../../model/spelling.ts';
import type { Cluster } from './cluster.ts';

export interface StoredFile {
  readonly name: string;
  /** In base64. */
  readonly data: string | null;
}

/** One revision, as far as Fathom reads it. */
export interface StoredRelease {
  readonly version: number;
  readonly info: { readonly status: string; readonly last_deployed?: string };
  /** The top chart alone. */
  readonly chart: {
    readonly metadata: { readonly name: string; readonly version: string; readonly appVersion?: string };
    readonly values?: object | null;
    readonly templates?: readonly StoredFile[] | null;
    readonly files?: readonly StoredFile[] | null;
  };
  /** All `-f` and `--set` input, merged. */
  readonly config?: object | null;
  readonly manifest?: string;
  readonly hooks?: readonly { readonly path: string; readonly manifest: string }[];
}

interface StorageObject {
  readonly metadata: { readonly name: string; readonly labels: { readonly name: string } };
  readonly data?: { readonly release?: string };
}

function storageOf({ storageDriver }: Cluster): 'secrets' | 'configmaps' {
  if (/^(?:secrets?)?$/.test(storageDriver)) return 'secrets';
  if (/^configmaps?$/.test(storageDriver)) return 'configmaps';
  throw new FathomError(`HELM_DRIVER=${storageDriver} is not supported`, {
    hint: 'Fathom reads releases from Secrets and ConfigMaps.',
  });
}

async function listStored(cluster: Cluster, namespace: string, labels: string): Promise<readonly StorageObject[]> {
  if (!/^[a-z\d][-a-z\d]*$/.test(namespace)) throw new FathomError(`"${namespace}" cannot be the name of a namespace`);
  const path = `/api/v1/namespaces/${namespace}/${storageOf(cluster)}?labelSelector=${encodeURIComponent(labels)}`;
  const purpose = `read the releases of the namespace "${namespace}"`;
  return (await cluster.get<{ items?: StorageObject[] }>(path, purpose))?.items ?? [];
}

function decode({ metadata, data }: StorageObject, isSecret: boolean): StoredRelease {
  try {
    const text = data?.release ?? '';
    const bytes = Buffer.from(isSecret ? Buffer.from(text, 'base64').toString() : text, 'base64');
    const json = bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: limit('archive-bytes') }) : bytes;
    const release: StoredRelease = JSON.parse(json.toString());
    if (release.version > 0 && release.info.status && release.chart.metadata.name) return release;
  } catch {
    // The cause is left out, as it may quote the release's values.
  }
  throw new FathomError(`the ${isSecret ? 'Secret' : 'ConfigMap'} ${metadata.name} does not hold a Helm release`);
}

/** Oldest first; empty where there is no such release. */
export async function readHistory(cluster: Cluster, namespace: string, name: string): Promise<StoredRelease[]> {
  if (!/^[a-z\d](?:[-a-z\d.]{0,51}[a-z\d])?$/.test(name))
    throw new FathomError(`"${name}" cannot be the name of a release`);
  const stored = await listStored(cluster, namespace, `owner=helm,name=${name}`);
  return stored.map((object) => decode(object, storageOf(cluster) === 'secrets')).sort((a, b) => a.version - b.version);
}

export async function notInstalled(
  cluster: Cluster,
  namespace: string,
  name: string,
  advice = '',
): Promise<FathomError> {
  const others = (await listStored(cluster, namespace, 'owner=helm,status=deployed')).map(
    ({ metadata }) => metadata.labels.name,
  );
  return new FathomError(
    `the release "${name}" is not installed in the namespace "${namespace}" of ${cluster.kubectl.label}`,
    {
      hint: didYouMean(name, others) ?? `Check the name and the namespace (-n). ${advice}`.trim(),
    },
  );
}
