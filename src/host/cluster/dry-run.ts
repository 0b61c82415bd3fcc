import type { Cluster } from './cluster.ts';
import { lacksPermission, type Refusal } from './kubectl.ts';

const COMMANDS = {
  apply: ['apply', '--server-side', '--force-conflicts', '--field-manager=helm'],
  create: ['create'],
};

export type DryRunVerb = keyof typeof COMMANDS;

/** Has the API server check objects, each given as JSON, and store nothing. Undefined where it takes them all. */
export async function dryRun(
  cluster: Cluster,
  verb: DryRunVerb,
  objects: readonly string[],
): Promise<Refusal | undefined> {
  const args = [...COMMANDS[verb], '--dry-run=server', '--validate=strict', '--output=name', '--filename=-'];
  const { refusal } = await cluster.kubectl.run(args, objects.join('\n'));
  if (objects.length > 1 || !refusal) return refusal;
  if (lacksPermission(refusal)) {
    // kubectl may put the whole object before the server's words.
    const message = /[^\n]*?([^\n:]*is forbidden: User .*)/.exec(refusal.message)?.[1]?.trim() ?? 'it is forbidden';
    throw cluster.failure({ ...refusal, message }, 'do a dry run');
  }
  // The name is checked last, so all else about the object has passed.
  return refusal.reason === 'AlreadyExists' ? undefined : refusal;
}

/** A user who may not read namespaces is taken to name one that exists. */
export async function hasNamespace({ kubectl }: Cluster, name: string): Promise<boolean> {
  const { refusal } = await kubectl.run(['get', '--raw', `/api/v1/namespaces/${encodeURIComponent(name)}`]);
  return refusal?.reason !== 'NotFound';
}
