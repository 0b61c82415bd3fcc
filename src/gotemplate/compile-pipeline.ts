import type { FunctionTable, TemplateFunction } from '../model/function.ts';
import { guarded, join, type Trace } from '../model/trace.ts';
import { GoMap, GoStruct, isTrue, typeOf } from '../model/value.ts';
import { type Argument, compileCall, compileConstant, type Invoker } from './compile-call.ts';
import type { Evaluator, Frame, Operand } from './frame.ts';
import {
  type Chain,
  type FunctionName,
  type Operand as OperandNode,
  type Pipeline,
  type Range,
  UNBOUND_SLOT,
} from './syntax.ts';

/** In traced mode every evaluator leaves the trace of its result in `tracer.last`. */
export function compilePipeline(pipeline: Pipeline, functions: FunctionTable): Evaluator {
  const commands = pipeline.commands.map((operands, i) => compileCommand(operands, i > 0, functions));
  const only = commands[0]!;
  const evaluate: Evaluator =
    commands.length === 1
      ? (frame) => only(frame, undefined) ?? undefined
      : (frame) => {
          let value: Operand;
          for (let i = 0; i < commands.length; i++) value = commands[i]!(frame, value) ?? undefined;
          return value;
        };
  const { slots, isAssignment } = pipeline;
  if (slots.length === 0) return evaluate;
  if (slots.includes(UNBOUND_SLOT))
    return (frame) => frame.fail(pipeline, 'undefined variable', 'Declare it with := before assigning with =.');
  return (frame) => {
    const value = evaluate(frame);
    for (let i = 0; i < slots.length; i++) {
      frame.values[slots[i]!] = value;
      frame.tracer?.store(frame, slots[i]!, isAssignment);
    }
    return value;
  };
}

function compileCommand(operands: readonly OperandNode[], isPiped: boolean, functions: FunctionTable): Invoker {
  const head = operands[0]!;
  const range = { start: head.start, end: operands[operands.length - 1]!.end };
  const written = operands.slice(1).map((node) => compileArgument(node, functions));
  if (head.kind === 'function') return compileFunction(head, range, written, isPiped, functions);
  if (head.kind === 'chain') return compileChain(head, written, isPiped, functions);
  if (written.length > 0 || isPiped) return (frame) => frame.fail(head, "can't give argument to non-function");
  if (head.kind === 'constant' && head.value === null) return (frame) => frame.fail(head, 'nil is not a command');
  return compileOperand(head, functions);
}

function compileArgument(node: OperandNode, functions: FunctionTable): Argument {
  return {
    range: node,
    evaluate: compileOperand(node, functions),
    constant: node.kind === 'constant' ? node : undefined,
  };
}

function compileOperand(node: OperandNode, functions: FunctionTable): Evaluator {
  switch (node.kind) {
    case 'constant':
      return node.value === undefined
        ? (frame) => frame.fail(node, 'the number overflows int')
        : compileConstant(node.value);
    case 'variable': {
      const { slot } = node;
      if (slot === UNBOUND_SLOT)
        return (frame) => frame.fail(node, 'undefined variable', 'It is declared only in another branch.');
      return (frame) => {
        if (frame.tracer) frame.tracer.last = frame.traces[slot];
        return frame.values[slot];
      };
    }
    case 'pipeline':
      return compilePipeline(node, functions);
    case 'chain':
      return compileChain(node, [], false, functions) as Evaluator;
    case 'function':
      return compileFunction(node, node, [], false, functions) as Evaluator;
  }
}

function compileFunction(
  { name }: FunctionName,
  range: Range,
  written: readonly Argument[],
  isPiped: boolean,
  functions: FunctionTable,
): Invoker {
  if ((name === 'and' || name === 'or') && (isPiped || written.length > 0))
    return compileLogic(name === 'or', range, written, isPiped);
  return compileCall({ name, range, definition: functions[name]!, written, isPiped, hasReceiver: false });
}

