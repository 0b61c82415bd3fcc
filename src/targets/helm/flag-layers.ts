import { resolve } from 'node:path';
import type { Host } from '../../host/host.ts';
import { fromBytes } from '../../model/bytes.ts';
import { FathomError } from '../../model/errors.ts';
import { readSource } from '../../model/read-source.ts';
import type { Source } from '../../model/source.ts';
import type { FlagLayer, SetFlag, TextLayer } from '../../values/layer.ts';
import type { TargetOptions } from '../options.ts';

const SECRETS_SCHEME = 'secrets://';

const isUrl = (path: string): boolean => /^[a-z][a-z\d+.-]+:\/\//i.test(path);

function readInput(path: string, host: Host): Source {
  if (isUrl(path))
    throw new FathomError('--set-file takes a file, not a URL', { hint: 'Pipe it in, and write KEY=-.' });
  if (path.trim() === '-') return { name: '<stdin>', text: fromBytes(host.readStdin()) };
  return readSource(host.files, resolve(host.files.workingFolder, path));
}

export const valuesFileLayer = (source: Source): TextLayer => ({
  form: 'text',
  label: { kind: 'values-file', name: source.name, isSecret: source.isSecret },
  source,
});

/** The layers of `-f` and `--values`. */
export async function fileLayers(paths: readonly string[], options: TargetOptions, host: Host): Promise<TextLayer[]> {
  const layers: TextLayer[] = [];
  for (const path of paths) layers.push(valuesFileLayer(await readValues(path, options, host)));
  return layers;
}

async function readValues(path: string, options: TargetOptions, host: Host): Promise<Source> {
  const read = async (name: string) =>
    isUrl(name) ? (await import('../remote/values.ts')).fetchValues(name, options, host) : readInput(name, host);
  if (!path.startsWith(SECRETS_SCHEME)) return read(path);
  const { decryptSource } = await import('../../host/sops/decrypt.ts');
  return decryptSource(await read(path.slice(SECRETS_SCHEME.length)), host, options);
}

/** The layers of the `--set` family. */
export function setLayers(options: TargetOptions, host: Host): FlagLayer[] {
  const flags: [SetFlag, readonly string[] | undefined][] = [
    ['set-json', options.setJson],
    ['set', options.set],
    ['set-string', options.setString],
    ['set-file', options.setFile],
    ['set-literal', options.setLiteral],
  ];
  const readFile = (path: string) => readInput(path, host).text;
  return flags.flatMap(([flag, all = []]) =>
    all.map(
      (argument): FlagLayer => ({ form: 'flag', label: { kind: flag, name: `--${flag}` }, flag, argument, readFile }),
    ),
  );
}
