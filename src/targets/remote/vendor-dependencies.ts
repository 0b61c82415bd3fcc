import { join, resolve } from 'node:path';
import { loadChartArchive } from '../../chart/load.ts';
import { readMetadata } from '../../chart/metadata.ts';
import { packChart } from '../../chart/pack.ts';
import type { Host } from '../../host/host.ts';
import { serverOf } from '../../host/remote/address.ts';
import { replaceFiles } from '../../host/staging.ts';
import { writeFileAtomically } from '../../host/write.ts';
import { FathomError } from '../../model/errors.ts';
import type { FileSystem } from '../../model/file-system.ts';
import { displayPath, readSource } from '../../model/read-source.ts';
import type { TargetOptions } from '../options.ts';
import { archiveNameOf, Dependencies, inOrder, isInFolder } from './dependencies.ts';
import { type LockedDependency, lockDigest, lockNameOf, lockText } from './lock.ts';
import { Repositories } from './repositories.ts';

/** Paths are as users are shown them. */
export interface Vendored {
  readonly dependencies: readonly (LockedDependency & { readonly file: string })[];
  readonly removed: readonly string[];
  /** Only if it was written. */
  readonly lock?: string;
}

/** Reads no more than this, so that a chart with a damaged archive in charts/ can be repaired. */
function metadataIn(files: FileSystem, folder: string) {
  const sourceOf = (name: string) =>
    files.kindOf(join(folder, name)) ? readSource(files, join(folder, name)) : undefined;
  const source = sourceOf('Chart.yaml');
  if (source) return readMetadata(source, sourceOf('requirements.yaml'));
  const reason = files.kindOf(folder) ? 'it is not a folder with a Chart.yaml' : 'no such file or folder';
  throw new FathomError(`cannot read the chart ${displayPath(files, folder)}: ${reason}`);
}

/** Helm removes every other file that is a chart, unless a dependency without a repository has its name. */
function isOutdated(files: FileSystem, path: string, locked: readonly LockedDependency[]): boolean {
  try {
    const { name } = loadChartArchive(files.read(path)).metadata;
    return !locked.some((dependency) => dependency.repository === '' && dependency.name === name);
  } catch (error) {
    if (error instanceof FathomError) return false;
    throw error;
  }
}

/** Where all dependencies come from one server, a login on the command line can only be meant for that one. */
function onlyServerOf(dependencies: Dependencies): string[] {
  const remote = dependencies.declared().filter((dependency) => dependency.repository && !isInFolder(dependency));
  const servers = new Set(remote.map(({ repository }) => serverOf(repository).origin));
  return servers.size === 1 ? [...servers] : [];
}

/**
 * Fills a chart's charts/ folder. `update` chooses versions anew, and `build` takes those of the lock if there is one.
 * Nothing is written until every dependency is at hand.
 */
export async function vendorDependencies(
  mode: 'update' | 'build',
  options: TargetOptions,
  host: Host,
): Promise<Vendored> {
  const { files } = host;
  const shown = (path: string) => displayPath(files, path);
  const folder = resolve(files.workingFolder, options.target ?? '.');
  const charts = join(folder, 'charts');
  const metadata = metadataIn(files, folder);
  if (!metadata.dependencies) return { dependencies: [], removed: [] };
  const loginFor =
    options.loginFor ?? onlyServerOf(new Dependencies(folder, metadata, new Repositories(options, host)));
  const refreshes = mode === 'update' && !options.skipRefresh;
  const repositories = new Repositories({ ...options, loginFor, refreshes }, host);
  const dependencies = new Dependencies(folder, metadata, repositories);
  const lockName = lockNameOf(metadata);
  const oldLock = dependencies.lock();
  const choosesAnew = mode === 'update' || !oldLock;
  if (choosesAnew && files.list(folder).some(({ name, isLink }) => name === lockName && isLink)) {
    throw new FathomError(`${shown(join(folder, lockName))} is a link, and is not written through`);
  }

  const wanted = choosesAnew ? dependencies.declared() : dependencies.locked();
  const archives = new Map<string, Uint8Array>();
  const obtained = await inOrder(wanted.map((dependency) => dependencies.obtain(dependency)));
  const locked = wanted.map(({ name, repository }, index) => {
    const { chart, version, archive } = obtained[index]!;
    const file = repository === '' ? name : archiveNameOf(chart);
    if (repository !== '') archives.set(file, archive ?? packChart(files, chart));
    return { name, repository, version, file: shown(join(charts, file)) };
  });
  const outdated = (files.kindOf(charts) ? files.list(charts) : [])
    .filter(({ name, kind }) => kind === 'file' && !archives.has(name) && isOutdated(files, join(charts, name), locked))
    .map(({ name }) => name);
  replaceFiles(charts, archives, outdated);

  const result = { dependencies: locked, removed: outdated.map((name) => shown(join(charts, name))) };
  const digest = lockDigest(wanted, locked);
  if (!choosesAnew || digest === oldLock?.digest) return result;
  writeFileAtomically(join(folder, lockName), lockText(digest, locked));
  return { ...result, lock: shown(join(folder, lockName)) };
}
