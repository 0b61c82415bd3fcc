import type { MappingNode, ScalarNode, SequenceNode, YamlNode } from './nodes.ts';

/** A node that the parser is still filling. */
export type Open<Node> = { -readonly [Field in keyof Node]: Node[Field] };
export type Entry = MappingNode['entries'][number];
export type OpenMapping = Open<MappingNode> & { entries: Entry[] };
export type OpenSequence = Open<SequenceNode> & { items: YamlNode[] };

export function scalarNode(style: ScalarNode['style'], text: string, start: number, end: number): ScalarNode {
  return { kind: 'scalar', start, end, tag: undefined, anchor: undefined, style, text };
}

export function mappingNode(start: number, isFlow: boolean): OpenMapping {
  return { kind: 'mapping', start, end: start, tag: undefined, anchor: undefined, isFlow, entries: [] };
}

export function sequenceNode(start: number, isFlow: boolean): OpenSequence {
  return { kind: 'sequence', start, end: start, tag: undefined, anchor: undefined, isFlow, items: [] };
}
