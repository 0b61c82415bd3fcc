import { resolve } from 'node:path';
import { FathomError } from '../../model/errors.ts';
import { remembered } from '../../model/memo.ts';
import { readSource } from '../../model/read-source.ts';
import type { Host } from '../host.ts';
import { type ConnectionOptions, connectionOf } from './connection.ts';
import { discoverAtOnce } from './discovery-cache.ts';
import { Kubectl, lacksPermission, type Refusal, type Reply } from './kubectl.ts';

export interface ApiResource {
  /** The plural in its path; `pods/log` for a subresource. */
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

export interface Discovery {
  readonly version: { readonly gitVersion: string; readonly major: string; readonly minor: string };
  /** By API version. Undefined for one that is registered and does not answer. */
  readonly resources: ReadonlyMap<string, readonly ApiResource[] | undefined>;
}

interface KubeConfig {
  readonly contexts: readonly [{ readonly name: string; readonly context: { readonly namespace?: string } }];
  readonly clusters?: readonly [{ readonly cluster: { readonly server: string } }];
}

const POD_NAMESPACE_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

export const apiPath = (apiVersion: string): string => `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;

export const resourceOf = ({ resources }: Discovery, apiVersion: string, kind: string): ApiResource | undefined =>
  resources.get(apiVersion)?.find((resource) => resource.kind === kind && !resource.name.includes('/'));

/** One cluster, as one user. */
export class Cluster {
  readonly kubectl: Kubectl;
  /** For a release that names none. */
  readonly namespace: string;
  readonly storageDriver: string;
  #discovery: Promise<Discovery> | undefined;

  constructor(kubectl: Kubectl, namespace: string, storageDriver: string) {
    this.kubectl = kubectl;
    this.namespace = namespace;
    this.storageDriver = storageDriver;
  }

  /** `purpose` completes "cannot ...". Undefined where nothing is at the path. */
  async get<T>(path: string, purpose: string): Promise<T | undefined> {
    return this.#parse(await this.kubectl.run(['get', '--raw', path]), purpose);
  }

  getSync<T>(path: string, purpose: string): T | undefined {
    return this.#parse(this.kubectl.runSync(['get', '--raw', path]), purpose);
  }

  failure(refusal: Refusal, purpose: string): FathomError {
    return new FathomError(`cannot ${purpose} in ${this.kubectl.label}: ${refusal.message}`, {
      hint: lacksPermission(refusal) ? 'Check the namespace (-n), or use a context that has this right.' : undefined,
    });
  }

  discover(): Promise<Discovery> {
    this.#discovery ??= this.#discover();
    return this.#discovery;
  }

  async #discover(): Promise<Discovery> {
    const purpose = 'read the API versions';
    const version = await this.get<Discovery['version']>('/version', purpose);
    const list = await this.get<{ groups?: { versions: { groupVersion: string }[] }[] }>('/apis', purpose);
    if (!version?.gitVersion || !list?.groups) throw this.#notKubernetes();
    const names = ['v1', ...list.groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion))];
    const known = await discoverAtOnce(this.kubectl);
    const entries = names.map(async (name) => {
      if (known.has(name)) return [name, known.get(name)] as const;
      // As in Helm, an API service that is down does not stop the work.
      const { output } = await this.kubectl.run(['get', '--raw', apiPath(name)]);
      return [name, output ? (JSON.parse(output).resources ?? []) : undefined] as const;
    });
    return { version, resources: new Map(await Promise.all(entries)) };
  }

  #parse<T>({ output, refusal }: Reply, purpose: string): T | undefined {
    if (refusal?.reason === 'NotFound') return undefined;
    if (refusal) throw this.failure(refusal, purpose);
    try {
      return JSON.parse(output);
    } catch {
      throw this.#notKubernetes();
    }
  }

  #notKubernetes(): FathomError {
    return new FathomError(`${this.kubectl.label} does not answer as a Kubernetes API server does`);
  }
}

/** Reads the kubeconfig, and sends nothing yet. */
export async function openCluster(options: ConnectionOptions, { env, files }: Host): Promise<Cluster> {
  if (options.kubeconfig && !files.kindOf(resolve(files.workingFolder, options.kubeconfig))) {
    throw new FathomError(`there is no kubeconfig at ${options.kubeconfig}`);
  }
  const connection = connectionOf(options, env);
  const kubectl = new Kubectl(connection);
  const { output, refusal } = await kubectl.run(['config', 'view', '--minify', '--output=json']);
  const hasNoContext = refusal?.message.includes('current-context must exist');
  const isInPod = hasNoContext && env.KUBERNETES_SERVICE_HOST && files.kindOf(POD_NAMESPACE_FILE);
  // Left to itself, kubectl would try localhost:8080.
  if (refusal && !(hasNoContext && (connection.server || isInPod))) {
    throw new FathomError(hasNoContext ? 'no cluster is configured' : `cannot use the kubeconfig: ${refusal.message}`, {
      hint: 'Choose one with --kube-context or --kubeconfig; `kubectl config get-contexts` lists the contexts.',
    });
  }
  const config: KubeConfig | undefined = output === undefined ? undefined : JSON.parse(output);
  const server = (connection.server || config?.clusters?.[0].cluster.server)?.replace(/\/\/[^/]*@/, '//');
  if (config) kubectl.label = `the cluster of context "${config.contexts[0].name}" (${server})`;
  else if (server) kubectl.label = `the cluster at ${server}`;
  const own = isInPod ? readSource(files, POD_NAMESPACE_FILE).text.trim() : config?.contexts[0].context.namespace;
  return new Cluster(kubectl, env.HELM_NAMESPACE || own || 'default', env.HELM_DRIVER ?? '');
}

/** Opens each context once. That of a helmfile's release takes the place of the one in `options`. */
export function clusterOpener(options: ConnectionOptions, host: Host): (context?: string) => Promise<Cluster> {
  const opened = new Map<string | undefined, Promise<Cluster>>();
  return (context) => {
    const kubeContext = context || options.kubeContext;
    return remembered(opened, kubeContext, () => openCluster({ ...options, kubeContext }, host));
  };
}
