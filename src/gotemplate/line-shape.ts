import type { Statement } from './syntax.ts';

const shapes = new WeakMap<readonly Statement[], boolean>();

/** Whether a branch adds lines of its own, as opposed to words in a line that is there anyway. */
export function printsWholeLines(statements: readonly Statement[], text: string): boolean {
  let result = shapes.get(statements);
  if (result === undefined) {
    const printing = statements.filter(
      (statement) => statement.kind !== 'action' || statement.pipeline.slots.length === 0,
    );
    // A branch that only sets variables prints nothing, and so has no part in a line either.
    result = printing.length === 0 || printing.some((statement) => breaksLine(statement, text));
    shapes.set(statements, result);
  }
  return result;
}

function breaksLine(statement: Statement, text: string): boolean {
  if ('body' in statement) return printsWholeLines([...statement.body, ...statement.otherwise], text);
  const written = text.slice(statement.start, statement.end);
  return statement.kind === 'text' ? written.includes('\n') : /\b(?:n?indent|toYaml|fail)\b/.test(written);
}
