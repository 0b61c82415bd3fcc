import { dependenciesOf, unseenLeaves } from '../model/dependencies.ts';
import { FathomError } from '../model/errors.ts';
import type { Place } from '../model/source.ts';
import { placeInSpan } from '../model/spans.ts';
import { spend, withinBudget } from '../model/steps.ts';
import { type CallChain, type Condition, joinAll, type Leaf, type Trace } from '../model/trace.ts';
import type { PrivateDefines } from './execution.ts';
import type { Frame } from './frame.ts';
import type { SkippedBranch } from './trace-log.ts';
import type { Tracer } from './tracer.ts';

interface Pending {
  readonly run: (frame: Frame) => unknown;
  readonly frame: Frame;
  readonly file: string;
  readonly blockedBy: readonly Condition[];
  readonly calls: CallChain | undefined;
  readonly privateDefines: PrivateDefines | undefined;
}

const MOST_VISITS_PER_CALL_CHAIN = 24;
const MOST_STEPS_PER_BRANCH = 200_000;
const MOST_STEPS = 3_000_000;
const MOST_DEPTH = 40;

/**
 * Finds out what a render would read under other conditions, by running each branch that it skipped with the
 * variables of that moment. Errors are passed over, and functions that reach outside are not called.
 */
export class Explorer {
  /** The branch that is being explored. */
  current:
    | (Pending & { readonly reads: Map<Leaf, Place>; readonly named: Set<Leaf>; readonly unmet: (Trace | undefined)[] })
    | undefined;
  private readonly pending: Pending[] = [];
  private readonly visits = new Map<object, Map<string, number>>();
  private readonly tracer: Tracer;

  constructor(tracer: Tracer) {
    this.tracer = tracer;
  }

  /** `site` stands for the branch. A loop or a recursion would offer the same one without end. */
  remember(site: object, frame: Frame, condition: Condition, run: Pending['run']): Frame | undefined {
    const { calls, file } = this.tracer;
    const offsets: number[] = [];
    for (let call = calls; call; call = call.outer) offsets.push(call.place.offset);
    spend(2 + offsets.length);
    if (this.current && new Set(offsets).size < offsets.length - 1) return undefined;
    const chain = `${file}:${offsets}:${frame.rangeBase}`;
    const counts = this.visits.get(site) ?? new Map<string, number>();
    const count = counts.get(chain) ?? 0;
    if (count >= MOST_VISITS_PER_CALL_CHAIN) return undefined;
    this.visits.set(site, counts.set(chain, count + 1));
    const blockedBy = [...(this.current?.blockedBy ?? []), condition];
    const fork = frame.fork();
    this.pending.push({ run, frame: fork, file, blockedBy, calls, privateDefines: frame.execution.privateDefines });
    return fork;
  }

  explore(): SkippedBranch[] {
    const branches: SkippedBranch[] = [];
    let steps = 0;
    for (const branch of this.pending) {
      if (steps > MOST_STEPS) break;
      branches.push(this.run(branch));
      steps += MOST_STEPS_PER_BRANCH - branch.frame.execution.stepsLeft;
    }
    this.pending.length = 0;
    return branches;
  }

  private run(branch: Pending): SkippedBranch {
    const { frame, file, blockedBy } = branch;
    const reads = new Map<Leaf, Place>();
    const namedReads = new Set<Leaf>();
    const unmet: (Trace | undefined)[] = [];
    this.current = { ...branch, reads, named: namedReads, unmet };
    Object.assign(this.tracer, { file, calls: branch.calls, when: undefined, isLenient: true });
    Object.assign(frame.execution, {
      privateDefines: branch.privateDefines,
      stepsLeft: MOST_STEPS_PER_BRANCH,
      depthLeft: MOST_DEPTH,
    });
    try {
      withinBudget(frame.execution, () => branch.run(frame));
    } catch (error) {
      if (!(error instanceof FathomError || error instanceof RangeError)) throw error;
    }
    const { spans } = frame.spans;
    for (const leaf of dependenciesOf(joinAll(spans.map(({ from }) => from))).from) namedReads.add(leaf);
    const seen = new Set<Trace>();
    for (const span of spans) {
      for (const leaf of unseenLeaves([span.from, span.when], seen)) {
        if (!reads.has(leaf)) reads.set(leaf, placeInSpan(span, span.start) ?? blockedBy.at(-1)!.place);
      }
    }
    return { file, blockedBy, reads, namedReads, text: frame.text, unmet };
  }
}