/** `and` and `or` give the operand that decides, and evaluate none after it. */
function compileLogic(stopsAt: boolean, range: Range, written: readonly Argument[], isPiped: boolean): Invoker {
  const evaluators = written.map((argument) => argument.evaluate);
  return (frame, piped) => {
    const { tracer } = frame;
    const pipedTrace = tracer?.last;
    let passed: Trace | undefined;
    for (let i = 0; i < evaluators.length; i++) {
      const value = evaluators[i]!(frame);
      const isLast = i === evaluators.length - 1;
      if (isTrue(value) === stopsAt || (isLast && !isPiped)) {
        if (tracer) {
          if (!isLast) tracer.skipOperands(frame, range, evaluators.slice(i + 1), stopsAt);
          tracer.last = guarded(tracer.last, passed);
        }
        return value;
      }
      if (tracer) passed = join(passed, tracer.last);
    }
    if (tracer) tracer.last = guarded(pipedTrace, passed);
    return piped;
  };
}

function compileChain(chain: Chain, written: readonly Argument[], isPiped: boolean, functions: FunctionTable): Invoker {
  const target = compileOperand(chain.target, functions);
  const { names } = chain;
  const last = names.length - 1;
  // Only such a name can be a method, and most keys of values are not.
  const isExported = names.map((name) => name < 'a');
  const hasArguments = isPiped || written.length > 0;
  let methods: Map<TemplateFunction, Invoker> | undefined;

  const invokerOf = (definition: TemplateFunction, index: number): Invoker => {
    const call = { name: names[index]!, range: chain, definition, hasReceiver: true };
    if (index < last) return compileCall({ ...call, written: [], isPiped: false });
    methods ??= new Map();
    if (!methods.has(definition)) methods.set(definition, compileCall({ ...call, written, isPiped }));
    return methods.get(definition)!;
  };

  return (frame, piped) => {
    const { tracer } = frame;
    const pipedTrace = tracer?.last;
    let receiver = target(frame);
    for (let i = 0; i <= last; i++) {
      const name = names[i]!;
      const known = isExported[i] ? (receiver instanceof GoMap ? receiver.type : typeOf(receiver)).methods : undefined;
      if (known !== undefined && Object.hasOwn(known, name)) {
        const receiverTrace = tracer?.last;
        if (tracer) tracer.last = pipedTrace;
        receiver = invokerOf(known[name]!, i)(frame, piped, receiver, receiverTrace);
      } else if (i === last && hasArguments && receiver !== undefined && receiver !== null) {
        return frame.fail(chain, `${name} is not a method but has arguments`, 'A function name or a | is missing.');
      } else {
        tracer?.readEntry(frame, chain, receiver, name);
        receiver = fieldOf(frame, chain, receiver, i);
      }
    }
    return receiver;
  };
}

function fieldOf(frame: Frame, chain: Chain, receiver: Operand, index: number): Operand {
  const name = chain.names[index]!;
  if (receiver instanceof GoMap) {
    const value = receiver.get(name);
    if (value !== undefined) return value;
    const { missingKey } = frame.execution.options;
    if (missingKey === 'zero') return receiver.type.zero ?? null;
    return missingKey === 'invalid'
      ? undefined
      : frame.fail(chain, `map has no entry for key "${name}"`, 'Set it, or read it with get, dig or index.');
  }
  if (receiver === undefined) {
    return frame.execution.options.missingKey === 'error'
      ? frame.fail(chain, `nil data; no entry for key "${name}"`)
      : undefined;
  }
  if (receiver === null) {
    const rest = chain.names.slice(index).join('.');
    const parent = frame.template.source.text.slice(chain.start, chain.end - rest.length - 1) || '.';
    return frame.fail(
      chain,
      `nil pointer evaluating interface {}.${name}: ${parent} is missing or null`,
      `Set it, or let the template allow for that: (${parent}).${rest}`,
    );
  }
  if (receiver instanceof GoStruct && receiver.fields.has(name)) return receiver.fields.get(name);
  const hint =
    name === 'Values' || name === 'Release'
      ? `Inside with and range the dot changes; $.${name} starts from the top.`
      : undefined;
  return frame.fail(chain, `can't evaluate field ${name} in type ${typeOf(receiver).name}`, hint);
}
