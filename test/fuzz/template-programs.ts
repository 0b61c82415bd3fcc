import type { Random } from './random.ts';

const LITERALS = [
  '0',
  '1',
  '2',
  '1.5',
  '""',
  '"a"',
  '`b`',
  'true',
  'false',
  '(list)',
  '(list 1 nil "x")',
  '(dict)',
  '(dict "a" 1 "b" (dict "a" nil))',
  '(until 3)',
];
const UNARY = ['not', 'len', 'empty', 'kindOf', 'toJson', 'print', 'default 7', 'toString'];
const BINARY = ['and', 'or', 'eq', 'ne', 'lt', 'list', 'index', 'default', 'coalesce', 'hasKey', 'print'];
const NOISE = ['-', '(', ')', '|', '.', '$', '"', ' ', '=', ':=', ',', '/*'];

/** A small program of nested blocks, variables and trim markers; now and then with a slip in its syntax. */
export function generateProgram(random: Random): string {
  const action = (body: string) =>
    `${random.pick(['{{ ', '{{ ', '{{', '{{- '])}${body}${random.pick([' }}', ' }}', '}}', ' -}}'])}`;
  const variable = () => random.pick(['$a', '$b']);
  const operand = (depth: number): string => {
    const own = random.pick([
      ...LITERALS,
      variable(),
      variable(),
      variable(),
      '.',
      '.',
      '.a',
      `${variable()}.b.a`,
      '$.Values.none',
    ]);
    return depth > 0 && random.chance(0.25) ? `(${pipeline(depth - 1)})${random.pick(['', '', '', '.a'])}` : own;
  };
  const pipeline = (depth: number): string =>
    random.pick([
      () => operand(depth),
      () => operand(depth),
      () => `${random.pick(UNARY)} ${operand(depth)}`,
      () => `${operand(depth)} | ${random.pick(UNARY)}`,
      () => `${random.pick(BINARY)} ${operand(depth)} ${operand(depth)}`,
      () => `${operand(depth)} | ${random.pick(BINARY)} ${operand(depth)}`,
    ])();
  const block = (keyword: string, depth: number, isInLoop: boolean) => {
    const declared = random.pick([
      '',
      '',
      `${variable()} := `,
      `${variable()} = `,
      ...(keyword === 'range' ? ['$a, $b := '] : []),
    ]);
    const subject = keyword === 'range' && random.chance(0.8) ? random.pick(LITERALS.slice(9)) : pipeline(1);
    const otherwise = random.pick(['', '', 'else', keyword === 'range' ? 'else' : `else ${keyword} ${pipeline(1)}`]);
    const body = statements(depth - 1, isInLoop || keyword === 'range');
    return (
      action(`${keyword} ${declared}${subject}`) +
      body +
      (otherwise && action(otherwise) + statements(depth - 1, isInLoop)) +
      action('end')
    );
  };
  const statements = (depth: number, isInLoop: boolean): string =>
    random
      .many(1, 3, () =>
        random.pick([
          () => random.pick(['x', ' y ', '\t']),
          () => action(pipeline(2)),
          () => action(`${variable()} ${random.pick([':=', '='])} ${pipeline(1)}`),
          () => (isInLoop ? action(random.pick(['break', 'continue'])) : '{{/* c */}}'),
          ...(depth > 0 ? ['if', 'with', 'range'].map((keyword) => () => block(keyword, depth, isInLoop)) : []),
        ])(),
      )
      .join('');

  // The dot is a small map of its own, since a chart's context holds Helm's build details.
  const program = `{{ $a := 1 }}{{ $b := dict }}{{ with dict "a" 2 }}${statements(2, false)}{{ end }}{{ $a }}`;
  const at = random.int(52, program.length - 18);
  return random.chance(0.15)
    ? program.slice(0, at) + random.pick(NOISE) + program.slice(at + random.int(0, 1))
    : program;
}
