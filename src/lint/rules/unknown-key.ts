import { keysOf, nearestKeys } from '../../explain/nearest-keys.ts';
import type { KeyPath } from '../../model/value.ts';
import { formatKey, parseKey, valueAt } from '../../values/key-path.ts';
import { copiedFrom } from '../copies.ts';
import { about } from '../finding.ts';
import { idlenessOf } from '../idleness.ts';
import type { Rule } from '../rule.ts';
import type { Subject } from '../subject.ts';

/** The defaults' keys, and those that templates ask for without one. */
function knownKeys(subject: Subject): KeyPath[] {
  return subject.once('knownKeys', () => {
    const asked = [...subject.log.reads.keys(), ...subject.skippedReads.keys()].flatMap((leaf) =>
      leaf.kind === 'absent' ? [leaf.path] : [],
    );
    return [
      ...keysOf(subject.merged.layers.filter((layer) => layer.isDefaults)),
      ...new Map(asked.map((path) => [path.join('\0'), path])).values(),
    ];
  });
}

export const unknownKey: Rule = {
  name: 'unknown-key',
  level: 'warning',
  summary: 'No template reads the key.',
  judge(override, subject) {
    if (idlenessOf(override, subject)?.kind !== 'unread') return undefined;
    const { origin, parent, children } = override;
    const hasDefault = subject.hasDefault(origin.path);
    // Of a map that the chart has, each stray key is a mistake of its own.
    if (hasDefault && children.length > 0 && !Array.isArray(origin.value)) return undefined;
    const isInsideUnknown =
      parent !== undefined && !subject.hasDefault(parent.origin.path) && idlenessOf(parent, subject)?.kind === 'unread';
    const layer = subject.merged.layers.find(({ label }) => label === origin.layer)!;
    const [nearest] =
      hasDefault || isInsideUnknown
        ? []
        : nearestKeys(origin.path, knownKeys(subject)).filter(
            (key) => valueAt(layer.values, parseKey(key)) === undefined,
          );
    return {
      ...about(origin),
      // Maps are often handed whole to many charts, each of which takes what it needs.
      isMinorIfShared: copiedFrom(origin) !== undefined,
      message: `no template reads ${formatKey(origin.path)}`,
      consequence: hasDefault
        ? 'The chart has a default for it, but setting it changes nothing.'
        : 'Setting it changes nothing.',
      fix: nearest ? `Did you mean ${nearest}?` : "Remove it, or look up the key in the chart's values.yaml.",
    };
  },
};
