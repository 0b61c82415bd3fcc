/** A folder of plain manifests in place of a chart. */
import { join } from 'node:path';
import { checkLimit } from '../../model/limits.ts';
import type { Source } from '../../model/source.ts';
import { SpansBuilder } from '../../model/spans.ts';
import { locateYamlError } from '../../yaml/errors.ts';
import type { MappingNode, YamlNode } from '../../yaml/nodes.ts';
import { parseDocuments } from '../../yaml/parse.ts';
import { resolvePlain } from '../../yaml/resolve.ts';
import type { Loader } from './loader.ts';

const entryOf = (node: YamlNode | undefined, name: string) =>
  node?.kind === 'mapping' ? node.entries.find(({ key }) => key.kind === 'scalar' && key.text === name) : undefined;

function endOfContent(node: YamlNode): number {
  if (node.kind === 'scalar' || node.kind === 'alias' || node.isFlow) return node.end;
  return endOfContent(node.kind === 'mapping' ? node.entries.at(-1)!.value : node.items.at(-1)!);
}

/** Where one more entry goes at the end of a map, and what must precede it. */
function appendingTo(map: MappingNode, text: string): { offset: number; lead: string } {
  const last = map.entries.at(-1);
  if (!last) return { offset: map.end - 1, lead: '' };
  const end = endOfContent(last.value);
  if (map.isFlow) return { offset: end, lead: ', ' };
  const lineEnd = text.indexOf('\n', end - 1);
  const { start } = map.entries[0]!.key;
  return {
    offset: lineEnd < 0 ? text.length : lineEnd,
    lead: `\n${' '.repeat(start - text.lastIndexOf('\n', start) - 1)}`,
  };
}

/** Helmfile gives the release's namespace to every object without one, even to one that has no use for it. */
function withNamespace(source: Source, namespace: string): Source {
  const spans = new SpansBuilder();
  let text = '';
  let copied = 0;
  const copyUpTo = (end: number) => {
    spans.literal({ source, offset: copied }, end - copied);
    text += source.text.slice(copied, end);
    copied = end;
  };
  for (const root of parseDocuments(source.text)) {
    const metadata = entryOf(root, 'metadata')?.value;
    if (metadata?.kind !== 'mapping' || entryOf(metadata, 'namespace')) continue;
    const { offset, lead } = appendingTo(metadata, source.text);
    const added = `${lead}namespace: ${resolvePlain(namespace) === namespace ? namespace : JSON.stringify(namespace)}`;
    copyUpTo(offset);
    text += added;
    spans
      .add(added.length)
      .print(spans.spans.length - 1, { source, offset: metadata.start }, undefined, undefined, undefined);
  }
  copyUpTo(source.text.length);
  return { name: source.name, text, spans: spans.build() };
}

export function folderManifests(folder: string, namespace: string, loader: Loader): Source[] {
  const folders = [folder];
  const sources: Source[] = [];
  for (const current of folders) {
    for (const { name, kind, isLink } of loader.host.files.list(current)) {
      if (kind === 'directory' && !isLink) folders.push(join(current, name));
      else if (kind === 'file' && /\.ya?ml$/.test(name)) sources.push(loader.read(join(current, name)));
      checkLimit('archive-entries', folders.length + sources.length);
    }
  }
  return sources.map((source) => {
    try {
      return namespace ? withNamespace(source, namespace) : source;
    } catch (error) {
      throw locateYamlError(error, source);
    }
  });
}
