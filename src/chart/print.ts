import { fromBytes } from '../model/bytes.ts';
import { FathomError } from '../model/errors.ts';
import { splitDocuments, trimSpaceAtEnd } from './documents.ts';
import { compilePathPattern } from './glob.ts';
import type { RenderedDocument, Rendering } from './rendering.ts';

/** A part of the output. Large files stay bytes, since joining and encoding megabytes costs more than a render. */
export type Chunk = string | Uint8Array;

export interface PrintOptions {
  readonly showOnly?: readonly string[];
}

const headerOf = ({ name }: RenderedDocument): string => `---\n# Source: ${name}\n`;
const withHeader = (document: RenderedDocument): Chunk[] => [headerOf(document), document.bytes ?? document.text, '\n'];
const asText = (chunks: readonly Chunk[]): string =>
  chunks.map((chunk) => (typeof chunk === 'string' ? chunk : fromBytes(chunk))).join('');

/** What `helm template` prints, and then any raw manifests. */
export function printChunks(rendering: Rendering, { showOnly = [] }: PrintOptions = {}): Chunk[] {
  const { documents, release } = rendering;
  if (showOnly.length > 0)
    return [selectTemplates(printRendering(rendering), showOnly, release.settings.profile.keepsTrailingSpace)];
  const isMain = ({ role }: RenderedDocument): boolean => role === 'crd' || role === 'manifest';
  const main = documents.filter(isMain);
  const last = main.pop();
  const ending = release.chart ? [`${trimSpaceAtEnd(last ? headerOf(last) + last.text : '')}\n`] : [];
  return [
    ...main.flatMap(withHeader),
    ...ending,
    ...documents.filter((document) => !isMain(document)).flatMap(withHeader),
  ];
}

export const printRendering = (rendering: Rendering, options?: PrintOptions): string =>
  asText(printChunks(rendering, options));

/** Helm cuts its own output up again and reads the `# Source:` lines, so a CRD file loses all but its first document. */
function selectTemplates(text: string, patterns: readonly string[], keepsTrailingSpace: boolean): string {
  const documents = splitDocuments(text, keepsTrailingSpace).map(({ start, end }) => {
    const body = text.slice(start, end);
    return { body, path: /# Source: [^/]+\/([^\n]+)/.exec(body)?.[1] };
  });
  const selected = patterns.flatMap((pattern) => {
    const matches = compilePathPattern(pattern);
    const found = documents.filter(({ path }) => path !== undefined && matches?.(path));
    if (found.length > 0) return found;
    const near = documents.find(({ path }) => path?.endsWith(`/${pattern.split('/').at(-1)}`))?.path;
    throw new FathomError(`--show-only ${pattern} matches no template that printed anything`, {
      hint: near ? `Did you mean ${near}?` : 'Give the path inside the chart, such as templates/deployment.yaml.',
    });
  });
  return selected.map(({ body }) => `---\n${body}\n`).join('');
}

/** What `--output-dir` writes, with paths relative to that folder. */
export function outputFiles({ documents }: Rendering): { path: string; text: string }[] {
  const files = new Map<string, string>();
  for (const document of documents)
    files.set(document.name, (files.get(document.name) ?? '') + asText(withHeader(document)));
  return [...files].map(([path, text]) => ({ path, text }));
}
