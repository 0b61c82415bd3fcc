import { FathomError } from '../../model/errors.ts';
import { remembered } from '../../model/memo.ts';
import { GoMap, type Value } from '../../model/value.ts';
import type { LookupQuery, World } from '../../model/world.ts';
import { apiPath, type Cluster, type Discovery, resourceOf } from './cluster.ts';

/** Kubernetes' JSON reader makes int64 of whole numbers. */
function toValue(json: unknown): Value {
  if (Array.isArray(json)) return json.map(toValue);
  if (typeof json === 'number') return Number.isInteger(json) ? BigInt(json) : json;
  if (typeof json !== 'object' || json === null) return json as Value;
  return new GoMap(Object.entries(json).map(([key, item]) => [key, toValue(item)]));
}

function find(cluster: Cluster, discovery: Discovery, { apiVersion, kind, namespace, name }: LookupQuery): GoMap {
  if (!discovery.resources.get(apiVersion)) {
    throw new FathomError(`the cluster does not serve ${apiVersion}`, {
      hint: `Helm fails here too. Test .Capabilities.APIVersions.Has "${apiVersion}" first.`,
    });
  }
  const resource = resourceOf(discovery, apiVersion, kind);
  if (!resource) return new GoMap();
  const steps = [...(resource.namespaced && namespace ? ['namespaces', namespace] : []), resource.name, name];
  const bad = steps.find((step) => /^\.\.?$|[/%]/.test(step));
  if (bad) throw new FathomError(`"${bad}" cannot be the name of an object or a namespace`);
  const path = [apiPath(apiVersion), ...steps.filter(Boolean).map(encodeURIComponent)].join('/');
  const found = cluster.getSync<{ items?: object[] }>(path, `look up ${kind} ${name}`.trim()) ?? {};
  // The items of a list come without their kind, and Helm's client fills it in.
  if (!name) found.items &&= found.items.map((item) => ({ apiVersion, kind, ...item }));
  return toValue(found) as GoMap;
}

/** A world whose `lookup` asks the cluster, once for each question. */
export function clusterWorld(base: World, cluster: Cluster, discovery: Discovery): World {
  const answers = new Map<string, GoMap>();
  return {
    ...base,
    lookup: (query) => remembered(answers, JSON.stringify(query), () => find(cluster, discovery, query)),
  };
}
