import { type FunctionTable, joinTables } from '../model/function.ts';
import { remembered } from '../model/memo.ts';
import type { HelmProfile } from '../model/profile.ts';
import { printingFunctions } from './printing.ts';
import { serializationFunctions } from './serialization.ts';
import { sprigFunctions } from './sprig.ts';
import { templatingFunctions } from './templating.ts';
import { withTraceRules } from './trace-rules/index.ts';

const tables = new WeakMap<HelmProfile, FunctionTable>();

/** Every function that a chart can call, besides the evaluator's own. */
export const helmFunctions = (profile: HelmProfile): FunctionTable =>
  remembered(tables, profile, () =>
    withTraceRules(
      joinTables(printingFunctions, sprigFunctions(profile), serializationFunctions(profile), templatingFunctions),
    ),
  );
