import { FathomError } from '../model/errors.ts';
import type { TemplateFunction } from '../model/function.ts';
import { LimitError } from '../model/limits.ts';
import type { Trace } from '../model/trace.ts';
import type { Value } from '../model/value.ts';
import { convertConstant, converterFor, describeRefusal, REFUSED } from './arguments.ts';
import { type Evaluator, type Frame, type Operand, TemplateError } from './frame.ts';
import type { Range } from './syntax.ts';

export interface Argument {
  readonly range: Range;
  readonly evaluate: Evaluator;
  /** Present for a literal. */
  readonly constant?: { readonly value: Operand };
}

export interface Call {
  readonly name: string;
  readonly range: Range;
  readonly definition: TemplateFunction;
  readonly written: readonly Argument[];
  /** Whether the previous command's result is one more argument. */
  readonly isPiped: boolean;
  /** Whether the first parameter is a method's receiver. */
  readonly hasReceiver: boolean;
}

/** In traced mode, `piped` comes with its trace in `tracer.last`. */
export type Invoker = (frame: Frame, piped: Operand, receiver?: Value, receiverTrace?: Trace) => Operand;

export function compileCall(call: Call): Invoker {
  const { name, range, definition, written, isPiped } = call;
  const first = call.hasReceiver ? 1 : 0;
  const count = first + written.length + (isPiped ? 1 : 0);
  const { parameters, rest } = definition;
  if (rest ? count < parameters.length : count !== parameters.length) {
    const wanted = `${rest ? 'at least ' : ''}${parameters.length - first}`;
    return (frame) => frame.fail(range, `wrong number of args for ${name}: want ${wanted} got ${count - first}`);
  }

  const typeAt = (index: number) => parameters[index] ?? rest!;
  const checked = (index: number, at: Range) => {
    const convert = converterFor(typeAt(index));
    return (frame: Frame, value: Operand): Value | undefined => {
      const converted = convert(value);
      return converted === REFUSED ? frame.fail(at, ...describeRefusal(value, typeAt(index))) : converted;
    };
  };
  const evaluators = written.map(({ range: at, evaluate, constant }, i): Evaluator => {
    const converted =
      constant && constant.value !== null ? convertConstant(constant.value, typeAt(first + i)) : REFUSED;
    if (converted !== REFUSED) return compileConstant(converted);
    if (typeAt(first + i) === 'any') return (frame) => evaluate(frame) ?? null;
    const check = checked(first + i, at);
    return constant?.value === null
      ? (frame) => check(frame, evaluate(frame) ?? undefined)
      : (frame) => check(frame, evaluate(frame));
  });
  const checkPiped = isPiped ? checked(count - 1, range) : undefined;

  return (frame, piped, receiver, receiverTrace) => {
    const { tracer, execution } = frame;
    const pipedTrace = tracer?.last;
    // Sized at once, since an array that grows from empty takes room for seventeen.
    const args: Operand[] = new Array(count);
    if (first) args[0] = receiver;
    const traces = tracer && (first ? [receiverTrace] : []);
    for (let i = 0; i < evaluators.length; i++) {
      args[first + i] = evaluators[i]!(frame);
      traces?.push(tracer!.last);
    }
    if (checkPiped) {
      if (tracer) tracer.last = pipedTrace;
      args[count - 1] = checkPiped(frame, piped);
      traces?.push(pipedTrace);
    }
    try {
      return tracer ? tracer.call(frame, call, args, traces!) : execution.invoke(frame, call, args as Value[]);
    } catch (error) {
      return failCall(frame, call, error);
    }
  };
}

export function compileConstant(value: Operand): Evaluator {
  return (frame) => {
    if (frame.tracer) frame.tracer.last = undefined;
    return value;
  };
}

function failCall(frame: Frame, { name, range }: Call, error: unknown): undefined {
  if (error instanceof LimitError) error.place ??= frame.placeOf(range);
  if (error instanceof LimitError || error instanceof TemplateError) throw error;
  if (!(error instanceof FathomError)) {
    if (frame.tracer?.isLenient) return undefined;
    throw error;
  }
  // A place of its own is in a file or text that the function read.
  if (error.place && !frame.tracer?.isLenient) {
    error.notes.push({ message: `while calling ${name}`, place: frame.placeOf(range) });
    throw error;
  }
  const isAuthorsMessage = name === 'fail' || name === 'required';
  return frame.fail(
    range,
    isAuthorsMessage ? error.message : `error calling ${name}: ${error.message}`,
    error.hint,
    error,
  );
}
