/** What another thread or process needs to know before it reads the same target again. */
import { resolve } from 'node:path';
import type { Host } from '../host/host.ts';
import type { TargetOptions } from '../targets/options.ts';

/** A command must not run twice, and a pipe cannot be read twice. */
export function canReadAgain(options: TargetOptions, { files }: Host): boolean {
  const { target = '.', values = [], stateValuesFile = [], setFile = [], clusterSecrets = [] } = options;
  const paths = [
    target,
    ...values,
    ...stateValuesFile,
    ...clusterSecrets,
    ...setFile.flatMap((one) => one.split(/[=,]/)),
  ];
  const isPipe = (path: string) => files.kindOf(resolve(files.workingFolder, path)) === 'other';
  return !options.allowExec && !paths.some(isPipe);
}

export function stdinOf({ target, values = [], setFile = [] }: TargetOptions, host: Host): Uint8Array | undefined {
  const isRead = [target, ...values].includes('-') || setFile.some((one) => /=-(?:,|$)/.test(one));
  return isRead ? host.readStdin() : undefined;
}
