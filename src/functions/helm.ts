import type { FunctionTable } from '../model/function.ts';
import type { HelmProfile } from '../model/profile.ts';
import { printingFunctions } from './printing.ts';
import { serializationFunctions } from './serialization.ts';
import { buildDependentFunctions, sprigFunctions } from './sprig.ts';
import { templatingFunctions } from './templating.ts';
import { withTraceRules } from './trace-rules/index.ts';

const tables = new WeakMap<HelmProfile, FunctionTable>();

/** Every function that a chart can call, besides the evaluator's own. */
export function helmFunctions(profile: HelmProfile): FunctionTable {
  let table = tables.get(profile);
  if (!table) {
    table = withTraceRules({
      ...printingFunctions,
      ...sprigFunctions,
      ...buildDependentFunctions(profile),
      ...serializationFunctions(profile),
      ...templatingFunctions,
    });
    tables.set(profile, table);
  }
  return table;
}
