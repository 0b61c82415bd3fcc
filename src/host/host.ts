import { readFileSync } from 'node:fs';
import { FathomError } from '../model/errors.ts';
import type { FileSystem } from '../model/file-system.ts';
import { diskFileSystem } from './disk.ts';

/** A line that is overwritten, and leaves nothing behind. */
export interface StatusLine {
  show(text: string): void;
  clear(): void;
}

/** The machine, as far as loading a target needs it. */
export interface Host {
  readonly files: FileSystem;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Gives the same bytes on every call. */
  readStdin(): Uint8Array;
  /** One line that is no part of the result: an assumption, a download. */
  notify(message: string): void;
  /** Where a slow download shows how far it is. */
  statusLine?(): Promise<StatusLine>;
}

export function localHost(overrides: Partial<Host> = {}): Host {
  let stdin: Uint8Array | undefined;
  const readStdin = () => {
    try {
      stdin ??= readFileSync(0);
      return stdin;
    } catch (cause) {
      throw new FathomError(`cannot read stdin: ${(cause as Error).message}`, { cause });
    }
  };
  return { env: process.env, readStdin, notify: () => {}, ...overrides, files: overrides.files ?? diskFileSystem() };
}

/** Passes each message on only the first time. */
export function withoutRepeats(notify: Host['notify']): Host['notify'] {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) notify(message);
    said.add(message);
  };
}
