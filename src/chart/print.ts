import { FathomError } from '../model/errors.ts';
import { splitDocuments, trimSpaceAtEnd } from './documents.ts';
import { compilePathPattern } from './glob.ts';
import type { RenderedDocument, Rendering } from './rendering.ts';

const withHeaders = (documents: readonly RenderedDocument[]): string =>
  documents.map(({ name, text }) => `---\n# Source: ${name}\n${text}\n`).join('');

/** The bytes that `helm template` prints, and then any raw manifests. */
export function printRendering(rendering: Rendering, { showOnly = [] }: { showOnly?: readonly string[] } = {}): string {
  const { documents, release } = rendering;
  const isMain = ({ role }: RenderedDocument): boolean => role === 'crd' || role === 'manifest';
  const main = release.chart ? `${trimSpaceAtEnd(withHeaders(documents.filter(isMain)))}\n` : '';
  const text = main + withHeaders(documents.filter((document) => !isMain(document)));
  return showOnly.length > 0 ? selectTemplates(text, showOnly, release.settings.profile.keepsTrailingSpace) : text;
}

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
    files.set(document.name, (files.get(document.name) ?? '') + withHeaders([document]));
  return [...files].map(([path, text]) => ({ path, text }));
}
