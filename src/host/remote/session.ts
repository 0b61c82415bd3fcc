import type { FileSystem } from '../../model/file-system.ts';
import { remembered } from '../../model/memo.ts';
import type { Host } from '../host.ts';

/** How to get in at one server. */
export interface Access {
  readonly username?: string;
  readonly password?: string;
  /** A login was given on the command line, but not for this server. */
  readonly isLoginWithheld?: boolean;
  readonly passCredentials?: boolean;
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  readonly insecureSkipTlsVerify?: boolean;
  readonly plainHttp?: boolean;
}

export interface Repository extends Access {
  /** Starts with `oci://` for a registry. */
  readonly url: string;
}

export interface NamedRepository extends Repository {
  readonly name: string;
}

export interface SessionOptions {
  readonly offline?: boolean;
  /** Even a pinned chart is looked up again, in case it was published anew. */
  readonly refreshes?: boolean;
  readonly registryConfig?: string;
  readonly repositoryConfig?: string;
}

export interface Session extends SessionOptions {
  readonly host: Host;
}

export const sessionOf = (options: SessionOptions, host: Host): Session => {
  const { offline, refreshes, registryConfig, repositoryConfig } = options;
  return { offline, refreshes, registryConfig, repositoryConfig, host };
};

const results = new WeakMap<FileSystem, Map<string, unknown>>();

/** Does `work` once for each file system, as charts are loaded, so that all releases get one answer or one failure. */
export function once<Result>(
  { host, offline, refreshes }: Session,
  key: readonly unknown[],
  work: () => Result,
): Result {
  const known = remembered(results, host.files, () => new Map());
  return remembered(known, JSON.stringify([!offline, !refreshes, ...key]), work) as Result;
}

/** What may still be used at a server that the credentials are not meant for. */
export const trustOnly = ({ caFile, insecureSkipTlsVerify, plainHttp }: Access): Access => ({
  caFile,
  insecureSkipTlsVerify,
  plainHttp,
});
