import { mappingNode, scalarNode, sequenceNode } from './new-nodes.ts';
import type { YamlNode } from './nodes.ts';

/** A word comes with the indentation of the next line, unless a comment ends it. */
const SIMPLE_VALUE = / (?:([\w/][\w./-]*)(?= #|\n+ *#|\n+( *)[!-~])|"([ !#-[\]-~]*)"|\{\}|\[\])/y;

/** The commonest values after a colon: a word, quoted text without escapes, `{}` and `[]`. */
export function readSimpleValue(text: string, afterColon: number, keyColumn: number): YamlNode | undefined {
  SIMPLE_VALUE.lastIndex = afterColon;
  const match = SIMPLE_VALUE.exec(text);
  if (match === null) return undefined;
  const start = afterColon + 1;
  const end = SIMPLE_VALUE.lastIndex;
  if (match[1] !== undefined) {
    const mayContinue = match[2] !== undefined && match[2].length > keyColumn;
    return mayContinue ? undefined : scalarNode('plain', match[1], start, end);
  }
  if (match[3] !== undefined) return scalarNode('double', match[3], start, end);
  const empty = text[start] === '{' ? mappingNode(start, true) : sequenceNode(start, true);
  empty.end = end;
  return empty;
}
