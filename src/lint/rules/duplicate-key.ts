import { childrenOf, type Field } from '../../explain/manifest.ts';
import type { Source } from '../../model/source.ts';
import { writtenPlace } from '../../model/spans.ts';
import { formatKey } from '../../values/key-path.ts';
import { YamlError } from '../../yaml/errors.ts';
import { parseDocuments } from '../../yaml/parse.ts';
import type { Draft } from '../finding.ts';
import type { Rule } from '../rule.ts';

const MOST_NAMED = 3;

function duplicatesIn(field: Field, source: Source): Draft[] {
  const children = childrenOf(field);
  const last = new Map(children.map((child) => [child.path.at(-1), child]));
  const placeOf = ({ key }: Field) => writtenPlace({ source, offset: key!.start, length: key!.end - key!.start });
  return children.flatMap((child) => {
    const winner = last.get(child.path.at(-1))!;
    if (winner === child || child.path.at(-1) === '<<') return duplicatesIn(child, source);
    const key = formatKey(child.path);
    const kept = new Set(childrenOf(winner).map(({ path }) => path.at(-1)));
    const lost = childrenOf(child).flatMap(({ path }) => (kept.has(path.at(-1)) ? [] : formatKey(path)));
    const isSame = source.text.slice(child.start, child.end) === source.text.slice(winner.start, winner.end);
    return {
      key,
      place: placeOf(child),
      message: `${key} is written twice in one map`,
      consequence: `The last one replaces this one whole${lost.length > 0 ? `, so ${lost.slice(0, MOST_NAMED).join(', ')} ${lost.length > 1 ? 'are' : 'is'} lost` : ''}.`,
      fix: 'Join the two.',
      notes: [{ message: 'the one that counts is', place: placeOf(winner) }],
      // A template may print shared values first and its own after them; that is harmless while no key gets lost.
      isMinor: isSame || (source.spans !== undefined && lost.length === 0),
    };
  });
}

export const duplicateKey: Rule = {
  name: 'duplicate-key',
  level: 'warning',
  summary: 'A key is written twice in one map, and the first is dropped.',
  check: ({ release }) =>
    release.layers.flatMap((layer) => {
      if (layer.form !== 'text') return [];
      try {
        return parseDocuments(layer.source.text).flatMap((node) =>
          duplicatesIn({ path: [], key: undefined, node, start: node.start, end: node.end }, layer.source),
        );
      } catch (error) {
        // Helm 3 reads only the first document, so a later one may be anything.
        if (error instanceof YamlError) return [];
        throw error;
      }
    }),
};
