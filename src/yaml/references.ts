/** Aliases and `<<`. */
import type { AliasNode, YamlNode } from './nodes.ts';
import { STANDARD_TAG } from './resolve.ts';

export const followAlias = (node: YamlNode): Exclude<YamlNode, AliasNode> =>
  node.kind === 'alias' ? followAlias(node.target) : node;

export function isMergeKey(key: YamlNode): boolean {
  if (key.kind !== 'scalar' || key.text !== '<<') return false;
  return key.tag === undefined ? key.style === 'plain' : key.tag === '!' || key.tag === `${STANDARD_TAG}merge`;
}

/** What the value of `<<` brings in, weakest first. */
export const mergeSources = (value: YamlNode): YamlNode[] =>
  value.kind === 'sequence' ? value.items.toReversed() : [value];
