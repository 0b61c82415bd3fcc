import { formatValue } from '../../gotemplate/format.ts';
import { dataBehind } from '../../model/dependencies.ts';
import { lineStarts, lineText, type Source } from '../../model/source.ts';
import type { Leaf, Origin, Spans, Trace } from '../../model/trace.ts';
import { GoMap, GoStruct, type Value } from '../../model/value.ts';
import type { Manifest } from '../manifest.ts';
import { AS_DATA, type Matcher, matcherFor } from '../trace-matcher.ts';
import type { ValueTree } from '../value-tree.ts';
import { applyCovers, type Cover, disjoint, MASK } from './covers.ts';
import { canBeSecret, findSecretOrigins, originsHolding, SHORTEST_SCRUBBED, secretDataOf } from './find-secrets.ts';
import { maskSource } from './mask-source.ts';
import { maskEmbedded, repeatsKey, urlCovers } from './names.ts';

/** What must not be shown of one release. Everything that an answer quotes goes through here. */
export interface Secrets {
  /** Whether a secret is in a value that has this trace. */
  taints(trace: Trace | undefined): boolean;
  /** A copy with each secret scalar masked. */
  value(value: Value, trace: Trace | undefined): Value;
  /** The parts of a traced text to hide, in order. */
  covers(spans: Spans | undefined): readonly Cover[];
  /** The same for a manifest, with the data of a Secret. */
  coversOf(manifest: Manifest): readonly Cover[];
  /** The lines of a values file, template or other source. */
  lines(source: Source): readonly string[];
  /** For text without a trace, such as another program's message. */
  scrub(text: string): string;
  /** The secret values themselves. */
  texts(): string[];
}

const plainLines = new WeakMap<Source, string[]>();

export const SHOWN_SECRETS: Secrets = {
  taints: () => false,
  value: (value) => value,
  covers: () => [],
  coversOf: () => [],
  lines(source) {
    if (!plainLines.has(source))
      plainLines.set(
        source,
        lineStarts(source).map((_, i) => lineText(source, i + 1)),
      );
    return plainLines.get(source)!;
  },
  scrub: (text) => text,
  texts: () => [],
};

/** No name makes a secret of a boolean or a date, but one that was decrypted is not shown either. */
const isMaskable = (value: Value): boolean =>
  canBeSecret(value) || typeof value === 'boolean' || value instanceof GoStruct;

/** For a text that no trace marks, such as a raw manifest. */
export function coversByName(text: string): Cover[] {
  const source = { name: '', text };
  return maskSource(source, []).flatMap((masked, i) => {
    const line = lineText(source, i + 1);
    const [start, kept] = [lineStarts(source)[i]!, masked.indexOf(MASK)];
    return masked === line ? [] : [{ start: start + kept, end: start + line.length, mask: masked.slice(kept) }];
  });
}

export class MaskedSecrets implements Secrets {
  private readonly origins: ReadonlySet<Origin>;
  private readonly defaults: ReadonlySet<Origin['layer']>;
  private readonly match: Matcher;
  private readonly maskedSources = new WeakMap<Source, string[]>();
  private readonly manifestCovers = new WeakMap<Manifest, Cover[]>();

  /** With no arguments, only the rules that go by names and by the look of a value apply. */
  constructor(trees: readonly ValueTree[] = [], manifests: readonly Manifest[] = [], known: readonly string[] = []) {
    this.origins = new Set([...findSecretOrigins(trees, manifests), ...originsHolding(known, trees)]);
    this.defaults = new Set(
      trees.flatMap(({ layers }) => layers.filter(({ isDefaults }) => isDefaults).map(({ label }) => label)),
    );
    this.match = matcherFor((leaf) => this.isSecret(leaf));
  }

  private isSecret(leaf: Leaf): boolean {
    if (leaf.kind === 'origin')
      return this.origins.has(leaf) || (leaf.layer.isSecret === true && isMaskable(leaf.value));
    return (
      leaf.kind === 'input' &&
      (leaf.input === 'secret' || leaf.input === 'environment' || leaf.name === 'lookup Secret')
    );
  }

  /** A value that comes from one environment variable is shown by that variable's name. */
  private maskFor(trace: Trace | undefined): string {
    const [only, ...others] = dataBehind(trace).filter((leaf) => leaf.kind === 'input' && this.isSecret(leaf));
    return only?.kind === 'input' && only.input === 'environment' && others.length === 0 ? `<env ${only.name}>` : MASK;
  }

  taints(trace: Trace | undefined): boolean {
    return (this.match(trace) & AS_DATA) !== 0;
  }

  value(value: Value, trace: Trace | undefined): Value {
    if (Array.isArray(value)) return value.map((item, i) => this.value(item, value.traces ? value.traces[i] : trace));
    if (!(value instanceof GoMap)) return isMaskable(value) && this.taints(trace) ? this.maskFor(trace) : value;
    const masked = new GoMap();
    for (const [key, item] of value) masked.set(key, this.value(item, value.traces ? value.traces.get(key) : trace));
    return masked;
  }

  covers(spans: Spans | undefined): Cover[] {
    const secret = spans?.spans.filter(({ start, end, from }) => end > start && this.taints(from)) ?? [];
    return secret.map(({ start, end, from }) => ({ start, end, mask: this.maskFor(from) }));
  }

  coversOf(manifest: Manifest): readonly Cover[] {
    let covers = this.manifestCovers.get(manifest);
    if (!covers) {
      const { text, spans, role } = manifest.document;
      covers = this.covers(spans);
      for (const { node } of secretDataOf(manifest)) {
        const header =
          node.kind === 'scalar' && (node.style === 'literal' || node.style === 'folded')
            ? text.indexOf('\n', node.start)
            : -1;
        if (node.kind !== 'scalar' || node.text !== '')
          covers.push({ start: Math.max(node.start, header), end: node.end, mask: MASK });
      }
      // No trace marks a credential that is written in a raw manifest, a template or a map's key.
      if (role === 'raw') covers = covers.concat(coversByName(text));
      else if (role !== 'crd') covers = covers.concat(urlCovers(text));
      covers = disjoint(covers);
      this.manifestCovers.set(manifest, covers);
    }
    return covers;
  }

  lines(source: Source): readonly string[] {
    let lines = this.maskedSources.get(source);
    if (!lines) {
      const text = source.spans ? applyCovers(source.text, this.covers(source.spans)) : source.text;
      const isHere = ({ place }: Origin) => place?.source.name === source.name && place.source.text === text;
      lines = maskSource(source.spans ? { ...source, text } : source, [...this.origins].filter(isHere));
      this.maskedSources.set(source, lines);
    }
    return lines;
  }

  texts(): string[] {
    return [...this.origins].map((origin) => formatValue(origin.value));
  }

  scrub(text: string): string {
    // A chart's `tokenKey: token` or `password: password` would blank that word in every message that names the key.
    const telling = [...this.origins].filter(
      ({ layer, path, value }) => !(this.defaults.has(layer) && repeatsKey(path, formatValue(value))),
    );
    return maskEmbedded(scrubberOf(telling.map(({ value }) => formatValue(value)))(text));
  }
}

/** How a text may hold these secrets: as they are, in base64 or quoted. Longest first. */
export const secretForms = (secrets: readonly string[]): string[] =>
  secrets
    .filter((secret) => secret.length >= SHORTEST_SCRUBBED)
    .flatMap((secret) => [secret, Buffer.from(secret).toString('base64'), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);

/** Masks these secrets wherever a text holds them. */
export function scrubberOf(secrets: readonly string[]): (text: string) => string {
  const forms = secretForms(secrets);
  return (text) => forms.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}
